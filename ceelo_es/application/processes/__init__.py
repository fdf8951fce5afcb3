"""Background processes, which act without a request.

Every step is idempotent, so every server runs every process and no leader is elected. A process
that needs a read model declares a Protocol for it, which a class in `projections` implements.
"""
