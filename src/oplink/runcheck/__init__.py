"""Running ops in a real host, and comparing the answers."""
