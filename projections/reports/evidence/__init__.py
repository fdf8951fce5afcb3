"""The evidence that decides a dispute, as fields and as text.

Each subject has a module, which picks what bears on the complaint from the accounts' timelines.
Claimants are shown only what they may see. The rest is gathered for staff alone.
"""
