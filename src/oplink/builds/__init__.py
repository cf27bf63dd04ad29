"""`oplink build`, `core` and `list`: the order of the whole job."""
