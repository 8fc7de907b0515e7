"""The ways in which data lies on disk, each read into records."""
