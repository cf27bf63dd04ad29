"""`oplink verify`: checking a finished bundle on its own."""
