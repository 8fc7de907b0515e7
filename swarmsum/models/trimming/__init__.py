"""Summaries made of the source's own sentences, with optional parts cut off."""
