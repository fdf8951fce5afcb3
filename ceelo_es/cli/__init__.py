"""The `ceelo` commands that need no server."""
