"""Pictures of examples with up to three columns: a separator, a certificate, a blow-up or a margin."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, NumericFeature
from hypspace.linear.columns import Encoding
from hypspace.linear.evidence import Certificate, Separator
from hypspace.linear.kernels import DualForm
from hypspace.linear.margins import Margin
from hypspace.logic import measure
from hypspace.logic.arithmetic import Definition, Indicator, Quotient
from hypspace.logic.rules import Quantity, Rule, Threshold
from hypspace.report import Label, Line, Plot, Points, Region, Tone, decimal
from hypspace.report.blocks import Layer

CURVE_POINTS = 60
_DRAWN_UNITS = 8
# The room around the examples, as a part of their range.
_PADDING = Fraction(1, 8)

Point = tuple[float, ...]
# The least and the greatest value on each axis.
Box = list[tuple[Fraction, Fraction]]


@dataclass(frozen=True)
class ExampleScene:
    """Examples as exact `points`, and the column and the title of each axis. One is drawn along a line."""

    data: Dataset
    axes: dict[Quantity, str]
    points: NDArray[Any]
    with_origin: bool

    @classmethod
    def of(
        cls, data: Dataset, rule: Threshold | None = None, with_origin: bool = False
    ) -> "ExampleScene | None":
        """All columns, or only those that a rule weighs, if that makes three or fewer."""
        encoding = Encoding(data.domain)
        axes = dict(zip(encoding.quantities, encoding.names, strict=True))
        if len(axes) > 3 and rule:
            axes = {column: axes[column] for _, column in rule.terms}
        if not (len(data) and 0 < len(axes) <= 3):
            return None
        points = np.column_stack([measure(column, data.domain, data.codes) for column in axes])
        return cls(data, axes, points, with_origin) if abs(points).max() < 1e100 else None

    @property
    def is_cube(self) -> bool:
        """Whether each axis has only 0 and 1."""
        return all(isinstance(column, Indicator) for column in self.axes)

    def exactly_at(self, rows: Iterable[int]) -> NDArray[Any]:
        """The points of some rows."""
        indices = {number: index for index, number in enumerate(self.data.numbers.tolist())}
        return self.points[[indices[row] for row in rows]]

    def at(self, rows: Iterable[int]) -> list[Point]:
        """The distinct points of some rows, as they are drawn."""
        return list(dict.fromkeys(map(_as_point, self.exactly_at(rows))))

    def box(self, padding: Fraction = Fraction(0)) -> Box:
        """The range of each axis, widened at both ends by a part of itself."""
        box = []
        for column, values in zip(self.axes, self.points.T.tolist(), strict=True):
            if isinstance(column, Indicator):
                values = [0, 1]
            elif self.with_origin:
                values.append(0)
            room = padding * (max(values) - min(values) or 1)
            box.append((min(values) - room, max(values) + room))
        return box

    def plot(self, name: str, title: str, alt: str, layers: Iterable[Layer]) -> Plot:
        """The examples over some layers, and those over the Boolean square or cube, or the one axis."""
        data, axes, is_flat = self.data, list(self.axes.values()), len(self.axes) == 1
        alt = f"The examples, plotted by {', '.join(axes)}. {alt}"
        ticks = [[(0.0, "0"), (1.0, "1")] if isinstance(column, Indicator) else [] for column in self.axes]
        frame = _outline(self.box(_PADDING)) if is_flat else _outline(self.box()) if self.is_cube else []
        layers = [*frame, *layers]
        for positive in (True, False):
            if points := self.at(data.numbers[data.positive == positive].tolist()):
                legend = f"{data.target.name} = {data.target.spell(positive)}"
                layers.append(Points(points, Tone.of(positive), legend))
        if self.with_origin and not self.is_cube:
            layers.append(Points([_as_point([0] * len(axes))], Tone.QUIET, "origin"))
        if is_flat:
            return Plot(name, alt, [*axes, ""], layers, title, [*ticks, []])
        return Plot(name, alt, axes, layers, title, ticks, equal_scales=self.is_cube)

    def cut(self, rule: Threshold, box: Box) -> tuple[list[Point], list[Point]]:
        """Where w·x = θ on the edges of a box, and its corners at which w·x > θ."""
        given = {column: weight for weight, column in rule.terms}
        weights, crossings, above = [given.get(column, 0) for column in self.axes], set(), set()
        for start, end in _edges(_with_height(box)):
            first, last = (corner[: len(weights)] @ weights - rule.bound for corner in (start, end))
            if first * last <= 0 and first != last:
                crossings.add(_as_point(start + (end - start) * first / (first - last)))
            above |= {_as_point(corner) for corner, score in ((start, first), (end, last)) if score > 0}
        return sorted(crossings), sorted(above)

    def boundary(self, rule: Threshold, legend: str, **style: Any) -> list[Layer]:
        """The line or the plane on which w·x = θ, within the picture."""
        is_solid = len(self.axes) == 3
        crossings, _ = self.cut(rule, self.box() if is_solid and self.is_cube else self.box(_PADDING))
        if is_solid and len(crossings) > 2:
            return [Region(_around(crossings), legend=legend)]
        return [replace(Line(crossings, Tone.STRONG, legend), **style)] if crossings else []

    def joined(self, certificate: Certificate, ends: Sequence[Point]) -> Iterator[Layer]:
        """A certificate's rows, each named, and joined to the first end if positive or else to the second."""
        for row, count in certificate.both.items():
            (point,), is_negative = self.at([row]), row in certificate.negative
            yield Line([point, ends[is_negative]], Tone.of(not is_negative), dashed=is_negative)
            yield Label(point, f"{count} × row {row}" if count > 1 else f"row {row}", beside=True)

    def curve(self, variables: Sequence[Definition]) -> Iterator[Layer]:
        """The curve into which polynomials bend a table's one numeric feature."""
        feature = self.data.domain.features[0]
        bodies: Any = [variable.body for variable in variables]
        smooth = not any(isinstance(part, Rule | Quotient) for body in bodies for part in body.walk())
        alone = len(self.axes) == len(self.data.domain) == len(bodies) + 1
        if bodies and smooth and alone and isinstance(feature, NumericFeature):
            low, high = self.box()[0]
            grid = [low + (high - low) * step / CURVE_POINTS for step in range(CURVE_POINTS + 1)]
            domain = Domain([NumericFeature(feature.name, grid)])
            columns = [measure(body, domain, domain.all_codes()) for body in bodies]
            yield Line(list(map(_as_point, zip(grid, *columns, strict=True))), Tone.QUIET)

    def contours(self, form: DualForm, levels: Sequence[Fraction], legend: str, tone: Tone) -> list[Layer]:
        """Over two columns, the curves on which a dual form takes some values."""
        from contourpy import contour_generator

        x, y = (np.linspace(float(low), float(high), CURVE_POINTS) for low, high in self.box(_PADDING))
        grid, rows = np.stack(np.meshgrid(x, y), axis=-1), self.points[list(form.signed)].astype(float)
        scores = (grid @ rows.T + 1) ** form.kernel.degree @ np.array(list(form.signed.values()), float)
        curves, dashed = contour_generator(x, y, scores), tone is Tone.QUIET
        paths: Any = [path for level in levels for path in curves.lines(float(level))]
        return [Line(path.tolist(), tone, "" if n else legend, dashed=dashed) for n, path in enumerate(paths)]


def _as_point(coordinates: Any) -> Point:
    point = tuple(map(float, coordinates))
    return point if len(point) > 1 else (*point, 0.0)


def _with_height(box: Box) -> Box:
    return box if len(box) > 1 else [*box, (Fraction(-1), Fraction(1))]


def _edges(box: Box) -> list[tuple[Any, Any]]:
    corners = [np.array(corner, object) for corner in itertools.product(*box)]
    return [(start, end) for start, end in itertools.combinations(corners, 2) if (start != end).sum() == 1]


def _outline(box: Box) -> list[Line]:
    return [Line(list(map(_as_point, edge)), Tone.QUIET) for edge in _edges(box)]


def _around(corners: Sequence[Point]) -> list[Point]:
    """The corners of a flat convex polygon, in the order of a walk round it."""
    offsets = np.array(corners) - np.mean(corners, axis=0)
    flat = np.linalg.svd(offsets / np.maximum(np.abs(offsets).max(axis=0), 1e-300))[0]
    return [corner for _, corner in sorted(zip(np.arctan2(*flat[:, :2].T), corners, strict=True))]


def _halfway(separator: Separator, data: Dataset) -> Threshold:
    """A rule's own boundary runs through a positive example. This one runs halfway between the classes."""
    threshold = separator.threshold
    below = max((score for score in separator.scores(data) if score < threshold), default=threshold)
    return separator.rule if separator.no_bias else replace(separator.rule, bound=(threshold + below) / 2)


def evidence_plot(
    evidence: Separator | Certificate, data: Dataset, variables: Sequence[Definition] = ()
) -> Plot | None:
    """The examples with a separator or a certificate, if they can be drawn."""
    rule = evidence.rule if isinstance(evidence, Separator) else None
    if not (scene := ExampleScene.of(data, rule, evidence.no_bias)):
        return None
    defined = {variable.name: str(variable) for variable in variables}
    scene = replace(scene, axes={column: defined.get(name, name) for column, name in scene.axes.items()})
    layers = list(scene.curve(variables))
    if isinstance(evidence, Separator):
        between = _halfway(evidence, data)
        layers += scene.boundary(between, f"w·x = {decimal(between.bound)}, between the classes")
        return scene.plot("separator", str(rule), f"The rule {rule} separates them.", layers)
    if evidence.no_bias:
        layers += scene.joined(evidence, [_as_point([0] * len(scene.axes))] * 2)
        alt = "No boundary through the origin has these rows on their right sides."
        return scene.plot("certificate", "not separable through the origin", alt, layers)
    counts = np.array(list(evidence.positive.values()), object)
    mean = _as_point(counts @ scene.exactly_at(evidence.positive) / Fraction(counts.sum()))
    # On a line the two sides would hide each other, so they meet above and below it.
    meetings = [(mean[0], 0.5), (mean[0], -0.5)] if len(scene.axes) == 1 else [mean, mean]
    layers += scene.joined(evidence, meetings)
    layers.append(Line(meetings, Tone.QUIET))
    layers.append(Points(list(dict.fromkeys(meetings)), legend="the mean of either side", ringed=True))
    alt = "Some positive and some negative rows have the same mean, so nothing separates them."
    return scene.plot("certificate", "not separable", alt, layers)


def of_boundary(
    weights: Sequence[Fraction], threshold: Fraction, data: Dataset, no_bias: bool = False
) -> Iterator[Plot]:
    """The examples with the boundary of any threshold rule, whether or not it separates them."""
    rule, alt = Encoding(data.domain).rule(weights, threshold), "The rule changes its verdict where w·x = θ."
    if scene := ExampleScene.of(data, rule, no_bias):
        yield scene.plot("boundary", "", alt, scene.boundary(rule, "w·x = θ"))


def of_update(before: Threshold, after: Threshold, data: Dataset, row: int) -> Iterator[Plot]:
    """The examples with a row ringed. In the plane the positive side is shaded, and the old line dashed."""
    if not (scene := ExampleScene.of(data)):
        return
    title, layers = "", scene.boundary(after, "w·x = θ")
    if len(scene.axes) < 3:
        title, box = "Shaded: w·x ≥ θ. Dashed: before.", scene.box(Fraction(2, 5))
        line, above = scene.cut(after, box)
        layers = [
            # The box keeps the axes still from one update to the next.
            *_outline(_with_height(box)),
            Region(_around(line + above) if above else [], Tone.POSITIVE),
            Line(scene.cut(before, box)[0], dashed=True),
            Line(line, Tone.STRONG),
        ]
    ring = Points(scene.at([row]), Tone.of(data.rows([row])[0].positive), ringed=True)
    yield scene.plot("boundary", title, "The rule changes its verdict where w·x = θ.", [*layers, ring])


def of_hidden_units(units: dict[str, Separator], data: Dataset) -> Iterator[Plot]:
    """The examples with the boundary of each hidden unit."""
    scene = ExampleScene.of(data)
    if scene and len(scene.axes) <= 2 and 0 < len(units) <= _DRAWN_UNITS:
        layers: list[Layer] = []
        for mark, (name, unit) in enumerate(units.items(), 1):
            layers += scene.boundary(_halfway(unit, data), name, mark=mark)
        yield scene.plot("hidden-units", "", "Each hidden unit fires on one side of its line.", layers)


def of_kernel(form: DualForm, margin: Margin | None = None) -> Iterator[Plot]:
    """Examples with two columns, and the curve on which a dual form, plus a margin's b, is zero."""
    scene = ExampleScene.of(form.data)
    if scene is None or len(scene.axes) != 2 or abs(scene.points).max() > 1e6:
        return
    if margin is None:
        curves = scene.contours(form, [Fraction(0)], "a score of 0", Tone.STRONG)
        yield scene.plot("boundary", "", "The rule changes its verdict on the curve.", curves)
        return
    layers = [
        *scene.contours(form, [-margin.b], "widest separator", Tone.STRONG),
        *scene.contours(form, [1 - margin.b, -1 - margin.b], "edge of the margin", Tone.QUIET),
        Points(scene.at(margin.support), Tone.QUIET, "support rows", ringed=True),
    ]
    yield scene.plot("margin", f"margin {margin} in φ(x)", "The widest separator is a curve here.", layers)


def of_margin(margin: Margin, data: Dataset) -> Iterator[Plot]:
    """The widest separator between its two edges, with the support rows ringed."""
    widest, rule = margin.separator, margin.separator.rule
    if margin.dual_form:
        yield from of_kernel(margin.dual_form, margin)
    elif scene := ExampleScene.of(data, rule, widest.no_bias):
        layers = scene.boundary(rule, "widest separator")
        if len(scene.axes) < 3:
            for index, level in enumerate(sorted(set(widest.scores(data.rows(margin.support))))):
                legend = "" if index else "edge of the margin"
                layers += scene.boundary(replace(rule, bound=level), legend, tone=Tone.QUIET, dashed=True)
        layers.append(Points(scene.at(margin.support), Tone.QUIET, "support rows", ringed=True))
        plot = scene.plot("margin", f"margin {margin}", f"The widest separator is {rule}.", layers)
        # Distances look true only on equal scales, but those would flatten a long, thin table.
        spans = np.ptp(scene.points, axis=0)
        yield replace(plot, equal_scales=len(spans) == 2 and bool(max(spans) <= 4 * min(spans)))
