"""Jars, NuGet packages and wheels, made from finished bundles. Each kind has a folder."""
