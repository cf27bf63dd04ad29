"""From what a user names to a host, its core, and a process that runs it."""
