"""Overfitting with polynomials, and the split of their error (Geman, Bienenstock and Doursat, 1992).

At each x, the expected squared error of a fitted curve on a new label is

    (mean fit - truth)² + mean (fit - mean fit)² + noise²

where the means are over training samples. The three terms are bias², variance and noise.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander

from hypspace.errors import InputError, whole_number
from hypspace.learning.learned import Floats
from hypspace.report import Block, Columns, Heading, Line, Plot, Points, Result, Table, Text, Tone
from hypspace.report.result import Record, facts_of

# Points, and samples of them, in the overfitting experiment. Higher degrees are beyond a double's precision.
POLYNOMIAL_POINTS = 1_000
POLYNOMIAL_DEGREE = 20
POLYNOMIAL_SAMPLES = 20_000

# Test points are spread evenly over [0, 1], so a mean over them stands for the integral.
_TEST_X = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Degree(Record):
    """Mean squared errors of one degree: on the sample that is shown, and then over many samples."""

    degree: int
    train_error: float
    test_error: float
    bias_squared: float
    variance: float
    noise: float
    measured_error: float

    @property
    def expected_error(self) -> float:
        """What the theory says that `measured_error` should be."""
        return self.bias_squared + self.variance + self.noise


@dataclass(frozen=True, repr=False)
class Overfitting(Result):
    """Polynomials of rising degree through noisy points. `degrees[d]` holds the errors of degree d."""

    title = "Overfitting"

    points: tuple[tuple[float, float], ...]
    degrees: tuple[Degree, ...]
    samples: int
    truth: tuple[float, ...]

    @property
    def best(self) -> Degree:
        """The degree with the least test error on the sample that is shown."""
        return min(self.degrees, key=lambda each: each.test_error)

    @property
    def best_degree(self) -> int:
        """The degree of the `best` polynomial."""
        return self.best.degree

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"A typical sample of {len(self.points)} points")
        errors = {"training error": "train_error", "test error": "test_error"}
        yield self._table(errors)
        yield Text(f"Degree {self.best.degree} has the least test error.", tone=Tone.STRONG)
        highest = len(self.degrees) - 1
        plots = [self._fit_plot(degree) for degree in sorted({0, 1, 3, highest}) if degree <= highest]
        yield Columns([plots[::2], plots[1::2]], "fits", "Polynomials of rising degree through the points")
        yield self._error_plot("errors", "Training and test error by degree", errors)

        yield Heading(f"Bias and variance, over {self.samples:,} samples")
        parts = {"bias²": "bias_squared", "variance": "variance", "noise": "noise"}
        measured = {"measured error": "measured_error"}
        yield self._table(parts | {"their sum": "expected_error"} | measured)
        yield self._error_plot("bias-variance", "Bias², variance and noise by degree", parts | measured)

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "points", "samples", "best_degree", "degrees")

    def _table(self, columns: dict[str, str]) -> Table:
        rows = [
            [str(each.degree), *(f"{getattr(each, name):.4f}" for name in columns.values())]
            for each in self.degrees
        ]
        return Table(["degree", *columns], rows, align="r" * len(rows[0]))

    def _error_plot(self, name: str, alt: str, columns: dict[str, str]) -> Plot:
        lines = [
            Line([(each.degree, getattr(each, key)) for each in self.degrees], legend=legend, mark=mark)
            for mark, (legend, key) in enumerate(columns.items(), 1)
        ]
        ticks = [(each.degree, str(each.degree)) for each in self.degrees]
        return Plot(name, alt, ["degree", "mean squared error"], lines, ticks=[ticks])

    def _fit_plot(self, degree: int) -> Plot:
        x, y = np.array(self.points).T
        along = np.linspace(0, 1, 200)
        layers: list[Line | Points] = [
            Line(np.c_[_TEST_X, self.truth].tolist(), Tone.QUIET, "truth", dashed=True),
            Line(np.c_[along, _fit(x, y, degree, at=along)].tolist(), Tone.POSITIVE, "fit"),
            Points(self.points),
        ]
        alt = f"The polynomial of degree {degree} that fits the points best"
        return Plot(f"degree-{degree}", alt, ["x", "y"], layers, title=f"degree {degree}")


def overfitting(
    target: Callable[[float], float] | None = None,
    *,
    points: int = 10,
    max_degree: int | None = None,
    noise: float = 0.3,
    samples: int = 2_000,
    seed: int = 0,
) -> Overfitting:
    """Fit polynomials of degree 0 to 9 to evenly spaced points of `target` on [0, 1], sin 2πx by default.

    Labels have normal noise with standard deviation `noise`. Bias and variance are over `samples` samples.

    >>> degrees = overfitting().degrees
    >>> degrees[9].train_error, degrees[9].test_error > degrees[3].test_error
    (0.0, True)
    """
    whole_number("points", points, 2, POLYNOMIAL_POINTS)
    max_degree = min(9, points - 1) if max_degree is None else max_degree
    whole_number("max_degree", max_degree, 1, min(points - 1, POLYNOMIAL_DEGREE))
    whole_number("samples", samples, 2, POLYNOMIAL_SAMPLES)
    if not 0 <= noise < 1e100:
        raise InputError(f"the noise is {noise}; give a standard deviation of 0 or more")
    random = np.random.default_rng(whole_number("the seed", seed, 0))
    x = np.linspace(0, 1, points)
    truth = _values(target, _TEST_X)
    # A row for each sample.
    train_y = _values(target, x) + random.normal(0, noise, (samples, points))
    test_y = truth + random.normal(0, noise, (samples, len(truth)))
    # The sample that is shown is a typical one: the median, by how far the highest degree strays.
    strays = ((_fit(x, train_y, max_degree, at=_TEST_X) - truth) ** 2).mean(axis=1)
    shown = np.argsort(strays, kind="stable")[samples // 2]

    def errors(degree: int) -> Degree:
        fits = _fit(x, train_y, degree, at=_TEST_X)
        return Degree(
            degree,
            train_error=_mean_square(_fit(x, train_y[shown], degree, at=x) - train_y[shown]),
            test_error=_mean_square(fits[shown] - test_y),
            bias_squared=_mean_square(fits.mean(axis=0) - truth),
            variance=_mean_square(fits - fits.mean(axis=0)),
            noise=noise**2,
            measured_error=_mean_square(fits - test_y),
        )

    sample = tuple(zip(x.tolist(), train_y[shown].tolist(), strict=True))
    return Overfitting(sample, tuple(map(errors, range(max_degree + 1))), samples, tuple(truth.tolist()))


def _fit(x: Floats, y: Floats, degree: int, at: Floats) -> Floats:
    """The values `at` some points of the least-squares polynomial, for one row of labels or for many."""
    # Legendre's basis spans the same polynomials as the powers of x, and loses far fewer digits.
    coefficients = np.linalg.lstsq(legvander(2 * x - 1, degree), y.T)[0]
    return (legvander(2 * at - 1, degree) @ coefficients).T


def _mean_square(differences: Floats) -> float:
    # What lies past twelve decimals is the rounding of the fit.
    return round(float(np.mean(differences**2)), 12)


def _values(target: Callable[[float], float] | None, x: Floats) -> Floats:
    if target is None:
        return np.sin(2 * np.pi * x)
    if not callable(target):
        raise InputError(f"the target is {target!r}; give a function of x, such as lambda x: x**2")
    values = np.array([target(point) for point in x.tolist()], float)
    if not np.isfinite(values).all():
        raise InputError("the target is not finite everywhere on [0, 1]; give a function that is")
    return values
