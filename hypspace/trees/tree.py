"""What a decision tree is, and its other forms: one nested rule, a DNF, and a networkx graph."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from hypspace.data import Domain, NumericFeature, Target
from hypspace.errors import Advice, InputError, LimitError
from hypspace.limits import check_time
from hypspace.logic.minimise.normal_forms import NormalForm, minimal_dnf
from hypspace.logic.rules import FALSE, TRUE, ClassLeaf, Constant, Rule, all_of, any_of
from hypspace.report import decimal, plural
from hypspace.trees.rows import Decision, Rational, Rows, Split, TrainingSet, TreeNode

if TYPE_CHECKING:
    import networkx

# Nodes of one tree, empty branches included.
TREE_NODES = 500_000
# Levels of a tree that is written as one nested rule, so that the rule parses back.
RULE_LEVELS = 70

# The order of an outline: each node is followed by its subtrees, from the first branch to the last.
Outline: TypeAlias = tuple[TreeNode, ...]
Tests: TypeAlias = tuple[Rule, ...]


def build(training: TrainingSet, decide: Callable[[Rows], Decision]) -> Outline:
    """The tree that asks `decide` at each node, from the root down. With no recursion, any depth is safe."""
    nodes: list[TreeNode] = []
    waiting = [training.root()]
    while waiting:
        rows = waiting.pop()
        nodes.append(rows.node(decide(rows)))
        if split := nodes[-1].split:
            waiting += reversed(rows.parts(split))
        check_nodes(len(nodes))
    return tuple(nodes)


def check_nodes(count: int) -> None:
    """Read the clock, and stop a tree that has grown too large."""
    check_time(f"{count:,} nodes")
    if count > TREE_NODES:
        advice = Advice("set {}, or leave a column out with {}", max_depth=..., ignore=...)
        raise LimitError(f"the tree has more than {TREE_NODES:,} nodes", advice)


def leaves_phrase(count: int) -> str:
    """`1 leaf`, `5 leaves`."""
    return plural(count, "leaf", "leaves")


def plain(rows: Rational) -> int | float:
    """An amount of rows as a number that JSON and GraphML can hold."""
    return int(rows) if rows.denominator == 1 else float(rows)


@dataclass(frozen=True, repr=False, eq=False)
class Tree:
    """The rows that a tree was made for, and its nodes: in one list, so that no depth exhausts the stack."""

    training: TrainingSet
    nodes: Outline

    @property
    def target(self) -> Target:
        """The classes that the tree tells apart."""
        return self.training.data.target

    @property
    def root(self) -> str | None:
        """The feature that is tested first, unless the tree is one leaf."""
        split = self.nodes[0].split
        return split.feature.name if split else None

    @property
    def leaves(self) -> int:
        """The number of leaves, empty branches included."""
        return len(self.leaf_numbers)

    @cached_property
    def depth(self) -> int:
        """The most tests on one path."""
        return max(node.depth for node in self.nodes)

    @cached_property
    def splits(self) -> dict[int, Split]:
        """The split of each inner node, by its number."""
        return {number: node.split for number, node in enumerate(self.nodes) if node.split}

    @cached_property
    def leaf_numbers(self) -> list[int]:
        """The numbers of the other nodes."""
        return [number for number, node in enumerate(self.nodes) if not node.split]

    @cached_property
    def children(self) -> list[list[int]]:
        """For each node, the numbers of its children."""
        children: list[list[int]] = [[] for _ in self.nodes]
        latest: dict[int, int] = {}
        for number, node in enumerate(self.nodes):
            latest[node.depth] = number
            if node.depth:
                children[latest[node.depth - 1]].append(number)
        return children

    def last_under(self, number: int) -> int:
        """The last leaf of a node's subtree. The nodes between the two are the rest of it."""
        while self.children[number]:
            number = self.children[number][-1]
        return number

    def leaves_under(self, number: int) -> int:
        """How many leaves a node's subtree has."""
        first = bisect_left(self.leaf_numbers, number)
        return bisect_left(self.leaf_numbers, self.last_under(number)) - first + 1

    def says(self, number: int) -> str:
        """The class of a node."""
        return self.target.classes[self.nodes[number].label]

    def tests_to(self, number: int) -> Tests:
        """The tests that lead from the root to a node."""
        tests, above = [], 0
        while above != number:
            branch = bisect_right(self.children[above], number) - 1
            tests.append(self.splits[above].test(branch))
            above = self.children[above][branch]
        return tuple(tests)

    @cached_property
    def paths(self) -> dict[int, Tests]:
        """For each node, the same tests, where a bound on a number replaces the looser one before it."""
        tests: dict[int, dict[tuple[int, int], Rule]] = {0: {}}
        for number, split in self.splits.items():
            for branch, child in enumerate(self.children[number]):
                tests[child] = {**tests[number], (split.column, branch): split.test(branch)}
        return {number: tuple(own.values()) for number, own in tests.items()}

    def visits(self, numbers: Iterable[int]) -> Iterator[tuple[int, Rows]]:
        """Some of the nodes, in the order of the outline, with the training rows that reach them."""
        waiting, wanted = [self.training.root()], set(numbers)
        for number in range(max(wanted, default=-1) + 1):
            check_time()
            rows = waiting.pop()
            if number in wanted:
                yield number, rows
            if number in self.splits:
                waiting += reversed(rows.parts(self.splits[number]))

    @property
    def described(self) -> tuple[str, ...]:
        """The classes that get a DNF: each of them, unless one of two is positive, which says it all."""
        classes, positive = self.target.classes, self.target.positive
        return classes if positive is None or len(classes) > 2 else (positive,)

    @cached_property
    def marks(self) -> dict[int, int]:
        """For each leaf of those classes, the number of its term."""
        leaves = [leaf for leaf in self.leaf_numbers if self.says(leaf) in self.described]
        return {leaf: mark for mark, leaf in enumerate(leaves, 1)}

    @cached_property
    def terms(self) -> dict[str, dict[int, Tests]]:
        """For each class, its leaves with their tests."""
        found: dict[str, dict[int, Tests]] = {name: {} for name in self.target.classes}
        for leaf in self.leaf_numbers:
            found[self.says(leaf)][leaf] = self.paths[leaf]
        return found

    def to_dnf(self, label: object = True) -> Rule:
        """A term for each leaf of a class, which is the positive one unless it is named."""
        name = self.target.read(label)
        if name not in self.terms:
            raise InputError(f"{name!r} is not one class; name one, and negate its DNF")
        return any_of(map(all_of, self.terms[name].values()))

    def minimal_dnf(self, label: object = True) -> NormalForm:
        """The same function, seen rows or not, with the fewest terms and then the fewest literals."""
        thresholds: dict[str, set[Fraction]] = defaultdict(set)
        for split in self.splits.values():
            if split.threshold is not None:
                thresholds[split.feature.name].add(split.threshold)
        # One number from each stretch between thresholds stands for all of it.
        numeric = {name: NumericFeature(name, [*cuts, max(cuts) + 1]) for name, cuts in thresholds.items()}
        features = (numeric.get(feature.name, feature) for feature in self.training.data.domain)
        return minimal_dnf(self.to_dnf(label), Domain(features))

    def to_rule(self) -> Rule:
        """The tree as one nested rule, with `if` and `case`."""
        if self.depth > RULE_LEVELS:
            raise LimitError(
                f"the tree is {self.depth:,} deep, and one nested rule holds {RULE_LEVELS} levels; "
                "use its DNF or its graph"
            )
        return self._subtree(0)

    def _subtree(self, number: int) -> Rule:
        split, says = self.nodes[number].split, self.says(number)
        if not split:
            is_binary = self.described == (self.target.positive,)
            return Constant(says == self.target.positive) if is_binary else ClassLeaf(says)
        below = list(map(self._subtree, self.children[number]))
        if below.count(TRUE) == 1 and below.count(FALSE) == len(below) - 1:
            return split.test(below.index(TRUE))
        return split.over([below[branch] for branch in split.written_order])

    def to_networkx(self) -> "networkx.DiGraph":
        """The tree as a graph whose nodes are numbered as in the outline, from 0 at the root."""
        import networkx

        return networkx.node_link_graph(self.node_link(), edges="edges")

    graph = property(to_networkx)

    def node_link(self) -> dict[str, Any]:
        """That graph in networkx's node-link form, which needs no networkx (see docs/trees.md)."""
        nodes = []
        for number, node in enumerate(self.nodes):
            name, cut = (node.split.feature.name, node.split.threshold) if node.split else (None, None)
            facts = {"id": number, "label": name or self.says(number), "feature": name}
            facts |= {"threshold": None if cut is None else decimal(cut), "term": self.marks.get(number)}
            sizes = {"rows": plain(node.rows), "errors": plain(node.errors), "depth": node.depth}
            nodes.append(_present(**facts, prediction=self.says(number), **sizes))
        edges: list[dict[str, Any]] = []
        for parent, split in self.splits.items():
            for branch, child in enumerate(self.children[parent]):
                value = split.feature.values[branch] if split.threshold is None else ("<=", ">")[branch]
                edge = {"label": split.outcome(branch), "value": value, "test": str(split.test(branch))}
                edges.append({"source": parent, "target": child, **edge})
        edges.sort(key=lambda edge: edge["target"])
        target = self.target
        settings = _present(target=target.name, positive=target.positive, fill=self.training.fill_name)
        return {"directed": True, "multigraph": False, "graph": settings, "nodes": nodes, "edges": edges}


def _present(**attributes: object) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}
