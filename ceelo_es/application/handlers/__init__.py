"""One handler for each command, grouped by aggregate."""
