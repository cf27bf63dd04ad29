"""The TensorFlow of a Python project: what is installed, what is locked, and what is asked for."""
