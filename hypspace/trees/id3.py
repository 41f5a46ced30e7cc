"""ID3 (Quinlan, 1986): growing its tree, counting the trees that ties allow, and checking a given one."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hypspace.data import Dataset, Domain, Feature, NumericFeature, Value
from hypspace.errors import Advice, InputError, LimitError
from hypspace.limits import REMEMBERED_BYTES, check_time, timed
from hypspace.logic import Column, accepts, rules
from hypspace.logic.rules import Among, Case, ClassLeaf, Constant, Equals, If, Not, Rule, Threshold, Var
from hypspace.trees.criteria import CRITERIA, Criterion, figure
from hypspace.trees.rows import Rows, Split, TrainingSet, TreeNode, taken_branches, training_for
from hypspace.trees.splits import TALLY_CELLS, Indices, candidates
from hypspace.trees.tree import Outline, Tests, Tree, build, check_nodes

# What remembering one set of rows takes, besides the rows.
_ENTRY_BYTES = 400


@dataclass(frozen=True)
class Id3:
    """ID3, with its criterion, the depth at which it stops, and any splits that are forced at the root."""

    criterion: Criterion = CRITERIA["entropy"]
    max_depth: int | None = None
    forced: tuple[Split, ...] = ()

    def stops(self, commonest: Any, total: Any, depth: int) -> Any:
        """Whether a node is a leaf, by its rows of the commonest class and in all; or each of an array."""
        return (commonest == total) | (depth == self.max_depth)

    def best_splits(self, rows: Rows) -> Sequence[Split]:
        """All the splits that tie for the best score, or none if the node is a leaf."""
        if self.forced and rows.depth == 0:
            return self.forced
        if self.stops(max(rows.counts), sum(rows.counts), rows.depth):
            return ()
        # Zero gain is no reason to stop: XOR has none at the root.
        found = candidates(rows)
        return found.splits(self.criterion.best(found))

    def grow(self, training: TrainingSet) -> Outline:
        """The tree in which every tie goes to the earlier column, and then to the lower threshold."""
        # Missing values are filled node by node, and a level of a huge table would not fit in memory.
        if self.forced or training.fill or training.keys.size * training.classes > TALLY_CELLS:
            return build(training, lambda rows: next(iter(self.best_splits(rows)), None))
        return tuple(_outline(self._levels(training)))

    def _levels(self, training: TrainingSet) -> Iterator[list[TreeNode]]:
        """The same tree, a whole level in each step, since numpy is slow on many small nodes."""
        data, preference = training.data, np.array(training.preference)
        # The rows that are still on their way, and the node of this level that each is at.
        indices, nodes = np.arange(len(data)), np.zeros(len(data), np.intp)
        parents_majority, depth, size = preference[:1], 0, 0
        while width := len(parents_majority):
            check_nodes(size := size + width)
            bins = data.labels[indices] * width + nodes
            counts = np.bincount(bins, minlength=training.classes * width).reshape(-1, width)
            totals = counts.sum(axis=0)
            majority = np.where(totals, preference[counts[preference].argmax(axis=0)], parents_majority)
            is_leaf = self.stops(counts.max(axis=0), totals, depth)
            indices, nodes = indices[~is_leaf[nodes]], nodes[~is_leaf[nodes]]

            splits, (column, low, arity) = self._chosen(Rows(training, indices, None, depth, 0), nodes, width)
            own, labels = counts.T.tolist(), majority.tolist()
            yield [TreeNode(depth, tuple(own[node]), labels[node], splits.get(node)) for node in range(width)]

            indices, nodes = indices[arity[nodes] > 0], nodes[arity[nodes] > 0]
            branches = taken_branches(data.codes[indices, column[nodes]], low[nodes], arity[nodes] - 1)
            nodes = (arity.cumsum() - arity)[nodes] + branches
            parents_majority, depth = majority.repeat(arity), depth + 1

    def _chosen(self, rows: Rows, nodes: Indices, width: int) -> tuple[dict[int, Split], Indices]:
        """The split at each node that has one, and the column, first branch's last code and arity of all."""
        tests = np.zeros((3, width), np.intp)
        if not len(nodes) or not (found := candidates(rows, nodes)):
            return {}, tests
        best = self.criterion.best(found)
        inner, firsts = np.unique(found.nodes[best], return_index=True)
        chosen = best[firsts]
        splits, columns = found.splits(chosen), found.columns[chosen]
        lows = np.where(rows.training.numeric[columns], found.codes[found.starts[chosen]], 0)
        tests[:, inner] = columns, lows, [split.arity for split in splits]
        return dict(zip(inner.tolist(), splits, strict=True)), tests


def _outline(levels: Iterable[list[TreeNode]]) -> Iterator[TreeNode]:
    """The nodes of some levels, with each followed by its subtrees."""
    unread, waiting = list(map(iter, levels)), [0]
    while waiting:
        yield (node := next(unread[waiting.pop()]))
        if node.split:
            waiting += [node.depth + 1] * node.split.arity


class Ties:
    """All the valid trees of a table. The first is the one that ID3 grows.

    A node's count is the sum, over the splits that tie there, of the product of its branches' counts. Nodes
    with the same rows share one count, so trees are counted, and picked by number, without being listed.
    """

    def __init__(self, training: TrainingSet, greedy: Id3) -> None:
        self._training, self._greedy = training, greedy
        self._choices: dict[Hashable, list[tuple[Split, list[Hashable]]]] = {}
        self._counts: dict[Hashable, int] = {}
        self.count = self._count(training.root())

    def _key(self, rows: Rows) -> Hashable:
        weights = None if rows.weights is None else tuple(rows.weights)
        return rows.indices.tobytes(), weights, None if self._greedy.max_depth is None else rows.depth

    def _count(self, root: Rows) -> int:
        """Visit each node twice: to find its choices, and once those are counted, to add them up."""
        waiting, memory = [(self._key(root), root)], 0
        while waiting:
            key, rows = waiting[-1]
            if key in self._choices:
                waiting.pop()
                self._counts[key] = sum(self._ways(parts) for _, parts in self._choices[key]) or 1
                continue
            self._choices[key] = []
            for split in self._greedy.best_splits(rows):
                check_time(f"{len(self._counts):,} sets of rows")
                parts = [(self._key(part), part) for part in rows.parts(split)]
                self._choices[key].append((split, [each for each, _ in parts]))
                waiting += [(each, part) for each, part in parts if each not in self._counts]
                memory += _ENTRY_BYTES * len(parts) + 2 * rows.indices.nbytes
                if memory > REMEMBERED_BYTES:
                    advice = Advice("set {}", max_depth=...)
                    raise LimitError("counting the tied trees needs too much memory", advice)
        return self._counts[self._key(root)]

    def _ways(self, parts: list[Hashable]) -> int:
        return math.prod(self._counts[part] for part in parts)

    def tree(self, number: int) -> Tree:
        """The tree with a number, from 0. Ties further down the outline change faster."""
        # The numbers of the subtrees that are still to be built, with the next one last.
        numbers = [number]

        def decide(rows: Rows) -> Split | None:
            number = numbers.pop()
            for split, parts in self._choices[self._key(rows)]:
                if number < self._ways(parts):
                    # The number's digits, in a base that changes from branch to branch.
                    for part in reversed(parts):
                        number, digit = divmod(number, self._counts[part])
                        numbers.append(digit)
                    return split
                number -= self._ways(parts)
            return None

        return Tree(self._training, build(self._training, decide))


@timed("checking the tree")
def node_faults(rule: Rule, data: Dataset, method: Id3) -> list[str]:
    """For each node of a tree, why ID3 cannot make it, or "" if it can for some way of breaking ties.

    The nodes below a faulty one are left out.

    >>> from hypspace import load, parse_rule
    >>> node_faults(parse_rule("if x1 then x4 else false"), load("four-features"), Id3())
    ['at the root, x1 has the gain 0.0617, but x2 has 0.4696']
    """
    root, faults = training_for(data, None).root(), []
    waiting: list[tuple[Rule, Rows, Rows, Tests]] = [(rule, root, root, ())]
    while waiting:
        check_time()
        subtree, rows, parent, path = waiting.pop()
        if isinstance(subtree, Constant | ClassLeaf):
            fault = _leaf_fault(subtree, rows, parent, method)
        else:
            split, branches = first_test(subtree, data.domain)
            fault = _split_fault(split, rows, method)
            for branch, part in reversed(list(enumerate([] if fault else rows.parts(split)))):
                waiting.append((branches[branch], part, rows, (*path, split.test(branch))))
        place = f"where {rules.all_of(path)}" if fault and path else "at the root"
        faults.append(f"{place}, {fault}" if fault else "")
    return faults


def _leaf_fault(leaf: Constant | ClassLeaf, rows: Rows, parent: Rows, method: Id3) -> str:
    if splits := method.best_splits(rows):
        return f"the rows still differ in class, so ID3 goes on and tests {splits[0]}"
    target = rows.training.data.target
    counts = (rows if len(rows.indices) else parent).counts
    majorities = [name for name, count in zip(target.classes, counts, strict=True) if count == max(counts)]
    said = target.read(leaf.value if isinstance(leaf, Constant) else leaf.name)
    whose = "the majority" if len(rows.indices) else "no row arrives, and the parent's majority"
    return "" if said in majorities else f"{whose} is {' or '.join(majorities)}, but the leaf says {said}"


def _split_fault(split: Split, rows: Rows, method: Id3) -> str:
    if rows.is_pure:
        return f"{'all rows have one class' if len(rows.indices) else 'no row arrives'}, so ID3 makes a leaf"
    if method.stops(max(rows.counts), sum(rows.counts), rows.depth):
        return "the depth limit is reached, so ID3 makes a leaf"
    own = rows.branch_counts(split)
    if len(own) < 2:
        return f"{split} does not part the rows, so it is no candidate"
    best = method.best_splits(rows)[0]
    score, top = method.criterion.score(own), method.criterion.score(rows.branch_counts(best))
    name = method.criterion.score_name
    return "" if score == top else f"{split} has the {name} {figure(score)}, but {best} has {figure(top)}"


def first_test(rule: Rule, domain: Domain) -> tuple[Split, list[Rule]]:
    """The split at the root of a rule, and the rule on each branch. A bare test is a split into leaves."""
    test = rule.test if isinstance(rule, If) else rule
    while isinstance(test, Not):
        test = test.operand
    match test:
        case Threshold(((weight, Column(name)),), bound, comparison) if weight == 1:
            # `x < 3` is `x <= t` for a t between 3 and the value before it.
            if comparison in ("<", ">="):
                values: Any = domain[name].values
                bound = (max((value for value in values if value < bound), default=bound - 1) + bound) / 2
            sides = [_taken(rule, NumericFeature(name, [value]), value) for value in (bound, test.bound + 1)]
            return Split(domain[name], domain.index(name), bound), sides
        case Var(name) | Equals(name) | Among(name) | Case(name) if not isinstance(
            domain[name], NumericFeature
        ):
            feature = domain[name]
            branches = [_branch(rule, feature, value) for value in feature.values]
            return Split(feature, domain.index(name)), branches
    raise InputError(
        f"{test} is not one test of a tree; write each node as if x then … else …, "
        "as if x <= 2.5 then … else …, or as case Feature {value: …, value: …}"
    )


def decisions(rule: Rule, domain: Domain) -> Iterator[Split | None]:
    """The split at each node of a tree, or None at a leaf, in the order of an outline."""
    check_time()
    split, branches = (None, []) if isinstance(rule, Constant | ClassLeaf) else first_test(rule, domain)
    yield split
    for branch in branches:
        yield from decisions(branch, domain)


def _taken(rule: Rule, feature: Feature, value: Value) -> Rule:
    """What is left of a rule once its first test has seen a value."""
    if isinstance(rule, Case):
        return dict(rule.branches)[value]
    holds = accepts(rule.test if isinstance(rule, If) else rule, Domain([feature]), (value,))
    return (rule.then if holds else rule.otherwise) if isinstance(rule, If) else Constant(holds)


def _branch(rule: Rule, feature: Feature, value: Value) -> Rule:
    """The same, where `if F=a then … else if F=b then … else …` is one split with many branches."""
    rest = _taken(rule, feature, value)
    if isinstance(rule, If) and len(feature.values) > 2:
        test = rest.test if isinstance(rest, If) else rest
        if isinstance(test, Equals | Among | Not) and test.features == (feature.name,):
            return _branch(rest, feature, value)
    return rest
