"""The game of Cee-lo and its log."""

__version__ = "2.0.0"
