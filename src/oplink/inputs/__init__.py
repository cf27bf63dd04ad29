"""Pinned downloads, the cache and safe unpacking."""
