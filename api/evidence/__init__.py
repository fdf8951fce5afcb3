"""What decides a dispute, as fields and as text. A claimant is shown only what is theirs to see."""
