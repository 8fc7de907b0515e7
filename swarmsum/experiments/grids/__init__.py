"""Grids: many studies from one file, run together and compared."""
