"""Every split that a node could make, with the class counts of its branches, found for many nodes at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data import NumericFeature
from hypspace.errors import Advice, LimitError
from hypspace.solvers.integers import floats
from hypspace.trees.rows import Counts, Fill, Rational, Rows, Split, TrainingSet

# Values times classes in the counts of one pass.
TALLY_CELLS = 20_000_000

Indices: TypeAlias = NDArray[np.intp]
# For each branch that some row takes, the count of each class.
Branches: TypeAlias = tuple[tuple[Rational, ...], ...]


@dataclass(frozen=True)
class Candidates:
    """Numbered splits. The i-th tests `columns[i]` at `nodes[i]`, and its branches begin at `starts[i]`.

    `counts[c, b]` rows of class c take branch b, whose value is `codes[b]`. A threshold's two codes are the
    values that it lies between. `totals[c, n]` rows of class c are at node n.
    """

    training: TrainingSet
    nodes: Indices
    columns: Indices
    starts: Indices
    codes: Indices
    counts: Counts
    totals: Counts

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def floats(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The counts and totals over the largest, since a part of a row may be too small for a float."""
        return floats(self.counts, self.totals.max()), floats(self.totals, self.totals.max())

    def branches(self, number: int) -> Branches:
        """The counts on the branches of a split."""
        return tuple(map(tuple, self.counts[:, self.starts[number] : self.starts[number + 1]].T.tolist()))

    def splits(self, numbers: Indices) -> list[Split]:
        """Some of the splits. A threshold lies midway between two values of the node's rows."""
        starts, plain, splits = self.starts[numbers], self.training.plain_splits, []
        lows, highs = self.codes[starts].tolist(), self.codes[starts + 1].tolist()
        for column, low, high in zip(self.columns[numbers].tolist(), lows, highs, strict=True):
            feature = plain[column].feature
            if isinstance(feature, NumericFeature):
                splits.append(Split(feature, column, (feature.values[low] + feature.values[high]) / 2))
            else:
                splits.append(plain[column])
        return splits

    def summed(self, by_branch: Counts) -> Counts:
        """For each split, the total of a number over its branches."""
        return np.add.reduceat(by_branch, self.starts[:-1])

    def in_order(self, numbers: Indices) -> Indices:
        """Some splits by node, then by column, and then by threshold."""
        return numbers[np.lexsort((numbers, self.columns[numbers], self.nodes[numbers]))]


def candidates(rows: Rows, nodes: Indices | None = None) -> Candidates:
    """The splits that part some rows. A feature with one value among them offers none.

    With `nodes`, each row is at one of several nodes, and only the cuts that can be chosen are kept.
    """
    training, at = rows.training, np.zeros_like(rows.indices) if nodes is None else nodes
    size, width = int(at.max(initial=0)) + 1, len(training.numeric)
    totals = rows.tally(rows.labels * size + at, training.classes * size).reshape(-1, size)
    groups, codes, counts = _values(rows, at, size)
    numeric = np.tile(training.numeric, size)[groups]
    # Whether each value belongs to the same node and feature as the one before it.
    follows = np.zeros(len(groups) + 1, bool)
    follows[1:-1] = groups[1:] == groups[:-1]

    named = (~numeric & (follows[:-1] | follows[1:])).nonzero()[0]
    starts = (~follows[named]).nonzero()[0]
    lines, branches = named, counts.take(named, axis=1)
    if (is_cut := numeric & follows[1:]).any():
        if nodes is not None:
            # Inside a run of one class, no cut is better than both ends of the run (Fayyad and Irani, 1992).
            present = counts > 0
            mixed = (present[:, :-1] | present[:, 1:]).sum(axis=0, dtype=np.int32) > 1
            is_cut[:-1] &= mixed | ~follows[:-2]
        cuts = is_cut.nonzero()[0]
        starts = np.concatenate([starts, len(named) + 2 * np.arange(len(cuts))])
        lines = np.concatenate([named, np.column_stack([cuts, cuts + 1]).ravel()])
        branches = np.hstack([branches, _sides(counts, (~follows).nonzero()[0], cuts)])
    owners, columns = np.divmod(groups[lines[starts]].astype(np.intp), width)
    starts = np.append(starts, len(lines))
    return Candidates(training, owners, columns, starts, codes[lines], branches, totals)


def _sides(counts: Counts, borders: Indices, cuts: Indices) -> Counts:
    """For each cut, the counts up to it and those after it, within its feature's two `borders`."""
    running = np.zeros((len(counts), counts.shape[1] + 1), counts.dtype)
    counts.cumsum(axis=1, out=running[:, 1:])
    feature = borders.searchsorted(cuts, "right")
    first, cut, last = (
        running.take(each, axis=1) for each in (borders[feature - 1], cuts + 1, borders[feature])
    )
    return np.stack([cut - first, last - cut], axis=2).reshape(len(counts), -1)


def _values(rows: Rows, nodes: Indices, size: int) -> tuple[Indices, Indices, Counts]:
    """Each value that occurs at a node: a number for its node and feature, its code, and its counts."""
    training, classes = rows.training, rows.training.classes
    key_count = size * training.key_count
    kind = np.int32 if key_count < 2**31 else np.int64
    keys = training.keys.take(rows.indices, axis=0).astype(kind, copy=False)
    keys += (nodes * training.key_count).astype(kind)[:, None]
    if key_count <= 4 * keys.size:
        counts = rows.tally(keys, key_count).reshape(-1, classes).T.copy()
        values = np.flatnonzero(counts.any(axis=0))
        counts = counts.take(values, axis=1)
    else:
        # Most values do not occur, so sorting is quicker than a counter for each.
        ordered = np.sort(keys, axis=None)
        values = ordered // classes
        is_new = np.ones(len(values), bool)
        is_new[1:] = values[1:] != values[:-1]
        labels, values = ordered - values * classes, values.compress(is_new)
        if len(values) * classes > TALLY_CELLS:
            raise LimitError(
                f"{len(values):,} values in {classes:,} classes are past the limit of {TALLY_CELLS:,} counts",
                Advice("check that {} names the right column", label=...),
            )
        bins = labels * len(values) + (is_new.cumsum(dtype=np.int32) - 1)
        if rows.weights is not None:
            bins = bins[ordered.searchsorted(keys)]
        counts = rows.tally(bins, classes * len(values)).reshape(classes, -1)
    groups = values // training.stride
    codes = values - groups * training.stride - 1
    return _filled(groups, codes, counts, training.fill) if training.fill else (groups, codes, counts)


def _filled(groups: Indices, codes: Indices, counts: Counts, fill: Fill) -> tuple[Indices, Indices, Counts]:
    """Share out the rows that miss a feature among its known values, which come next."""
    for missing in np.flatnonzero(codes < 0):
        known = slice(missing + 1, np.searchsorted(groups, groups[missing], side="right"))
        if len(codes[known]):
            shared = fill(counts[:, known].T) * counts[:, missing]
            counts = counts.astype(shared.dtype, copy=False)
            counts[:, known] += shared.T
    return groups[codes >= 0], codes[codes >= 0], counts[:, codes >= 0]
