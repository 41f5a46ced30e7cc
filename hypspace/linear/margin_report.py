"""The margin of a given rule is in margins.py."""

from hypspace.linear.margins import margin_of

__all__ = ["margin_of"]
