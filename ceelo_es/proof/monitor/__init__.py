"""`ceelo monitor`, which follows a server's log from outside and verifies all that it sends."""
