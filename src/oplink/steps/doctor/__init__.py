"""Why Windows would not load a set of files, found without loading them."""
