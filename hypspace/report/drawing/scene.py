"""What a picture is made of. Lengths are in points, and y grows downward.

The width of text comes from a table for DejaVu Sans, so that figures are laid out alike everywhere.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple, TypeAlias

from hypspace.report.style import INK, PAPER, SIZE, SMALL, colour
from hypspace.report.text import Tone, visible

LEADING = 1.3
# A line may end at a space, but a logic sign opens the next line rather than closing this one.
_WORDS = re.compile(r" *(?:[∧∨⊕] )?[^ ]+")
_TABLE = json.loads((files("hypspace.report") / "static/glyph-widths.json").read_text("utf-8"))


@cache
def _advance(character: str, bold: bool) -> float:
    """A width in ems. An accent adds nothing, and a glyph outside the table is taken to be wide."""
    for code in map(ord, character + unicodedata.normalize("NFD", character)[0]):
        for first, widths in _TABLE["bold" if bold else "regular"].items():
            if 0 <= (index := code - int(first, 16)) < len(widths):
                return widths[index] / 2048
    return 0 if unicodedata.combining(character) else 1.1


def text_width(text: str, size: float = SIZE, bold: bool = False) -> float:
    """The width of one line, in points."""
    return size * sum(_advance(character, bold) for character in text)


def wrap(text: str, max_width: float, max_lines: int, size: float = SIZE, bold: bool = False) -> list[str]:
    """Text as lines that fit the width. Past `max_lines` lines it is cut, and ends in an ellipsis.

    >>> wrap("x1 ∧ x2 ∧ x3", max_width=60, max_lines=5)
    ['x1 ∧ x2', '∧ x3']
    """
    lines: list[str] = []
    for paragraph in visible(text).split("\n"):
        lines.append("")
        for word in _WORDS.findall(paragraph):
            # Only a word that is much too long is broken.
            for piece in word if text_width(word, size, bold) > 1.6 * max_width else [word]:
                if lines[-1] and text_width(lines[-1] + piece, size, bold) > max_width:
                    lines.append(piece.lstrip(" "))
                else:
                    lines[-1] += piece
                if len(lines) > max_lines:
                    return [*lines[: max_lines - 1], f"{lines[max_lines - 1]} …"]
    return lines


XY: TypeAlias = tuple[float, float]


class BoundingBox(NamedTuple):
    """A rectangle with sides along the axes."""

    left: float
    top: float
    right: float
    bottom: float

    def overlap(self, other: "BoundingBox") -> float:
        """The area that two rectangles share."""
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return across * down if across > 0 and down > 0 else 0.0


@dataclass(frozen=True)
class Pen:
    """How a shape is outlined and filled. `opacity` is the fill's."""

    stroke: str | None = INK
    fill: str | None = None
    width: float = 1.2
    dash: tuple[float, ...] = ()
    opacity: float = 1.0


@dataclass(frozen=True)
class Stroke:
    """Straight lines through points or, if `curved`, cubic Béziers. A filled one is closed."""

    points: Sequence[XY]
    pen: Pen
    curved: bool = False

    @property
    def bounds(self) -> BoundingBox:
        xs, ys = zip(*self.points, strict=True)
        return BoundingBox(min(xs), min(ys), max(xs), max(ys))


@dataclass(frozen=True)
class Box:
    """A rectangle about a centre, with rounded corners. Rounded enough, it is a circle."""

    x: float
    y: float
    width: float
    height: float
    radius: float = 0
    pen: Pen = Pen()

    @property
    def bounds(self) -> BoundingBox:
        across, down = self.width / 2, self.height / 2
        return BoundingBox(self.x - across, self.y - down, self.x + across, self.y + down)


@dataclass(frozen=True)
class TextLine:
    """A line of text about the height `y`. As `anchor` is 0, ½ or 1, `x` is its left, middle or right."""

    x: float
    y: float
    text: str
    size: float = SIZE
    colour: str = INK
    bold: bool = False
    anchor: float = 0.5

    @property
    def width(self) -> float:
        return text_width(self.text, self.size, self.bold)

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size

    @property
    def bounds(self) -> BoundingBox:
        width = self.width
        return Box(self.x + (0.5 - self.anchor) * width, self.y, width, self.size * 1.15).bounds


Shape: TypeAlias = Stroke | Box | TextLine


def _moved(shape: Shape, dx: float, dy: float) -> Shape:
    if isinstance(shape, Stroke):
        return replace(shape, points=[(x + dx, y + dy) for x, y in shape.points])
    return replace(shape, x=shape.x + dx, y=shape.y + dy)


@dataclass(frozen=True)
class Scene:
    """Shapes, from back to front. Its size is whatever they take, so nothing is ever clipped."""

    shapes: Sequence[Shape] = ()

    @cached_property
    def bounds(self) -> BoundingBox:
        every = [shape.bounds for shape in self.shapes] or [BoundingBox(0, 0, 0, 0)]
        lefts, tops, rights, bottoms = zip(*every, strict=True)
        return BoundingBox(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.bounds.right - self.bounds.left

    @property
    def height(self) -> float:
        return self.bounds.bottom - self.bounds.top

    def at(self, left: float, top: float) -> list[Shape]:
        """The shapes, moved so that the top left corner is at a position."""
        dx, dy = left - self.bounds.left, top - self.bounds.top
        return [_moved(shape, dx, dy) for shape in self.shapes]

    def centred(self, x: float, y: float) -> list[Shape]:
        """The shapes, moved so that the centre is at a position."""
        return self.at(x - self.width / 2, y - self.height / 2)

    def framed(self, margin: float) -> "Scene":
        """This scene on a white background, whose top left corner is the origin."""
        width, height = self.width + 2 * margin, self.height + 2 * margin
        sheet = Box(width / 2, height / 2, width, height, 0, Pen(None, PAPER))
        return Scene([sheet, *self.at(margin, margin)])


def beside(scenes: Iterable[Scene], gap: float, align: float = 0.5) -> Scene:
    """Scenes from left to right, with their tops, middles or bottoms level as `align` is 0, ½ or 1."""
    shapes: list[Shape] = []
    left = 0.0
    for scene in filter(lambda scene: scene.shapes, scenes):
        shapes += scene.at(left, -align * scene.height)
        left += scene.width + gap
    return Scene(shapes)


def above(scenes: Iterable[Scene], gap: float, align: float = 0.5) -> Scene:
    """Scenes from top to bottom, set left, centred or right as `align` is 0, ½ or 1."""
    shapes: list[Shape] = []
    top = 0.0
    for scene in filter(lambda scene: scene.shapes, scenes):
        shapes += scene.at(-align * scene.width, top)
        top += scene.height + gap
    return Scene(shapes)


def paragraph(
    text: str, width: float, tone: Tone = Tone.PLAIN, size: float = SIZE, anchor: float = 0.5, most: int = 8
) -> Scene:
    """Text in a tone, wrapped to the width and to at `most` so many lines."""
    bold = tone is Tone.STRONG
    lines = enumerate(wrap(text, width, most, size, bold))
    return Scene(
        [TextLine(0, n * size * LEADING, line, size, colour(tone), bold, anchor) for n, line in lines if line]
    )


def badge(mark: int) -> Scene:
    """A mark's number on a disc of its colour."""
    number = TextLine(0, 0, str(mark), SMALL, PAPER, bold=True)
    return Scene([Box(0, 0, max(19, number.width + 8), 19, 9.5, Pen(None, colour(Tone.PLAIN, mark))), number])
