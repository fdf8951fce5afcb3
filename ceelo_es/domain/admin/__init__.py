"""The aggregates for administration: staff tokens, the configuration, keys and restores."""
