"""Disposable read models and their queries, and the checks that compare them with the log."""
