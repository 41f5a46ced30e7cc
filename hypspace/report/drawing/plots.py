"""Plots: regions, lines, markers and labels over two or three axes, with a legend.

A third axis is drawn as textbooks draw a cube: the first runs right, the second recedes, the last runs up.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count, pairwise, product

import numpy as np

from hypspace.report.blocks import Label, Layer, Line, Plot, Point, Points, Region
from hypspace.report.drawing.scene import XY, Box, Pen, Scene, Shape, Stroke, above, badge, beside, paragraph
from hypspace.report.style import DASHES, DRAWN_ROWS, INK, PAPER, RULE, SIZE, SMALL, colour, in_runs, tint
from hypspace.report.text import Tone, and_more

_LENGTHS = {2: (400.0, 280.0), 3: (260.0, 260.0, 260.0)}
_MOST_ZOOM = 3.0
# The page's direction for each axis. No two corners of a cube line up along the receding one.
_DIRECTIONS = {2: ((1, 0), (0, -1)), 3: ((1, 0), (0.44, -0.31), (0, -1))}
_MARGIN = 20.0
_SIGN_SIZE = 21.0
_AXIS_PEN, _FAINT_PEN = Pen(colour(Tone.QUIET)), Pen(tint(RULE, 0.6), width=0.8)
# The markers from which they are drawn smaller.
_MANY = 60
# Where a label may stand around its point, best first.
_SIDES = ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))


@dataclass(frozen=True)
class PlotAxis:
    """A range of values, stretched over a length on the page. On a `log` axis the range holds exponents."""

    name: str
    low: float
    high: float
    log: bool
    ticks: Sequence[tuple[float, str]]
    length: float

    def offset(self, value: float) -> float:
        """How far along the axis a value lies."""
        return (_coordinate(value, self.log) - self.low) / (self.high - self.low) * self.length


def _axes(plot: Plot, zoom: float) -> list[PlotAxis]:
    """Axes that hold a plot's layers and its given ticks. A range is never a single value."""
    axes = []
    for index, name in enumerate(plot.axes):
        log, ticks = plot.log_y and index == 1, plot.ticks[index] if plot.ticks[index:] else ()
        held = [_coordinate(at, log) for at in [*_values(plot.layers, index), *dict(ticks)]]
        low, high = min(held, default=0.0), max(held, default=1.0)
        spare = 0 if high - low > max(1e-13 * abs(low), 1e-290) else max(1.0, abs(low) / 100)
        length = zoom * _LENGTHS[len(plot.axes)][index]
        axes.append(PlotAxis(name, low - spare, high + spare, log, ticks, length))
    if plot.equal_scales:
        scale = min(axis.length / (axis.high - axis.low) for axis in axes)
        axes = [replace(axis, length=max(1.0, scale * (axis.high - axis.low))) for axis in axes]
    return [_with_ticks(axis, plot, index) for index, axis in enumerate(axes)]


def _with_ticks(axis: PlotAxis, plot: Plot, index: int) -> PlotAxis:
    """An axis with round ticks, if it was given none. With no name either, it is only made short."""
    values = _values(plot.layers, index)
    if axis.ticks or (plot.equal_scales and not axis.name):
        return axis
    if not axis.name:
        return replace(axis, length=min(axis.length, 130.0 if len(set(values)) > 1 else 20.0))
    if axis.log:
        ticks = [(10**n, _power_of_ten(n)) for n in map(round, _round_values(axis, whole=True))]
        has_zero = axis.low == -1 and 0 in values
        return replace(axis, ticks=[(at, "0" if has_zero and at == 0.1 else name) for at, name in ticks])
    marked = _values([layer for layer in plot.layers if isinstance(layer, Points)], index)
    whole = axis.high - axis.low >= 1 and all(value == int(value) for value in marked or values)
    return replace(axis, ticks=[(at, f"{at:.15g}".replace("-", "−")) for at in _round_values(axis, whole)])


def _coordinate(value: float, log: bool) -> float:
    if not log:
        return float(value)
    # Zero has no logarithm; it is drawn at 0.1, and its tick says 0.
    return math.log10(value) if value > 0 else -1.0


def _points(layer: Layer) -> Sequence[Point]:
    match layer:
        case Points(points) | Line(points) | Region(points):
            return points
    return [layer.at]


def _values(layers: Sequence[Layer], index: int) -> list[float]:
    return [point[index] for layer in layers for point in _points(layer)]


def _round_values(axis: PlotAxis, whole: bool) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, about 48 points apart."""
    low, high = axis.low, axis.high
    rough = max((high - low) / max(2.0, axis.length / 48), float(whole))
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next((each * unit for each in (1, 2, 5) if each * unit >= rough), 10 * unit)
    return [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _power_of_ten(exponent: int) -> str:
    if -3 <= exponent <= 4:
        return f"{10**exponent:,}"
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


class Frame:
    """Two or three axes that hold every layer, and are long enough to keep ticks and centred labels apart."""

    def __init__(self, plot: Plot) -> None:
        centred = [layer for layer in plot.layers if isinstance(layer, Label) and not layer.beside]
        self.labels = [(label.at, _label_words(label)) for label in centred]
        self.axes = _axes(plot, plot.scale)
        if (crowding := self._crowding()) > 1:
            self.axes = _axes(plot, min(plot.scale * crowding, _MOST_ZOOM))
        if len(self.axes) == 2:
            self.axes = [self._padded(0), self._padded(1)]

    def _padded(self, index: int) -> PlotAxis:
        """An axis with the room at its ends that markers and centred labels need."""
        axis, margin = self.axes[index], _MARGIN
        for at, words in self.labels:
            offset, reach = axis.offset(at[index]), (words.width, words.height)[index] / 2 + 6
            margin = max(margin, reach - min(offset, axis.length - offset))
        spare = margin * (axis.high - axis.low) / axis.length
        return replace(axis, low=axis.low - spare, high=axis.high + spare, length=axis.length + 2 * margin)

    def _crowding(self) -> float:
        """By how much the frame must grow for its words not to touch."""
        across, up = self.axes[0], self.axes[-1]
        ticks = [((across.offset(at), 0.0), _tick_words(name)) for at, name in sorted(across.ticks)]
        upright = [((0.0, up.offset(at)), _tick_words(name)) for at, name in up.ticks]
        labels = [(self.position(at), words) for at, words in self.labels[:300]]
        growths, neighbours = [1.0], [*pairwise(ticks), *pairwise(upright), *combinations(labels, 2)]
        for ((x, y), one), ((u, v), other) in neighbours:
            apart = max(
                abs(x - u) / ((one.width + other.width) * 0.68 + 6),
                abs(y - v) / ((one.height + other.height) / 2 + 2),
            )
            growths.append(1 / apart if apart else 1.0)
        return max(growths)

    def position(self, point: Point) -> XY:
        """Where a point lands on the page."""
        return self._project(self._offsets(point))

    def _project(self, offsets: Sequence[float]) -> XY:
        steps = list(zip(offsets, _DIRECTIONS[len(self.axes)], strict=True))
        return sum(far * dx for far, (dx, _) in steps), sum(far * dy for far, (_, dy) in steps)

    def hides(self, sheet: Sequence[Point], point: Point) -> bool:
        """Whether a point lies behind the plane through a polygon's corners, as the page shows them."""
        if len(self.axes) == 2:
            return False
        corners = np.array([self._offsets(corner) for corner in sheet])
        normal = np.cross(corners, np.roll(corners, 1, axis=0)).sum(axis=0)
        right, down = np.array(_DIRECTIONS[3]).T
        away = np.cross(right, down)
        return bool((normal @ away) * (normal @ (self._offsets(point) - corners[0])) > 0)

    def _offsets(self, point: Point) -> list[float]:
        return [axis.offset(value) for axis, value in zip(self.axes, point, strict=True)]

    def shapes(self) -> Iterator[Shape]:
        """The axes with their ticks and names, and for three of them the box that they span."""
        lengths = [axis.length for axis in self.axes]
        if len(lengths) == 3:
            for one, other in combinations(product(*((0, length) for length in lengths)), 2):
                if sum(a != b for a, b in zip(one, other, strict=True)) == 1:
                    yield Stroke([self._project(one), self._project(other)], _FAINT_PEN)
        for index, axis in enumerate(self.axes):
            if axis.name or axis.ticks:
                yield from self._axis(index)

    def _axis(self, index: int) -> Iterator[Shape]:
        axis, solid = self.axes[index], len(self.axes) == 3
        upright, receding = index == len(self.axes) - 1, solid and index == 1
        out = (-1, 0) if upright else (1, 0) if receding else (0, 1)
        # On a cube, markers sit on the axes, so the ticks' names keep further off.
        gap = 16 if solid else 8

        def on_axis(far: float) -> XY:
            offsets = [self.axes[0].length if receding else 0.0, 0.0, 0.0][: len(self.axes)]
            offsets[index] = far
            return self._project(offsets)

        yield Stroke([on_axis(0), on_axis(axis.length)], _AXIS_PEN)
        shown: list[Scene] = []
        for at, name in sorted(axis.ticks):
            x, y = on_axis(axis.offset(at))
            words = Scene(_outward(_tick_words(name), (x, y), out, gap))
            if not (shown and shown[-1].bounds.overlap(words.bounds)):
                shown.append(words)
                yield Stroke([(x, y), (x + 4 * out[0], y + 4 * out[1])], _AXIS_PEN)
                yield from words.shapes
        depth = max((words.width if out[0] else words.height for words in shown), default=0)
        title = paragraph(axis.name, 110 if out[0] else max(axis.length, 200))
        # The receding axis slants, so that its further ticks can reach past the nearer ones.
        distances = count(gap + depth + (18 if receding else 14 if upright else 7), 6)
        tries = (Scene(_outward(title, on_axis(axis.length / 2), out, far)) for far in distances)
        yield from next(
            each.shapes for each in tries if not any(each.bounds.overlap(tick.bounds) for tick in shown)
        )


def _label_words(label: Label) -> Scene:
    """A label's text, wrapped. A lone sign is set large."""
    size = SMALL if label.beside else _SIGN_SIZE if len(label.text) == 1 else SIZE
    return paragraph(label.text, 170, label.tone, size)


def _tick_words(name: str) -> Scene:
    return paragraph(name, 110, Tone.QUIET, SMALL)


def _outward(words: Scene, position: XY, out: XY, gap: float) -> list[Shape]:
    (x, y), (dx, dy) = position, out
    return words.centred(x + dx * (gap + words.width / 2), y + dy * (gap + words.height / 2))


def draw_plot(plot: Plot) -> Scene:
    """A plot under its title."""
    frame = Frame(plot)
    shapes = list(frame.shapes())
    drawn = [layer for layer in plot.layers if not isinstance(layer, Label) and len(_points(layer))]
    shapes += _back_to_front(drawn, frame)
    for at, words in frame.labels:
        shapes += words.centred(*frame.position(at))
    if labels := [layer for layer in plot.layers if isinstance(layer, Label) and layer.beside]:
        shapes += _set_beside(labels, frame, shapes)
    body = Scene(shapes)
    title = paragraph(plot.title, max(body.width, 480 * plot.scale), Tone.STRONG, 15)
    return above([title, body, _legend(drawn, max(body.width, 400 * plot.scale))], 14)


def _back_to_front(layers: Sequence[Region | Line | Points], frame: Frame) -> Iterator[Shape]:
    """In three dimensions a region dims the markers behind it, which shows on which side each one lies."""
    regions = [layer for layer in layers if isinstance(layer, Region)]
    lines = [layer for layer in layers if isinstance(layer, Line)]
    yield from (_stroke(line, list(map(frame.position, line.through))) for line in lines)
    behind: list[Shape] = []
    before: list[Shape] = []
    for points in (layer for layer in layers if isinstance(layer, Points)):
        for point in points.at:
            hidden = any(frame.hides(region.corners, point) for region in regions)
            (behind if hidden else before).extend(_marker(*frame.position(point), points))
    yield from dict.fromkeys(behind)
    if behind:
        dimming = Pen(None, PAPER, opacity=0.55)
        yield from (Stroke(tuple(map(frame.position, region.corners)), dimming) for region in regions)
    yield from (_stroke(region, list(map(frame.position, region.corners))) for region in regions)
    yield from dict.fromkeys(before)


def _stroke(layer: Region | Line, points: Sequence[XY]) -> Stroke:
    ink = colour(layer.tone, layer.mark)
    dash = () if layer.mark is None else DASHES[(layer.mark - 1) % len(DASHES)]
    if isinstance(layer, Region):
        return Stroke(points, Pen(ink, ink, 1.8, dash, 0.13))
    faint = layer.tone is Tone.QUIET and layer.mark is None
    width = 1.2 if faint else 3 if layer.tone is Tone.STRONG else 2
    if layer.dashed:
        return Stroke(points, Pen(ink, None, width, dash or DASHES[1]))
    return Stroke(points, Pen(RULE if faint else ink, None, width, dash))


def _marker(x: float, y: float, points: Points) -> Iterator[Shape]:
    """Positive is a full disc and negative a hollow square, so that they differ in grey."""
    scale = 1.0 if len(points.at) < _MANY else 0.6
    ink, side = colour(points.tone), 13 * scale
    if points.ringed:
        yield Box(x, y, 2 * side, 2 * side, side, Pen(INK, None, 1.6))
    match points.tone:
        case Tone.POSITIVE:
            yield Box(x, y, side, side, side / 2, Pen(ink, ink))
        case Tone.NEGATIVE:
            yield Box(x, y, side * 0.9, side * 0.9, 0, Pen(ink, PAPER, 2.2 * scale))
        case Tone.QUIET:
            yield Box(x, y, side * 0.6, side * 0.6, side * 0.3, Pen(ink, PAPER))
        case _:
            reach = side * (0.6 if points.tone is Tone.STRONG else 0.42)
            yield Stroke(((x - reach, y), (x, y - reach), (x + reach, y), (x, y + reach)), Pen(ink, ink))


def _set_beside(labels: Sequence[Label], frame: Frame, shapes: Sequence[Shape]) -> Iterator[Shape]:
    """Each label goes, in turn, to the side of its point where it covers least."""
    # What a label should avoid, with the cost of covering it.
    taken = [(shape.bounds, 20) for shape in shapes if not isinstance(shape, Stroke)]
    taken += [(dot.bounds, 1) for shape in shapes if isinstance(shape, Stroke) for dot in _dots(shape)]
    for label in labels:
        words, (x, y) = _label_words(label), frame.position(label.at)
        reach = Box(x, y, 2 * words.width + 80, 2 * words.height + 80).bounds
        near = [(other, cost) for other, cost in taken if reach.overlap(other)]
        width, height = words.width, words.height
        choices = [
            Box(x + dx * (across + width / 2), y + dy * (down + height / 2), width + 2, height).bounds
            for across, down in ((9, 9), (15, 15), (28, 4), (28, 28))
            for dx, dy in _SIDES
        ]
        costs = [sum(cost * choice.overlap(other) for other, cost in near) for choice in choices]
        best = choices[min(range(len(choices)), key=lambda index: costs[index] + 1.5 * index)]
        taken.append((best, 20))
        yield from words.at(best.left + 1, best.top)


def _dots(stroke: Stroke) -> Iterator[Box]:
    """Small squares along a stroke, which labels should avoid."""
    closing = stroke.points[:1] if stroke.pen.fill else []
    for (x, y), (u, v) in pairwise([*stroke.points, *closing]):
        steps = math.ceil(math.hypot(u - x, v - y) / 6)
        for step in range(steps):
            yield Box(x + (u - x) * step / steps, y + (v - y) * step / steps, 4, 4)


def _legend(layers: Sequence[Region | Line | Points], width: float) -> Scene:
    """Each legend once, after a sample of its first layer, in rows as wide as the plot."""
    firsts: dict[str, Region | Line | Points] = {}
    for layer in layers:
        if layer.legend:
            firsts.setdefault(layer.legend, layer)
    entries = [_entry(layer, width - 60) for layer in list(firsts.values())[:DRAWN_ROWS]]
    for note in and_more(len(firsts) - DRAWN_ROWS, "entry", "entries", advice=""):
        entries.append(paragraph(str(note), width, note.tone))
    rows = in_runs([entry.width + 20 for entry in entries], width + 20)
    return above([beside([entries[index] for index in row], 20) for row in rows], 6, align=0)


def _entry(layer: Region | Line | Points, width: float) -> Scene:
    if isinstance(layer, Points):
        sample = Scene(list(_marker(0, 0, layer)))
    else:
        corners = [(0, 0), (28, 0), (28, 15), (0, 15)]
        sample = Scene([_stroke(layer, corners if isinstance(layer, Region) else corners[:2])])
    number = [badge(layer.mark)] if isinstance(layer, Region) and layer.mark is not None else []
    return beside([sample, *number, paragraph(layer.legend, width, size=13, anchor=0)], 7)
