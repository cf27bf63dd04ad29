"""`oplink doctor`: why Windows would not load a set of files, or what a log means."""
