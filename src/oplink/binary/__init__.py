"""Binary formats: bytes in, values out."""
