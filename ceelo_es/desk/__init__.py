"""The support desk: staff, disputes and restorations."""
