"""A user's model: its graphs, its signatures, and the op libraries that it needs."""
