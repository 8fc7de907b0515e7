"""A run or grid as one HTML page."""
