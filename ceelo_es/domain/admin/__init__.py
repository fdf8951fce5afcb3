"""Staff tokens, the server configuration and restores."""
