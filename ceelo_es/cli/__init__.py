"""The `ceelo` commands that need no server. `api.cli` adds the others.

The commands import their work inside their functions, so that `ceelo verify` and `ceelo serve`
do not pay for loading an HTTP client.
"""
