"""The rules of the game and its aggregates, as pure functions of events."""
