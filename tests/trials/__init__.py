"""Generated inputs for every op of tensorflow-text, run on Linux and on Windows and compared."""
