"""Generates the parts of docs/reference that the code already knows. `make reference` runs it."""
