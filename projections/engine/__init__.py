"""Following the log into tables. Read models and reactors each do so from their own position."""
