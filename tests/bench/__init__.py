"""`make bench`. docs/explanation/performance.md has the method and the figures."""
