"""The audit of a whole store: its log, its checkpoints and its projections."""
