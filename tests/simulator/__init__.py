"""Two servers on one store, driven from one seed through commands and bad days."""
