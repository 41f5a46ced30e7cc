"""ID3: grow a tree from the root down, each time with the split that scores best (Quinlan, 1986)."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hypspace.errors import Advice, LimitError, whole_number
from hypspace.limits import REMEMBERED_BYTES, check_time
from hypspace.trees.criteria import Criterion, criterion_named
from hypspace.trees.rows import Rows, Split, TrainingSet, TreeNode, taken_branches
from hypspace.trees.splits import TALLY_CELLS, Indices, candidates
from hypspace.trees.tree import Outline, Tree, build, check_nodes

# What remembering one set of rows takes, besides the rows.
_ENTRY_BYTES = 400


@dataclass(frozen=True)
class Id3:
    """ID3, with its criterion, the depth at which it stops, and any splits that are forced at the root."""

    criterion: Criterion
    max_depth: int | None = None
    forced: tuple[Split, ...] = ()

    def best_splits(self, rows: Rows) -> Sequence[Split]:
        """All the splits that tie for the best score, or none if the node is a leaf."""
        if self.forced and rows.depth == 0:
            return self.forced
        if rows.is_pure or rows.depth == self.max_depth:
            return ()
        # Zero gain is no reason to stop: XOR has none at the root.
        found = candidates(rows)
        return found.splits(self.criterion.best(found))

    def grow(self, training: TrainingSet) -> Outline:
        """The tree in which every tie goes to the earlier column, and then to the lower threshold."""
        # Missing values are filled node by node, and a level of a huge table would not fit in memory.
        if self.forced or training.fill or training.keys.size * training.classes > TALLY_CELLS:
            return build(training, lambda rows: next(iter(self.best_splits(rows)), None))
        return tuple(_outline(list(self._levels(training))))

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
            rows = counts.sum(axis=0)
            majority = np.where(rows, preference[counts[preference].argmax(axis=0)], parents_majority)
            going = ((counts.max(axis=0) < rows) & (depth != self.max_depth))[nodes]
            indices, nodes = indices[going], nodes[going]

            splits, (column, low, arity) = self._chosen(Rows(training, indices, None, depth, 0), nodes, width)
            facts = enumerate(zip(zip(*counts.tolist(), strict=True), majority.tolist(), strict=True))
            yield [TreeNode(depth, own, label, splits.get(node)) for node, (own, label) in facts]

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


def greedy_rule(criterion: str = "entropy", max_depth: int | None = None) -> Id3:
    """ID3 with a user's options."""
    if max_depth is not None:
        whole_number("the depth limit", max_depth)
    return Id3(criterion_named(criterion), max_depth)


def _outline(levels: list[list[TreeNode]]) -> Iterator[TreeNode]:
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
        self._root = self._key(training.root())
        self._count_all()
        self.count = self._counts[self._root]

    def _key(self, rows: Rows) -> Hashable:
        weights = None if rows.weights is None else tuple(rows.weights)
        return rows.indices.tobytes(), weights, None if self._greedy.max_depth is None else rows.depth

    def _count_all(self) -> None:
        """Visit each node twice: to find its choices, and once those are counted, to add them up."""
        waiting, memory = [(self._root, self._training.root())], 0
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
                    raise LimitError(
                        "counting the tied trees needs too much memory", Advice("set {}", max_depth=...)
                    )

    def _ways(self, parts: list[Hashable]) -> int:
        return math.prod(self._counts[part] for part in parts)

    def tree(self, number: int) -> Tree:
        """The tree with a number, from 0. Ties further down the outline change faster."""
        splits = self._splits(number)
        return Tree(self._training, build(self._training, lambda _: next(splits)))

    def _splits(self, number: int) -> Iterator[Split | None]:
        waiting = [(self._root, number)]
        while waiting:
            key, number = waiting.pop()
            for split, parts in self._choices[key]:
                if number < self._ways(parts):
                    yield split
                    # The number's digits, in a base that changes from branch to branch.
                    for part in reversed(parts):
                        number, digit = divmod(number, self._counts[part])
                        waiting.append((part, digit))
                    break
                number -= self._ways(parts)
            else:
                yield None
