"""The tournament aggregate: a knockout of two-seat matches, played for the entry fees."""
