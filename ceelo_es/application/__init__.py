"""The application layer, which loads, decides and saves each command in one transaction."""
