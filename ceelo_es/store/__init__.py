"""Where events, names, receipts, checkpoints and keys are kept."""
