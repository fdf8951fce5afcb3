"""The evidence that decides a dispute, as fields and as text.

Claimants are shown only what they may see. The rest is gathered for staff alone.
"""
