"""Literature surveys from citing sentences, after CitationAS (2018)."""
