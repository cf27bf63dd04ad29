"""Recipes, hosts and records as validated data."""
