"""Accounts, and the movements of cash between them."""
