"""Blind rating of summaries by people."""
