"""Telling op libraries from other files, pointing them at a core, and the link check."""
