"""The aggregates for administration: staff tokens, the server's configuration and restores."""
