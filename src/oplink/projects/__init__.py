"""Reading what a user's own project depends on, without running its build."""
