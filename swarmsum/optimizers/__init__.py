"""Swarm optimizers, and their peers, as Optuna samplers. Nothing here knows of text or torch."""

from swarmsum.optimizers.registry import create

__all__ = ["create"]
