"""A deterministic simulation of two servers on one store, with random commands and failures."""
