"""Reading articles into their citing sentences."""
