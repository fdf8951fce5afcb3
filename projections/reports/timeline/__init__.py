"""The timeline of one account: its sessions, cash, matches, sanctions, disputes and refused moves.

It is read from the log and the refused moves, and has no table of its own.
"""
