"""The point of a polytope that is nearest to the origin (Wolfe, 1976), in integers.

The method keeps a *corral*: a few corners whose nearest point lies inside their hull. It takes in the corner
that is furthest behind that point, and drops corners until the rest are a corral again. The distance falls
each time, so it ends. A first run in floats finds a corral from which the exact run has little left to do.
"""

import contextlib
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.limits import check_time
from hypspace.solvers.integers import Integers, dot, floats, integers, largest, solve

# The polytope is a sum of hulls, so a corner is the sum of one row of each.
Corner: TypeAlias = tuple[int, ...]
# In floats, a corner is level with the point if it is behind by only this part of the point's length.
_ROUNDING = 1e-13


class MinNormPoint(NamedTuple):
    """The nearest point, and the corners whose weighted mean it is. `squared` is its squared length."""

    point: tuple[Fraction, ...]
    weights: dict[Corner, int]
    squared: Fraction


def min_norm_point(
    hulls: Sequence[Integers], start: Iterable[Corner] = (), *, gram: Integers | None = None
) -> MinNormPoint:
    """The point of least length in the sum of the convex hulls of some sets of rows.

    With a positive semidefinite `gram` matrix, the inner product of a and b is `a @ gram @ b`.

    >>> min_norm_point([np.array([[1, 0], [0, 1], [2, 2]])]).point
    (Fraction(1, 2), Fraction(1, 2))
    """
    corral = _Corral(hulls, gram, list(start) or _rough_corners(hulls, gram), exact=True)
    corral.improve()
    total, whole = corral.weights.sum(), corral.weights @ corral.rows
    point = tuple(Fraction(entry, total) for entry in whole)
    squared = Fraction(whole @ corral.times_gram(whole), total**2)
    return MinNormPoint(point, dict(zip(corral.corners, corral.weights, strict=True)), squared)


def _rough_corners(hulls: Sequence[Integers], gram: Integers | None) -> list[Corner]:
    first, scale = [(0,) * len(hulls)], max(1, *map(largest, hulls))
    rough_gram = None if gram is None else floats(gram, largest(gram))
    corral = _Corral([floats(hull, scale) for hull in hulls], rough_gram, first, exact=False)
    with contextlib.suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        corral.improve()
    return corral.corners or first


class _Corral:
    """Corners, their rows, and the weight of each in the current point. Only proportions matter.

    `products` holds the inner products of the rows. The numbers are integers if `exact`, and else floats.
    """

    def __init__(self, hulls: Sequence[Any], gram: Any, corners: Iterable[Corner], *, exact: bool) -> None:
        self.hulls, self.gram, self.exact = hulls, gram, exact
        self._dot: Any = dot if exact else np.dot
        kind = object if exact else float
        self.corners: list[Corner] = []
        self.rows: NDArray[Any] = np.zeros((0, hulls[0].shape[1]), kind)
        self.weights: NDArray[Any] = np.zeros(0, kind)
        self.products: NDArray[Any] = np.zeros((0, 0), kind)
        for corner in corners:
            self._take(corner, weight=1)

    def times_gram(self, vector: NDArray[Any]) -> NDArray[Any]:
        """The vector whose dot product with a row is their inner product."""
        return vector if self.gram is None else self._dot(self.gram, vector).astype(vector.dtype)

    def improve(self) -> None:
        """Wolfe's major cycle. Exact arithmetic never meets a corral twice, but rounding can."""
        seen = set()
        self._minor_cycle()
        while (key := frozenset(self.corners)) not in seen:
            seen.add(key)
            point = self.weights @ self.rows
            normal = self.times_gram(point)
            corner = tuple(int(np.argmin(self._dot(hull, normal))) for hull in self.hulls)
            tolerance = 0 if self.exact else _ROUNDING * np.linalg.norm(point)
            if self._row(corner) @ normal * self.weights.sum() >= point @ normal - tolerance:
                return
            self._take(corner, weight=0)
            self._minor_cycle()

    def _minor_cycle(self) -> None:
        """The minor cycle: move towards the nearest point of the corners' plane, and drop zero weights."""
        while True:
            check_time()
            goal = self._nearest_in_plane()
            falling = np.flatnonzero(goal < 0).tolist()
            if falling:
                first = min(falling, key=lambda index: Fraction(self.weights[index]) / -Fraction(goal[index]))
                goal = self.weights * -goal[first] + goal * self.weights[first]
            kept = np.flatnonzero(goal > 0)
            self.corners = [self.corners[index] for index in kept]
            self.rows, self.weights = self.rows[kept], goal[kept]
            self.products = self.products[np.ix_(kept, kept)]
            if not falling:
                return

    def _nearest_in_plane(self) -> NDArray[Any]:
        """The weights of that point, which are in proportion to the w with (products + 1) @ w = 1."""
        ones = np.ones(len(self.corners), np.int64)
        if self.exact:
            return np.array(solve(integers(self.products + 1), ones), object)
        shares = np.linalg.solve(self.products + 1, ones)
        if not 0 < shares.sum() < np.inf:
            raise np.linalg.LinAlgError
        return shares / shares.sum()

    def _take(self, corner: Corner, weight: int) -> None:
        check_time()
        self.corners.append(corner)
        self.rows = np.vstack([self.rows, self._row(corner)])
        self.weights = np.append(self.weights, np.array([weight], self.weights.dtype))
        border = self._dot(self.rows, self.times_gram(self.rows[-1]))
        self.products = np.vstack([np.c_[self.products, border[:-1]], border])

    def _row(self, corner: Corner) -> Any:
        rows = (hull[index] for hull, index in zip(self.hulls, corner, strict=True))
        return sum(row.astype(self.rows.dtype) for row in rows)
