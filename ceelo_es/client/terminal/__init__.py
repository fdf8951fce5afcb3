"""A match in the terminal. Like the pages, it is a client of the public API and has no rule."""
