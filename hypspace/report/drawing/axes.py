"""The axes of a plot: where a point lands on the page, and the ticks that say so.

A third axis is drawn as textbooks draw a cube: the first runs right, the second recedes, the last runs up.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from hypspace.limits.rendering import LABEL_LINES
from hypspace.report.drawing.scene import Pen, Scene, Shape, Spot, Stroke, paragraph
from hypspace.report.figures import Label, Layer, Line, Plot, Point, Points, Region
from hypspace.report.style import RULE, TONES, tint
from hypspace.report.text import Tone

_FLAT, _SOLID = (400.0, 280.0), (260.0, 260.0, 260.0)
# The page's direction for each axis. No two corners of a cube line up along the receding one.
_DIRECTIONS = {2: ((1, 0), (0, -1)), 3: ((1, 0), (0.44, -0.31), (0, -1))}
_MARGIN = 20
_TICK_SIZE = 12.5
_AXIS_PEN, _FAINT_PEN = Pen(TONES[Tone.QUIET]), Pen(tint(RULE, 0.6), width=0.8)


def points_of(layer: Layer) -> Sequence[Point]:
    """The points that a layer is drawn through."""
    match layer:
        case Points(points) | Line(points) | Region(points):
            return points
    return [layer.at]


@dataclass(frozen=True)
class Axis:
    """A range of values, stretched over a length on the page. On a `log` axis the range holds exponents."""

    name: str
    low: float
    high: float
    length: float
    ticks: Sequence[tuple[float, str]]
    log: bool

    def offset(self, value: float) -> float:
        """How far along the axis a value lies."""
        return self.along(_height(value, self.log))

    def along(self, height: float) -> float:
        """The same, for an exponent if the axis is logarithmic."""
        return (height - self.low) / (self.high - self.low) * self.length


def _height(value: float, log: bool) -> float:
    if not log:
        return float(value)
    # A count of none has no logarithm; it sits a decade under one, and its tick says 0.
    return math.log10(value) if value > 0 else -1.0


@dataclass(frozen=True)
class Frame:
    """Two or three axes."""

    axes: Sequence[Axis]

    @classmethod
    def of(cls, plot: Plot) -> "Frame":
        """Axes that hold every layer, and are long enough to keep ticks and centred labels apart."""
        frame = cls._sized(plot, 1.0)
        crowding = frame._crowding(plot)
        return frame if crowding <= 1 else cls._sized(plot, min(crowding, 3.0))

    @classmethod
    def _sized(cls, plot: Plot, zoom: float) -> "Frame":
        count = len(plot.axes)
        points = [point for layer in plot.layers for point in points_of(layer)]
        marked = [point for layer in plot.layers if isinstance(layer, Points) for point in layer.at]
        ticks = [*plot.ticks, (), (), ()]
        logs = [plot.log_y and place == 1 for place in range(count)]
        values = [[*(point[n] for point in points), *(at for at, _ in ticks[n])] for n in range(count)]
        ranges = [_range([_height(value, logs[n]) for value in values[n]]) for n in range(count)]
        lengths = [zoom * length for length in (_FLAT if count == 2 else _SOLID)]
        if plot.equal_scales:
            scale = min(length / (high - low) for length, (low, high) in zip(lengths, ranges, strict=True))
            lengths = [scale * (high - low) for low, high in ranges]
        axes = []
        for n, (low, high) in enumerate(ranges):
            if not plot.axes[n] and len(set(values[n])) == 1:
                lengths[n] = _MARGIN
            named = [(_height(at, logs[n]), name) for at, name in ticks[n]]
            if not named and plot.axes[n]:
                named = _round_ticks(
                    low,
                    high,
                    lengths[n],
                    values[n] if logs[n] or not marked else [at[n] for at in marked],
                    logs[n],
                )
            spare = 0 if count == 3 else _MARGIN * (high - low) / max(lengths[n], 1)
            length = max(lengths[n], 1) + 2 * _MARGIN * (count == 2)
            axes.append(Axis(plot.axes[n], low - spare, high + spare, length, named, logs[n]))
        return cls(axes)

    def _crowding(self, plot: Plot) -> float:
        """By how much the frame must grow for its words not to touch."""
        across = self.axes[0]
        ticks = [((across.along(at), 0.0), _tick_words(name)) for at, name in sorted(across.ticks)]
        labels = [
            (self.spot(layer.at), label_words(layer))
            for layer in plot.layers
            if isinstance(layer, Label) and not layer.beside
        ]
        upright = [((0.0, self.axes[-1].along(at)), _tick_words(name)) for at, name in self.axes[-1].ticks]
        growths = [1.0]
        for ((x, y), one), ((u, v), other) in [
            *pairwise(ticks),
            *pairwise(upright),
            *combinations(labels[:300], 2),
        ]:
            apart = max(
                abs(x - u) / ((one.width + other.width) * 0.68 + 6),
                abs(y - v) / ((one.height + other.height) / 2 + 2),
            )
            growths.append(1 / apart if apart else 1.0)
        return max(growths)

    def spot(self, point: Point) -> Spot:
        """Where a point lands on the page."""
        return self._land([axis.offset(value) for axis, value in zip(self.axes, point, strict=True)])

    def _land(self, offsets: Sequence[float]) -> Spot:
        steps = list(zip(offsets, _DIRECTIONS[len(self.axes)], strict=True))
        return sum(far * dx for far, (dx, _) in steps), sum(far * dy for far, (_, dy) in steps)

    def shapes(self) -> Iterator[Shape]:
        """The axes with their ticks and names, and for three of them the box that they span."""
        lengths = [axis.length for axis in self.axes]
        if len(lengths) == 3:
            for one, other in combinations(product(*((0, length) for length in lengths)), 2):
                if sum(a != b for a, b in zip(one, other, strict=True)) == 1:
                    yield Stroke([self._land(one), self._land(other)], _FAINT_PEN)
        for place, axis in enumerate(self.axes):
            if axis.name or axis.ticks:
                yield from self._axis(place)

    def _axis(self, place: int) -> Iterator[Shape]:
        axis, solid = self.axes[place], len(self.axes) == 3
        upright, receding = place == len(self.axes) - 1, solid and place == 1
        out = (-1, 0) if upright else (1, 0) if receding else (0, 1)
        # On a cube, markers sit on the axes, so the ticks' names keep further off.
        gap = 16 if solid else 8

        def on_axis(far: float) -> Spot:
            offsets = [self.axes[0].length * receding, 0.0, 0.0][: len(self.axes)]
            offsets[place] = far
            return self._land(offsets)

        yield Stroke([on_axis(0), on_axis(axis.length)], _AXIS_PEN)
        shown: list[Scene] = []
        for at, name in sorted(axis.ticks):
            x, y = on_axis(axis.along(at))
            words = Scene(_outward(_tick_words(name), (x, y), out, gap))
            if not (shown and shown[-1].bounds.overlap(words.bounds)):
                shown.append(words)
                yield Stroke([(x, y), (x + 4 * out[0], y + 4 * out[1])], _AXIS_PEN)
                yield from words.shapes
        depth = max((words.width if out[0] else words.height for words in shown), default=0)
        title = paragraph(axis.name, 110 if out[0] else max(axis.length, 200), LABEL_LINES)
        yield from _outward(title, on_axis(axis.length / 2), out, gap + depth + (18 if receding else 7))


def label_words(label: Label) -> Scene:
    """A label's text, wrapped."""
    return paragraph(label.text, 170, LABEL_LINES, label.tone, _TICK_SIZE if label.beside else 14)


def _tick_words(name: str) -> Scene:
    return paragraph(name, 110, LABEL_LINES, Tone.QUIET, _TICK_SIZE)


def _outward(words: Scene, spot: Spot, out: Spot, gap: float) -> list[Shape]:
    return words.centred(
        spot[0] + out[0] * (gap + words.width / 2), spot[1] + out[1] * (gap + words.height / 2)
    )


def _range(heights: Sequence[float]) -> tuple[float, float]:
    low, high = min(heights, default=0.0), max(heights, default=1.0)
    spare = 0 if low < high else max(1.0, abs(low) / 100)
    return low - spare, high + spare


def _round_ticks(
    low: float, high: float, length: float, values: Sequence[float], log: bool
) -> list[tuple[float, str]]:
    """Ticks at multiples of 1, 2 or 5 times a power of ten, and at whole numbers if the values are whole."""
    rough = (high - low) / max(2.0, length / 48)
    if log or (high - low >= 1 and all(value == int(value) for value in values)):
        rough = max(rough, 1.0)
    exponent = math.floor(math.log10(rough))
    step = next(each * 10.0**exponent for each in (1, 2, 5, 10) if each * 10.0**exponent >= rough)
    places = [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    if log:
        return [
            (at, "0" if at == low == -1 and min(values) <= 0 else _power_of_ten(round(at))) for at in places
        ]
    return [(at, f"{at:.15g}".replace("-", "−")) for at in places]


def _power_of_ten(exponent: int) -> str:
    if -3 <= exponent <= 4:
        return f"{10**exponent:,}"
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
