"""The working: at each node the splits with their counts and scores, and how missing values are filled."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from hypspace.errors import Advice, advised, listing
from hypspace.limits import check_time
from hypspace.logic import all_of
from hypspace.report import Block, Inline, Record, Table, Text, Tone, and_more, decimal, facts_of
from hypspace.trees.criteria import Criterion, Exact, figure
from hypspace.trees.rows import Rational, Rows, Split, amount
from hypspace.trees.splits import Branches, candidates
from hypspace.trees.tree import Tests, Tree

_BRANCHES_SHOWN = 6


@dataclass(frozen=True)
class Filling(Record):
    """Some rows that miss a feature, and the share of each that goes to each of its `values`.

    `ties` are the values that are as common as the one that was taken.
    """

    feature: str
    rows: tuple[int, ...]
    values: dict[str, Fraction]
    ties: tuple[str, ...]

    def text(self) -> Text:
        """The filling in a sentence."""
        values = (value if share == 1 else f"{amount(share)} {value}" for value, share in self.values.items())
        rows = f"{'rows' if len(self.rows) > 1 else 'row'} {listing(self.rows, 5)}"
        tie = f" That ties with {listing(self.ties, 5)}, and the earlier value is taken." if self.ties else ""
        return Text(
            f"{self.feature} is missing in {rows}, and counts as {listing(values, 5)}.{tie}",
            tone=Tone.PLAIN if self.ties else Tone.QUIET,
        )


def fillings(rows: Rows) -> Iterator[Filling]:
    """How each feature is filled among some rows. By class, there is one filling for each class."""
    data, fill, by_class = rows.training.data, rows.training.fill, rows.training.fill_name == "class"
    if not fill:
        return
    for column, feature in enumerate(data.domain):
        check_time()
        missing = rows.column(column) < 0
        if not missing.any() or missing.all():
            continue
        known, groups = rows.known(column), rows.labels if by_class else np.zeros_like(rows.labels)
        for label in np.unique(groups[missing]).tolist():
            shares, values = fill(known)[:, label], np.array(feature.values, object)
            counts = known[:, label] if by_class and known[:, label].any() else known.sum(axis=1)
            numbers = dict.fromkeys(data.numbers[rows.indices[missing & (groups == label)]].tolist())
            taken = {feature.spell(values[code]): Fraction(shares.item(code)) for code in shares.nonzero()[0]}
            ties = map(feature.spell, values[(counts == counts.max()) & (shares == 0)])
            yield Filling(feature.name, tuple(numbers), taken, tuple(ties))


def filling_blocks(rows: Rows, limit: int) -> Iterator[Block]:
    """A line for each of a few fillings, those with a tie first."""
    filled = sorted(fillings(rows), key=lambda each: not each.ties)
    shown = filled[: max(limit // 5, 1)]
    yield from (each.text() for each in shown)
    yield from and_more(len(filled) - len(shown), "filled value")


class Option(NamedTuple):
    """A split, with the `outcomes` that some rows have, and the counts on those `branches`."""

    split: Split
    outcomes: tuple[int, ...]
    branches: Branches
    score: Exact
    is_best: bool


def ranked(options: dict[str, Option]) -> list[Option]:
    """The features from the best to the worst."""
    return sorted(options.values(), key=lambda option: (not option.is_best, -float(option.score)))


class NodeWorking:
    """The choice of a `split` for some rows, which a `path` leads to.

    `options` has each feature's best split, by its name, and `cuts` the `most` cuts that score best.
    """

    def __init__(
        self, rows: Rows, criterion: Criterion, split: Split | None = None, path: Tests = (), most: int = 0
    ) -> None:
        self.rows, self.criterion, self.split, self.path = rows, criterion, split, path
        found = candidates(rows)
        best = set(criterion.best(found).tolist())

        def option(number: int, split: Split) -> Option:
            check_time()
            branches = found.branches(number)
            codes = found.codes[found.starts[number] : found.starts[number + 1]]
            outcomes = tuple(codes.tolist()) if split.threshold is None else (0, 1)
            return Option(split, outcomes, branches, criterion.score(branches), number in best)

        tops = criterion.best(found, by=found.columns)
        tops = tops[np.unique(found.columns[tops], return_index=True)[1]]
        options = list(map(option, tops.tolist(), found.splits(tops)))
        self.options = {each.split.feature.name: each for each in options}
        cuts = np.flatnonzero(rows.training.numeric[found.columns])
        self.omitted_cuts = max(len(cuts) - most, 0)
        if self.omitted_cuts:
            cuts = cuts[np.argsort(-criterion.estimates(found)[0][cuts], kind="stable")[:most]]
        self.cuts = list(map(option, found.in_order(cuts).tolist(), found.splits(found.in_order(cuts))))
        if split and split not in [each.split for each in (*options, *self.cuts)]:
            # A threshold that the user forced.
            branches = rows.branch_counts(split)
            score, top = criterion.score(branches), max(each.score for each in options)
            self.cuts.append(Option(split, (0, 1), branches, score, score == top))

    def __repr__(self) -> str:
        return f"<{self.place()}: {self.split}, of {self.facts()['gains']}>"

    def place(self) -> Text:
        """`At the root`, or `Where Outlook=Sunny`."""
        return Text("Where ", all_of(self.path).formula()) if self.path else Text("At the root")

    def facts(self) -> dict[str, Any]:
        """The step for JSON."""
        cuts: dict[str, dict[str, float]] = {}
        for cut in self.cuts:
            cuts.setdefault(cut.split.feature.name, {})[decimal(cut.split.threshold or 0)] = float(cut.score)
        remainder = self.criterion.remainder
        return facts_of(self, "path") | {
            "impurity": float(self.criterion.impurity(self.rows.counts)),
            "remainders": {name: float(remainder(option.branches)) for name, option in self.options.items()},
            "gains": {name: float(option.score) for name, option in self.options.items()},
            "best": [str(option.split) for option in self.options.values() if option.is_best],
            "cuts": cuts,
            "filled": [each.facts() for each in fillings(self.rows)],
        }

    def blocks(self, limit: int) -> Iterator[Block]:
        """A line, and a table of the `limit` best features, with every cut of a number if those are few."""
        criterion, node, target = self.criterion, self.rows.node(None), self.rows.training.data.target
        rows = f"{node.rows_phrase()} ({', '.join(node.class_counts(target))})"
        impurity = f"{criterion.measure} {figure(criterion.impurity(node.counts))}"
        yield Text(Text(self.place(), tone=Tone.STRONG), f": {rows}, {impurity}")
        yield from filling_blocks(self.rows, limit)

        cuts, options = len(self.cuts) + self.omitted_cuts, ranked(self.options)
        best, has_room = options[: max(limit, 1)], len(options) <= limit and cuts <= 2 * limit
        others = [each for each in (*options, *self.cuts) if has_room or each.split == self.split]
        shown = {option.split: option for option in (*best, *others)}
        is_forced = not any(option.is_best and split == self.split for split, option in shown.items())
        order = sorted(shown, key=lambda split: (split.column, split.threshold or 0))
        classes = " : ".join(compress(target.classes, node.counts))
        figures = list(criterion.figures(best[0].branches))
        lines = [self._line(shown[split], is_forced) for split in order]
        yield Table(["test", f"branches ({classes})", *figures, ""], lines, align="ll" + "r" * len(figures))
        yield from and_more(len(self.options) - len(best), "feature", advice="none is better")
        if cuts and not has_room:
            advice = Advice(f"{{}} shows all {cuts:,}", limit=max((cuts + 1) // 2, len(self.options)))
            yield Text(advised("Each number has its best cut here", advice), ".", tone=Tone.QUIET)

    def _line(self, option: Option, is_forced: bool) -> list[Inline]:
        branches = [
            f"{option.split.outcome(outcome)} ({':'.join(map(amount, compress(counts, self.rows.counts)))})"
            for outcome, counts in zip(option.outcomes[:_BRANCHES_SHOWN], option.branches, strict=False)
        ]
        if len(option.outcomes) > len(branches):
            branches.append(f"… {len(option.outcomes) - len(branches):,} more")
        tone, note = Tone.PLAIN, ""
        if option.split == self.split:
            tone, note = Tone.STRONG, "forced" if is_forced else "chosen"
        elif option.is_best:
            note = "best" if is_forced else "ties"
        figures = map(figure, self.criterion.figures(option.branches).values())
        return [Text(cell, tone=tone) for cell in (str(option.split), ", ".join(branches), *figures, note)]


@dataclass(frozen=True)
class LeafWorking:
    """The row numbers that reach a leaf, each with how many rows, or how much of a row, it stands for."""

    path: Tests
    prediction: str
    rows: dict[int, Rational]

    def facts(self) -> dict[str, Any]:
        """The leaf for JSON."""
        return facts_of(self, "path", "prediction") | {"rows": list(self.rows)}

    def line(self, limit: int) -> list[Inline]:
        """The leaf's line in a table."""
        rows = (row if share == 1 else f"{row} (×{amount(share)})" for row, share in self.rows.items())
        return [all_of(self.path).formula(), self.prediction, listing(rows, max(limit, 1)) or "none"]


def leaf_working(tree: Tree, leaf: int, rows: Rows) -> LeafWorking:
    """The rows at a leaf of a tree, by their numbers."""
    shares: dict[int, Rational] = {}
    for index, row in enumerate(tree.training.data.numbers[rows.indices].tolist()):
        shares[row] = shares.get(row, 0) + (1 if rows.weights is None else rows.weights[index])
    return LeafWorking(tree.paths[leaf], tree.says(leaf), shares)
