"""`oplink compare`: a user's model and examples, on Windows and in upstream's Linux packages."""
