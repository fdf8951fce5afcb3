"""Disputes, which players open and operators rule on."""
