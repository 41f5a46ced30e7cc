"""Model selection."""

from hypspace.learning.evaluation.compare import select

__all__ = ["select"]
