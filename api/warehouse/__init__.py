"""`ceelo warehouse` and `ceelo query`: the verified log as tables in a DuckDB file."""
