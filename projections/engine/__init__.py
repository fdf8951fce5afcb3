"""The engine that applies the log to the projections, each from its own position."""
