"""The command line: argument parsing and printing, nothing else."""

from swarmsum.cli.entry import main

__all__ = ["main"]
