"""The route of `oplink core`: a standalone core, with what a C program needs to link to it."""
