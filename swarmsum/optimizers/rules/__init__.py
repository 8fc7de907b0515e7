"""Swarm rules: plain NumPy over the unit cube, one paper a file."""
