"""Single steps. Each takes values and paths, and returns a result."""
