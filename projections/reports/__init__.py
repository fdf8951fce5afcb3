"""Reports that are computed from the read models."""
