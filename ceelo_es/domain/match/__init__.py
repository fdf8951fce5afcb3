"""The match aggregate: its events, its state, and the decisions that move it."""
