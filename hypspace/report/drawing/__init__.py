"""Pictures. A figure is laid out once, as a `Scene` of shapes and words, which each painter copies."""

from hypspace.report.drawing.layout import draw
from hypspace.report.drawing.scene import Scene

__all__ = ["Scene", "draw"]
