"""Which op library has each op that a model needs, and the command that builds it."""
