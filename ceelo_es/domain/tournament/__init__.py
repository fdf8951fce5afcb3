"""A knockout of two-seat matches, for the pooled entry fees. As pure as a match."""
