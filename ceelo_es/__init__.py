"""The game of Cee-lo and its log."""

__version__ = "1.2.0.dev0"
