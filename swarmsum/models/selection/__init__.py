"""Choosing sentences by their features."""
