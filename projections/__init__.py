"""Disposable read models, fed from the log, and the checks that compare them with it."""
