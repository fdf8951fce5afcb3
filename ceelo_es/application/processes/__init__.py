"""What writes with no request. Each step is safe to take twice, so every server runs them all."""
