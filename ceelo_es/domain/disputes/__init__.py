"""The support desk: staff, disputes, the servers' configuration and restorations."""
