"""ID3: a tree that tests a feature with most gain at every node."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from statistics import mean, multimode
from typing import Any, ClassVar

from hypspace.teaching.verify.guard import Crash
from hypspace.teaching.verify.tables import PLAY_TENNIS, TrialTable, as_text
from hypspace.teaching.verify.task import CONVENTION, FittedModel, Objection, Reading, Task, UnreadableResult
from hypspace.teaching.verify.tasks.entropy import TOLERANCE
from hypspace.textbook.id3 import entropy, gain, split, steps

# A table's examples. The textbook's functions take them too, with indices for the features.
Rows = Sequence[tuple[Any, Any]]
SINGLE_LEAF = "When the tree is a single leaf"
# The feature of a node that tests the label's own column.
LABEL = -1
ZERO_GAIN = Objection(
    CONVENTION, "It stops where no feature has any gain, as some courses teach. So it cannot learn XOR."
)


@dataclass(frozen=True)
class DecisionNode:
    """A test of the feature with some index. A leaf is True, False, or None if it is no label."""

    feature: Any
    branches: Mapping[Any, Any]


@dataclass(frozen=True)
class TreeLayout:
    """A nested dict, or nodes: with fields for a test, its branches, a leaf's label and a branch's value."""

    is_relative: bool = False
    test: str = ""
    branches: str = ""
    label: str = ""
    value: str = ""

    def __str__(self) -> str:
        nodes = f"a node tests its {self.test}, branches by its {self.branches}, or says its {self.label}"
        relative = "a feature's index counts only the columns that are left"
        return "; ".join(filter(None, [self.test and nodes, relative if self.is_relative else ""]))

    def parts(self, tree: Any) -> tuple[Any, dict[Any, Any] | None]:
        """A node's test and its branches, or a leaf's label and None."""
        if not self.test:
            if isinstance(tree, dict):
                # A node may have a default label beside its test.
                tests = [item for item in tree.items() if isinstance(item[1], dict)]
                return tests[0] if len(tests) == 1 else (tree, None)
            is_node = isinstance(tree, list) and len(tree) in (2, 3) and isinstance(tree[1], dict)
            return (tree[0], tree[1]) if is_node else (tree, None)
        if not isinstance(tree, dict):
            return tree, None
        children = tree.get(self.branches)
        if not isinstance(children, list | dict) or not children:
            return self.parts(tree.get(self.label))
        try:
            pairs = ((child[self.value], child) for child in children) if self.value else children
            return tree.get(self.test), dict(pairs)
        except (LookupError, TypeError, ValueError):
            raise UnreadableResult from None


def _node_layouts(root: Any) -> Iterator[TreeLayout]:
    """The ways in which the fields of a tree's nodes may be meant."""

    def fields(item: Any) -> Iterator[tuple[Any, Any]]:
        if isinstance(item, dict):
            yield from item.items()
        for each in item.values() if isinstance(item, dict) else item if isinstance(item, list) else ():
            yield from fields(each)

    if isinstance(root, dict):
        tests = [name for name, each in root.items() if type(each) in (str, int)]
        branches = [name for name, each in root.items() if isinstance(each, list | dict) and each]
        names = list(dict.fromkeys(name for name, _ in fields(root) if isinstance(name, str)))
        for test, branch, value, label in product(tests, branches, ["", *names], names):
            yield from (TreeLayout(each, test, branch, label, value) for each in (False, True))


def read_tree(tree: Any, table: TrialTable, layout: TreeLayout, used: tuple[int, ...] = ()) -> Any:
    """A `DecisionNode`, or a leaf."""
    tree, branches = layout.parts(tree)
    if branches is not None:
        # A node for each branch may stand between a test and its subtrees.
        if used and len(branches) == 1 and layout.value and tree in table.values[used[-1]]:
            return read_tree(next(iter(branches.values())), table, layout, used)
        feature = _feature(tree, table, used if layout.is_relative else ())
        # Only a header that was taken for a row has such a branch.
        if feature != LABEL and table.names[feature] in branches:
            raise UnreadableResult
        values = {str(each): each for each in (table.labels if feature == LABEL else table.values[feature])}
        known = {values[as_text(key)]: branches[key] for key in branches if as_text(key) in values}
        below = {value: read_tree(each, table, layout, (*used, feature)) for value, each in known.items()}
        return DecisionNode(feature, below)
    leaf = tree[0] if isinstance(tree, list) and len(tree) == 1 else tree
    label = table.read_label(leaf)
    if label is None and not used and not (leaf is None or str(leaf) in map(str, sum(table.values, ()))):
        raise UnreadableResult
    return label


def _feature(key: Any, table: TrialTable, removed: tuple[int, ...]) -> int:
    if key in table.names:
        return table.names.index(key)
    left = [*(index for index in range(table.width) if index not in removed), LABEL]
    # Code may look its names up in a list of the textbook's own.
    book = [index for index, name in enumerate(PLAY_TENNIS.names) if name[:4].lower() == str(key)[:4].lower()]
    numbers = map(int, re.findall(r"\A\D*?(-?[0-9]{1,3})\]?\Z", str(key)))
    indices = [*book, *numbers, *([LABEL] if key == table.label_name else [])]
    if not indices or not LABEL <= indices[0] < len(left):
        raise UnreadableResult(f"The tree tests {key!r}, which is no feature of the table.")
    return left[indices[0]]


def gains(rows: Rows) -> dict[Any, float]:
    """The gain of each feature that has more than one value in some rows."""
    indices: Any = range(len(rows[0][0]))
    return {index: gain(rows, index) for index in indices if len(split(rows, index)) > 1}


def majority(rows: Rows) -> set[bool]:
    """The most common label, or both if they tie."""
    return set(multimode(positive for _, positive in rows))


def highest(scores: Mapping[int, float], tolerance: float = 1e-9) -> list[int]:
    """The features with the highest score."""
    return [index for index in scores if scores[index] >= max(scores.values()) - tolerance]


def best_features(rows: Rows) -> list[Any]:
    """The features that ID3 may test on some rows. Code that rounds may take a close second."""
    return highest(gains(rows), TOLERANCE)


def has_gain(rows: Rows) -> bool:
    """Whether some feature has any gain."""
    return max(gains(rows).values(), default=0) > TOLERANCE


def is_best_label(label: Any, instance: tuple[Any, ...], rows: Rows) -> bool:
    """Whether a label is the most common one among the rows with some instance."""
    return label in majority([row for row in rows if row[0] == instance])


def objections(tree: Any, rows: Rows, table: TrialTable, path: str = "") -> Iterator[Objection]:
    """Each way in which a subtree differs from what ID3 grows on its rows, whatever the ties."""
    at = f"under {path}" if path else "at the root"
    if not isinstance(tree, DecisionNode):
        # A leaf may stand for a subtree whose leaves would all be the same.
        if all(is_best_label(tree, x, rows) for x, _ in rows):
            return
        if tree not in majority(rows):
            label = table.label(majority(rows).pop())
            yield Objection("wrong-leaf", f"The leaf {at} is not its rows' most common label, {label!r}.")
        elif has_gain(rows):
            yield Objection("stops-early", f"There is a leaf {at}, although a feature has some gain there.")
        else:
            yield ZERO_GAIN
        return
    if tree.feature == LABEL:
        yield Objection("tests-label", f"The tree tests the label's own column {at}.")
        return
    name, parts = table.names[tree.feature], split(rows, tree.feature)
    if len(parts) > 1 and tree.feature not in (best := best_features(rows)):
        better = table.names[best[0]]
        yield Objection("wrong-split", f"The tree tests {name} {at}, where {better} has more gain.")
    for value, part in parts.items():
        if value in tree.branches:
            below = f"{path}, {name}={value}" if path else f"{name}={value}"
            yield from objections(tree.branches[value], part, table, below)
        else:
            yield Objection("missing-branch", f"The test of {name} {at} has no branch for the value {value}.")


_PREDICTIONS = "only its predictions are judged"
_ONLY_PREDICTIONS = Objection(
    CONVENTION,
    "Its tree could not be read, so only its predictions for the table's rows were judged, not its tests.",
)
# The labels that a mistaken ID3 may put at a leaf, given its rows and those of its parent.
Leaves = Callable[[Rows, Rows, TrialTable], Any]


def _mistaken(
    leaves: Leaves = lambda rows, *_: majority(rows), tests: Callable[[Rows], list[int]] = best_features
) -> Callable[[TrialTable], Callable[[Any], bool]]:
    """A test of whether a mistaken ID3 could grow a tree. With ties, it could grow several."""

    def could_grow(t: TrialTable, rows: Rows, parent: Rows, tree: Any) -> bool:
        if not isinstance(tree, DecisionNode):
            is_pure = len({positive for _, positive in rows}) == 1
            return tree == rows[0][1] if is_pure else not has_gain(rows) and tree in leaves(rows, parent, t)
        if tree.feature == LABEL:
            return LABEL in tests(rows)
        parts = split(rows, tree.feature)
        below = (could_grow(t, part, rows, tree.branches.get(value)) for value, part in parts.items())
        return (len(parts) == 1 or tree.feature in tests(rows)) and all(below)

    return lambda table: partial(could_grow, table, table.examples, table.examples)


def _unweighted(rows: Rows) -> list[int]:
    return highest({index: -mean(map(entropy, split(rows, index).values())) for index in gains(rows)})


def _by_ratio(rows: Rows) -> list[int]:
    return highest({i: gain / entropy([({}, x[i]) for x, _ in rows]) for i, gain in gains(rows).items()})


def _predictable(predicted: Mapping[Any, Any], rows: Rows) -> bool:
    """Whether ID3, which may stop at zero gain, can give some predictions for its own rows."""
    if all(is_best_label(predicted[x], x, rows) for x, _ in rows):
        return True
    labels = {predicted[x] for x, _ in rows}
    if len(labels) == 1 and labels <= majority(rows) and not has_gain(rows):
        return True
    splits = (split(rows, index).values() for index in best_features(rows))
    return any(all(_predictable(predicted, part) for part in parts) for parts in splits)


class _Misread(dict[Any, Any]):
    """Wrong predictions from a right tree."""


def _tree_in(result: Any) -> Any:
    """The tree in a result. An object may be its own root."""
    if not isinstance(result, FittedModel):
        return result
    return result.parts["result"] if list(result.parts) == ["result"] else dict(result.parts)


def _has_a_label(tree: Any) -> bool:
    """Whether some leaf is a label."""
    if not isinstance(tree, DecisionNode):
        return tree is not None
    return any(map(_has_a_label, tree.branches.values()))


class Id3Task(Task):
    name = "id3"
    textbook_table = PLAY_TENNIS
    returns = "a tree as a nested dict, such as {'Wind': {'Weak': 'Yes', 'Strong': 'No'}}"
    starter = ("rows", "names")
    layouts = (TreeLayout(), TreeLayout(is_relative=True))
    # Some ID3s want the examples twice: those of the node, and all of them.
    extras = (*Task.extras, "all rows")
    order_matters = False
    mistakes: ClassVar = {
        "it takes the last label in the alphabet for the majority": _mistaken(
            lambda rows, parent, table: [table.labels[0] == max(table.labels)]
        ),
        "it takes the first label in the alphabet for the majority": _mistaken(
            lambda rows, parent, table: [table.labels[0] == min(table.labels)]
        ),
        "it takes the first row's label for the majority": _mistaken(lambda rows, *_: [rows[0][1]]),
        "it takes the majority of the parent's rows, not of the leaf's own": _mistaken(
            lambda rows, parent, table: majority(parent)
        ),
        "it takes the feature with the lowest gain": _mistaken(
            tests=lambda rows: highest({i: -g for i, g in gains(rows).items()})
        ),
        "it takes the features in the order of their columns": _mistaken(
            tests=lambda rows: [*gains(rows)][:1]
        ),
        "it does not weight the branches by their sizes": _mistaken(tests=_unweighted),
        "it uses the gain ratio, as C4.5 does": _mistaken(tests=_by_ratio),
        "where no feature has gain, its best index stays at -1, which is the label's column": _mistaken(
            tests=lambda rows: best_features(rows) if has_gain(rows) else [LABEL]
        ),
    }

    def same(self, answer: Any, other: Callable[[Any], bool]) -> bool:
        return not isinstance(answer, dict) and other(answer)

    def readings(self, result: Any, table: TrialTable) -> Iterator[Reading]:
        """Those that find a whole tree. Only if there is none do an object's predictions stand for it."""
        found = False
        for part in dict.fromkeys(each.part for each in super().readings(result, table)):
            root = _tree_in(Reading(part).part_of(result))
            for layout in (*self.layouts, *_node_layouts(root)):
                with suppress(UnreadableResult):
                    tree = read_tree(root, table, layout)
                    if isinstance(tree, DecisionNode) and _has_a_label(tree):
                        found = True
                        yield Reading(part, layout)
        if not found:
            has_predictions = isinstance(result, FittedModel) and result.predictions is not None
            yield Reading(layout=_PREDICTIONS if has_predictions else TreeLayout())

    def shows_the_call(self, answer: Any, table: TrialTable) -> bool:
        """The tree shows that `fit` was called rightly, and both labels that `predict` was."""
        return isinstance(answer, _Misread) and set(answer.values()) == {True, False}

    def excuse(self, result: Any, table: TrialTable) -> str | None:
        """Code that stops at zero gain has a single leaf more often, and its `predict` may need a test."""
        if isinstance(result, FittedModel):
            is_at_a_loss = None in map(table.read_label, result.predictions or ())
        else:
            is_at_a_loss = isinstance(result, Crash) and result.is_in_predict
        is_leaf = len(table.classes) == 1 or (is_at_a_loss and not has_gain(table.examples))
        return SINGLE_LEAF if is_leaf else None

    def read(self, result: Any, table: TrialTable, layout: Any) -> Any:
        """A tree; or if an object hides or misreads its tree, the prediction for each instance."""
        if not isinstance(result, FittedModel) or result.predictions is None:
            tree = read_tree(_tree_in(result), table, layout or TreeLayout())
            # A wrong call often ends at once, in a leaf. That must not look like an answer.
            is_textbook = (table.names, table.size) == (PLAY_TENNIS.names, PLAY_TENNIS.size)
            if is_textbook and not isinstance(tree, DecisionNode):
                raise UnreadableResult("The tree has no test.")
            return tree
        if len(result.predictions) != len(table.examples):
            raise UnreadableResult("It does not give one prediction for each row.")
        labels = map(table.read_label, result.predictions)
        predicted = {x: label for (x, _), label in zip(table.examples, labels, strict=True)}
        if layout == _PREDICTIONS:
            return predicted
        tree = read_tree(_tree_in(result), table, layout)
        found = self.judge(tree, table)
        # A right tree may still be walked wrongly.
        is_right = found is None or found.kind == CONVENTION
        return _Misread(predicted) if is_right and not _predictable(predicted, table.examples) else tree

    def judge(self, answer: Any, table: TrialTable) -> Objection | None:
        if isinstance(answer, dict):
            if not _predictable(answer, table.examples):
                return Objection("wrong-prediction", "No tree that ID3 can grow gives these predictions.")
            return _ONLY_PREDICTIONS if table.size == PLAY_TENNIS.size else None
        found = list(objections(answer, table.examples, table))
        return min(found, key=lambda objection: objection.kind == CONVENTION, default=None)

    def expected(self, table: TrialTable) -> Any:
        return table.tree()

    def steps(self, table: TrialTable) -> list[list[str]]:
        rows = [["at", "gains", "result"]]
        tree = table.tree()
        for path, gain_of in steps(tree, table.named_examples):
            node = tree
            for feature, value in path.items():
                node = node[feature][value]
            [(best, branches)] = node.items()
            leaves = [f"{best}={v}: {leaf}" for v, leaf in branches.items() if not isinstance(leaf, dict)]
            where = ", ".join(f"{feature}={value}" for feature, value in path.items()) or "the root"
            scores = ", ".join(f"{feature} {abs(gain):.3f}" for feature, gain in gain_of.items())
            rows.append([where, scores, "; ".join([f"test {best}", *leaves])])
        return rows if rows[1:] else [*rows, ["the root", "", f"all rows are {tree}, so it is a leaf"]]


TASK = Id3Task()
