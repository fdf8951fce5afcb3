"""What lets a stranger check the log. Nothing here needs a store or a secret."""
