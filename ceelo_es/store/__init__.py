"""The event store, and the names, receipts, checkpoints and keys that are stored with it."""
