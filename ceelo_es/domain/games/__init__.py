"""The games: what a roll means, the exact chances, and each game's own round."""
