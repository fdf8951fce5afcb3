"""The command handlers, grouped by aggregate. They run under the store's write lock."""
