"""The ways from a target to its op libraries, a folder for each."""
