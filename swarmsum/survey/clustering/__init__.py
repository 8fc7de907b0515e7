"""Grouping retrieved sentences into labelled sub-topics."""
