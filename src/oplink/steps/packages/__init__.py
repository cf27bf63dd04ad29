"""Jars and NuGet packages, each made from a finished bundle."""
