"""The games: how a throw is scored, the exact odds, and the rules of each game's round."""
