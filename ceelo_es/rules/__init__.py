"""What a roll means, how the two games differ, and the exact chances."""
