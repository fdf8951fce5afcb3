"""The read models, their queries, and the audit that compares them with the log.

Every read model can be dropped and rebuilt from the log. Each is a module in this package, and
`registry` lists them all.
"""
