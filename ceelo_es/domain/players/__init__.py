"""Players, their names and wallets, and how cash moves between accounts."""
