"""The commands: load, decide, and save in one transaction."""
