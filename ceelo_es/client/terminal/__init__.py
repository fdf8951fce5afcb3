"""Plays a match in the terminal. Like the web pages, it uses the public API and knows no rules."""
