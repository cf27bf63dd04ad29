"""Translating a Linux wheel's Unicode tables for the Windows libraries of tensorflow-text 2.10."""
