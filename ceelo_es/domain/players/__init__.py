"""The player aggregate, and the rules for players' names."""
