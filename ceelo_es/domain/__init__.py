"""The rules of the game and its aggregates, as pure functions of events.

Nothing in this package reads a clock, draws a random number or touches storage.
"""
