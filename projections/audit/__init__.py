"""The audit of a whole store."""
