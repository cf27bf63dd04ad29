"""Pinned downloads, the cache that keeps them, and safe unpacking."""
