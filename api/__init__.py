"""The ways in: HTTP, the pages and the `ceelo` command."""
