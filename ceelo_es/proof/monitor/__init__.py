"""`ceelo monitor`: follows a server from outside, and believes nothing that it sends."""
