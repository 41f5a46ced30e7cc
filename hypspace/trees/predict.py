"""A tree on rows that it was not grown on: predicting, testing and pruning."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hypspace.data import MISSING, Codes, Dataset, Domain, Feature, Instance, NumericFeature, Target, Value
from hypspace.data.dataset import opening_blocks, reading_facts
from hypspace.errors import InputError, listing
from hypspace.limits import check_time
from hypspace.logic import Truths, all_of
from hypspace.report import Block, Heading, Inline, Record, Table, Text, Tone, facts_of, plural
from hypspace.report.text import SHOW_MORE, and_more
from hypspace.trees.rows import amount, taken_branches
from hypspace.trees.splits import Indices
from hypspace.trees.tree import Tests, Tree, leaves_phrase

# The codes of a value that is missing, and of one that the tree's feature lacks.
_MISSING, _FOREIGN = -1, -2


@dataclass(frozen=True)
class TreePath(Record):
    """The tests that an instance, or a `share` of it, passes on its way to a `prediction`.

    It ends early, with that node's majority, at a value that the node has no branch for.
    """

    tests: Tests
    prediction: str
    share: Fraction
    no_branch_for: str | None

    def text(self) -> Text:
        """The path in a report."""
        steps: list[Inline] = [test.formula() for test in self.tests]
        if self.no_branch_for:
            steps.append(Text(f"no branch for {self.no_branch_for}", tone=Tone.STRONG))
        share = "" if self.share == 1 else f" ({amount(self.share)} for {self.prediction})"
        return Text(Text.joined(", ", steps or ["the root"]), share)


@dataclass(frozen=True, repr=False)
class Prediction(Record):
    """The class that a tree gives an instance, and its path there. Fractions take several paths."""

    instance: tuple[str, ...]
    prediction: str | None
    paths: tuple[TreePath, ...]

    def text(self) -> Text:
        """The paths in a report."""
        return Text.joined("; ", (path.text() for path in self.paths))

    def __repr__(self) -> str:
        return f"{self.text()}: {self.prediction}"


@dataclass(frozen=True)
class Ends:
    """Where the paths of `count` instances end. The i-th takes `shares[i]` of `rows[i]` to `nodes[i]`.

    It is `stopped[i]` if that node is a test, which has no branch for it.
    """

    router: "Router"
    count: int
    rows: Indices
    nodes: Indices
    shares: NDArray[Any]
    stopped: Truths

    def labels(self) -> Indices:
        """For each instance, the index of the class that most of it ends in."""
        training, labels = self.router.tree.training, self.router.labels[self.nodes]
        if not training.fill:
            return labels
        preference = np.array(training.preference)
        votes = np.zeros((self.count, len(preference)), self.shares.dtype)
        np.add.at(votes, (self.rows, labels), self.shares)
        return preference[votes[:, preference].argmax(axis=1)]

    def classes(self) -> NDArray[Any]:
        """The names of those classes."""
        return np.array(self.router.tree.target.classes, object)[self.labels()]

    def unclassified(self) -> Truths:
        """For each instance, whether it ends at a test that has no branch for it."""
        return np.bincount(self.rows[self.stopped], minlength=self.count) > 0

    def wrong(self, data: Dataset) -> Truths:
        """For each of the examples that the instances are, whether it is unclassified or in another class."""
        target = self.router.tree.target
        indices = {name: index for index, name in enumerate(target.classes)}
        labels = np.array([indices.get(_as_class(target, name), -1) for name in data.target.classes])
        return (self.labels() != labels[data.labels]) | self.unclassified()

    def cut_at(self, node: int) -> "Ends":
        """Where the paths would end if a node were a leaf."""
        below = (node <= self.nodes) & (self.nodes <= self.router.tree.last_under(node))
        return replace(self, nodes=np.where(below, node, self.nodes), stopped=self.stopped & ~below)


class Router:
    """A tree as arrays, which sends all instances down one level in each step."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.labels = np.array([node.label for node in tree.nodes])
        self.columns = np.array([node.split.column if node.split else 0 for node in tree.nodes])
        # A leaf has one branch, which leads to itself.
        children = [own or [number] for number, own in enumerate(tree.children)]
        arities = np.array(list(map(len, children)))
        self.firsts, self.lasts = arities.cumsum() - arities, arities - 1
        self.children = np.array([child for own in children for child in own])
        self._latest: tuple[Domain | None, NDArray[Any]] = None, arities

    def ends(self, domain: Domain, codes: Codes) -> Ends:
        """Where some instances end. One with a missing value may take several paths, by fractions."""
        cells, lows = self._cells(domain, codes), self._lows(domain)
        rows, nodes, shares = np.arange(len(codes)), np.zeros(len(codes), np.intp), np.ones(len(codes), int)
        while True:
            nodes = self._descended(cells, lows, rows, nodes)
            inner = self.lasts[nodes].nonzero()[0] if self.tree.training.fill else rows[:0]
            missing = inner[cells[rows[inner], self.columns[nodes[inner]]] == _MISSING]
            if not len(missing):
                return Ends(self, len(codes), rows, nodes, shares, (self.lasts > 0)[nodes])
            filled = [
                (rows[index], child, shares.item(index) * share)
                for index, node in zip(missing, nodes[missing], strict=True)
                for child, share in zip(self.tree.children[node], self.tree.nodes[node].shares, strict=True)
                if share
            ]
            rows, nodes, shares = (
                np.append(np.delete(old, missing), new)
                for old, new in zip((rows, nodes, shares), zip(*filled, strict=True), strict=True)
            )

    def _descended(self, cells: Codes, lows: Indices, rows: Indices, nodes: Indices) -> Indices:
        """The leaves that some rows reach from some nodes, or the tests that have no branch for them."""
        ends, going, starts = nodes.copy(), np.arange(len(rows)), rows * cells.shape[1]
        has_gaps = cells.min(initial=0) < 0
        for level in range(1, self.tree.depth + 1):
            codes = cells.take(starts + self.columns[nodes])
            below = self.children[self.firsts[nodes] + taken_branches(codes, lows[nodes], self.lasts[nodes])]
            nodes = np.where(codes < 0, nodes, below) if has_gaps else below
            # Setting aside the rows that have arrived takes as long as a step, so it is done now and then.
            if not level % 4:
                ends[going], left = nodes, self.lasts[nodes].nonzero()[0]
                going, starts, nodes = going[left], starts[left], nodes[left]
        ends[going] = nodes
        return ends

    def _lows(self, domain: Domain) -> Indices:
        """For each node, the last of a table's codes that takes the first branch."""
        known, lows = self._latest
        if known is not domain:
            lows = np.zeros(len(self.tree.nodes), np.intp)
            for number, split in self.tree.splits.items():
                if split.threshold is not None:
                    feature: Any = domain[split.feature.name]
                    lows[number] = feature.rank(split.threshold) - 1
            self._latest = domain, lows
        return lows

    def _cells(self, domain: Domain, codes: Codes) -> Codes:
        """Another table in the columns and codes of the tree's own. Numbers keep their codes."""
        own = self.tree.training.data.domain
        if domain is own or (domain.names == own.names and all(map(_codes_agree, own, domain))):
            return np.ascontiguousarray(codes)
        cells = np.zeros((len(codes), len(own)), np.int32)
        for index in {split.column for split in self.tree.splits.values()}:
            cells[:, index] = _column(own.features[index], domain, codes)
        return cells

    def predictions(self, domain: Domain, instances: Sequence[Instance]) -> list[Prediction]:
        """The prediction for each instance, with its paths."""
        tree, ends = self.tree, self.ends(*_encoded(domain, instances))
        written = [tuple(map(_spelled, domain, instance)) for instance in instances]
        paths: list[list[TreePath]] = [[] for _ in instances]
        for row, node, share in sorted(zip(ends.rows, ends.nodes, ends.shares.tolist(), strict=True)):
            name = tree.splits[node].feature.name if node in tree.splits else None
            value = name and f"{name}={written[row][domain.index(name)]}"
            paths[row].append(TreePath(tree.tests_to(node), tree.says(node), Fraction(share), value))
        return list(map(Prediction, written, ends.classes(), map(tuple, paths)))


def _codes_agree(ours: Feature, theirs: Feature) -> bool:
    return isinstance(theirs, NumericFeature) if isinstance(ours, NumericFeature) else ours == theirs


def _column(feature: Feature, domain: Domain, codes: Codes) -> NDArray[Any]:
    theirs, column = domain[feature.name], codes[:, domain.index(feature.name)]
    if not isinstance(feature, NumericFeature):
        words = [*map(theirs.spell, theirs.values), MISSING]
        return np.array([_code(feature, word) for word in words])[column]
    if not isinstance(theirs, NumericFeature):
        raise InputError(f"{feature.name} is not numeric in these rows; load them with like=training_data")
    return column


def _code(feature: Feature, word: str) -> int:
    with suppress(InputError):
        return feature.code(feature.read(word))
    return _MISSING if word == MISSING else _FOREIGN


def _spelled(feature: Feature, value: Value) -> str:
    return MISSING if value is None else feature.spell(value)


def _encoded(domain: Domain, instances: Sequence[Instance]) -> tuple[Domain, Codes]:
    """Instances as a table of their own, whose numbers need not be among the domain's."""
    features = list(domain)
    for index, feature in enumerate(features):
        if isinstance(feature, NumericFeature):
            features[index] = NumericFeature(feature.name, {row[index] for row in instances} - {None} or [0])
    return Domain(features), Domain(features).encode(instances)


def is_table(given: Any) -> bool:
    """Whether something holds many instances, as a dataset, a data frame or a list of rows does."""
    has_rows = isinstance(given, list | tuple) and any(isinstance(row, list | tuple | dict) for row in given)
    return has_rows or isinstance(given, Dataset) or len(getattr(given, "shape", ())) > 1


def rows_to_predict(data: object, unlabelled: bool) -> Dataset:
    """A table's examples; or on request, or if it has none, its unlabelled rows under any label."""
    if not isinstance(data, Dataset):
        raise InputError(
            f"predict takes one instance or a Dataset, not a {type(data).__name__} of rows; "
            "read a data frame with hypspace.load(frame, like=training_data), or use hypspace.estimators"
        )
    if len(data) and not unlabelled:
        return data
    domain, codes = _encoded(data.domain, data.unlabelled)
    # Unless a file gave them their numbers, the unlabelled rows follow the examples.
    numbers = np.array(data.reading.unlabelled[: len(codes)] or np.arange(len(codes)) + len(data) + 1)
    return Dataset(domain, data.target, codes, np.zeros(len(codes), np.int32), numbers)


def _as_class(target: Target, label: str) -> str:
    """A tree for one class against the rest has one name for all of the rest."""
    is_rest = target.positive not in (None, label) and f"not {target.positive}" in target.classes
    return target.negative if is_rest else label


class HeldOut:
    """A tree tried on test rows: the numbers of those that it gets `wrong`, the `unclassified` among them.

    `shown` has the number, label and prediction of up to `limit` rows: the errors, the unlabelled, the rest.
    """

    def __init__(self, router: Router, data: Dataset, limit: int) -> None:
        target, ends = router.tree.target, router.ends(data.domain, data.codes)
        is_wrong = ends.wrong(data)
        self.data, self.wrong = data, data.numbers[is_wrong].tolist()
        self.unclassified = np.unique(data.numbers[ends.unclassified()]).tolist()
        wrong, right = (
            [(each.number, _as_class(target, each.label), each.instance) for each in data.take(kept)[:limit]]
            for kept in (is_wrong, ~is_wrong)
        )
        unlabelled = zip(rows_to_predict(data, True).numbers.tolist(), repeat(None), data.unlabelled)
        rows = sorted([*wrong, *unlabelled, *right][:limit], key=lambda row: row[0])
        self.shown: list[tuple[int, str | None, Prediction]] = []
        predictions = router.predictions(data.domain, [instance for _, _, instance in rows])
        for (number, label, _), each in zip(rows, predictions, strict=True):
            is_stopped = any(path.no_branch_for for path in each.paths)
            self.shown.append((number, label, replace(each, prediction=None) if is_stopped else each))
        self.omitted = len(data) + len(data.unlabelled) - len(rows)

    def blocks(self) -> Iterator[Block]:
        """The errors, and the path of each row that is shown."""
        yield Heading("Test rows")
        yield from opening_blocks(self.data)
        if count := len(self.data):
            share = len(self.wrong) / count
            yield Text(f"The tree is wrong on {len(self.wrong):,} of {plural(count, 'row')} ({share:.4f}).")
        if self.unclassified:
            count, numbers = len(self.unclassified), listing(self.unclassified)
            yield Text(f"That includes {plural(count, 'row')} that it cannot classify: {numbers}.")
        rows: list[list[Inline]] = []
        for number, label, each in self.shown:
            verdict = Text("" if label in (None, each.prediction) else "wrong", tone=Tone.NEGATIVE)
            rows.append([str(number), each.text(), each.prediction or "", label or "", verdict])
        if rows:
            yield Table(["row", "path", "the tree says", "label", ""], rows, align="r")
        yield from and_more(self.omitted, "row", advice="errors come first" if self.wrong else SHOW_MORE)

    def facts(self) -> dict[str, Any]:
        """The same for JSON."""
        outside = list(map(asdict, self.data.reading.outside))
        reading = {"reading": reading_facts(self.data), "outside": outside}
        return {
            "test_errors": len(self.wrong),
            "test": reading | facts_of(self, "wrong", "unclassified"),
            "test_rows": [{"row": row, "label": label, **each.facts()} for row, label, each in self.shown],
        }


@dataclass(frozen=True)
class PruningStep:
    """The tree's validation errors before and after the test at the end of a `path` is tried as a leaf."""

    path: Tests
    feature: str
    says: str
    before: int
    after: int

    @property
    def is_taken(self) -> bool:
        """Whether the leaf stays, as it adds no errors."""
        return self.after <= self.before


class Pruning:
    """Reduced-error pruning (Quinlan, 1987), with its `steps`.

    The `nodes` that are left are the smallest of a tree's prunings with the fewest `errors` on some rows.
    """

    def __init__(self, router: Router, data: Dataset) -> None:
        if not len(data):
            raise InputError("pruning counts errors, but the validation rows have no labels; add them")
        tree, ends = router.tree, router.ends(data.domain, data.codes)
        self.data, self.errors = data, int(ends.wrong(data).sum())
        self._before = f"{leaves_phrase(tree.leaves)}, and {plural(self.errors, 'error')}"
        self.steps: list[PruningStep] = []
        kept = dict(enumerate(tree.nodes))
        # Each test comes after those below it.
        for number in sorted(tree.splits, key=lambda number: (tree.last_under(number), -number)):
            check_time()
            shorter, name = ends.cut_at(number), tree.splits[number].feature.name
            after = int(shorter.wrong(data).sum())
            self.steps.append(PruningStep(tree.tests_to(number), name, tree.says(number), self.errors, after))
            if self.steps[-1].is_taken:
                ends, self.errors, kept[number] = shorter, after, kept[number]._replace(split=None, shares=())
                for below in range(number + 1, tree.last_under(number) + 1):
                    kept.pop(below, None)
        self.nodes = tuple(kept.values())

    def blocks(self, limit: int) -> Iterator[Block]:
        """The steps in a table."""
        yield Heading("Pruning")
        yield from opening_blocks(self.data)
        yield Text(
            f"ID3's tree has {self._before} on these rows. From the leaves up, a test becomes a leaf with "
            "its training majority, unless that adds errors on them."
        )
        rows: list[list[Inline]] = []
        for step in self.steps[:limit]:
            where = all_of(step.path).formula() if step.path else "the root"
            verdict = Text("pruned", tone=Tone.STRONG) if step.is_taken else "kept"
            rows.append([where, step.feature, step.says, f"{step.before:,}", f"{step.after:,}", verdict])
        if rows:
            yield Table(["where", "the test", "as a leaf", "errors before", "after", ""], rows, align="lllrr")
        yield from and_more(len(self.steps) - limit, "step")
        yield Text(f"That leaves {plural(self.errors, 'error')} on these rows.")
