"""The guest route: op libraries on a private copy of their own core, in a later host."""
