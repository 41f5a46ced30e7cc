"""Decision trees of limited depth. A tree of depth d is a test with a tree of depth d - 1 on each branch."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, ClassVar, TypeAlias

import numpy as np

from hypspace.data import Dataset, Domain, NumericFeature, Target
from hypspace.errors import LimitError
from hypspace.limits import Part, check_time
from hypspace.logic import Constant, Rule
from hypspace.solvers.integers import as_mask
from hypspace.trees import grow_tree
from hypspace.trees.rows import Split
from hypspace.versions import ClosedForm, KSpace, TruthTables
from hypspace.versions.closest import CLOSEST_WORK, ClosestRule, closest_of_all
from hypspace.versions.engines.listed import check_buildable

# The number of tests, the index of the root among all splits, and the subtrees. A leaf has its verdict
# in the middle, as -2 for true or -1 for false. So tuples sort as hypotheses do.
Derivation: TypeAlias = tuple[int, int, tuple["Derivation", ...]]
_TRUE, _FALSE = (0, -2, ()), (0, -1, ())
_STUMPS_SIZE = ClosedForm("2*n + 2", "It is a feature, a negated feature or a constant.")
_STUMPS_DIMENSION = ClosedForm(
    "floor(log(n + 1, 2)) + 1", "Each of the 2^(d - 1) - 1 ways to split d instances needs a feature."
)
_DEPTH_2_SIZE = ClosedForm(
    "2 + 2*n + 5*n*(n - 1) + 4*n*(n - 1)*(n - 2)",
    "Count the functions that depend on 0, 1, 2 and 3 features.",
)


class ShallowTrees(KSpace):
    """A categorical feature has a branch for each value, and a numeric one is cut in two, anywhere.

    Hypotheses come by their number of tests, and then by their root, in column order.

    >>> ShallowTrees(2).over(4).size
    166
    """

    pattern = "depth-K-trees"
    nouns = ("tree of depth K or less", "trees of depth K or less")
    meaning = "has at most K tests on each path"
    size_in_n = ClosedForm(
        None,
        "Each function of K features is such a tree. A full tree is a feature for each inner node, and a "
        "label for each leaf.",
        between=("2**(2**Min(n, K))", "n**(2**K - 1)*2**(2**K)"),
    )
    vc_in_n = ClosedForm(
        None,
        "The instances of K features are shattered, and d instances take 2^d trees.",
        between=("2**Min(n, K)", "(2**K - 1)*log(n, 2) + 2**K"),
    )
    small: ClassVar = {1: (_STUMPS_SIZE, _STUMPS_DIMENSION), 2: (_DEPTH_2_SIZE, vc_in_n)}

    def witness(self, data: Dataset) -> Rule | None:
        """ID3's tree if that fits, and else the one with the fewest errors."""
        if len(set(data.positive)) < 2:
            return Constant(bool(data.positive.all()))
        tree: Any = grow_tree(two_classes(data), max_depth=self.k)
        if tree.errors:
            tree = grow_tree(two_classes(data), optimal=True, max_depth=self.k)
        if tree.errors and not tree.bound:
            raise LimitError(tree.stopped)
        return None if tree.errors else tree.to_rule()

    def search_closest(self, data: Dataset) -> ClosestRule:
        if exact := closest_of_all(self, data):
            return exact
        grow = partial(grow_tree, two_classes(data), max_depth=self.k)
        best: Any = Part("finding the best tree", partial(grow, optimal=True), share=0.6).within(CLOSEST_WORK)
        if best is None:
            return ClosestRule.of(grow().to_rule(), data)
        return ClosestRule.of(best.to_rule(), data, best.proven)

    def listing(self, domain: Domain) -> TruthTables:
        check_buildable(self.name, sum(len(feature.values) for feature in domain), domain)
        splits, branches = _splits(domain)
        trees: dict[int, Derivation] = {(1 << domain.size) - 1: _TRUE, 0: _FALSE}
        for _ in range(self.k):
            trees, shallower = self._deeper(trees, branches, domain), trees
            if trees == shallower:
                break

        def to_rule(derivation: Derivation) -> Rule:
            _, root, subtrees = derivation
            return splits[root].over([*map(to_rule, subtrees)]) if subtrees else Constant(derivation == _TRUE)

        return TruthTables.of_masks(domain, trees, to_rule)

    def _deeper(
        self, trees: dict[int, Derivation], splits: Sequence[list[int]], domain: Domain
    ) -> dict[int, Derivation]:
        """The simplest tree for each function, in order, with one more level allowed."""
        deeper, trials = dict(trees), 0
        for root, branches in enumerate(splits):
            choices = [_distinct_on(branch, trees) for branch in branches]
            functions = math.prod(map(len, choices))
            trials += functions + len(trees) * len(choices)
            check_buildable(self.name, max(functions, len(deeper)), domain, trials)
            for parts, subtrees in zip(product(*choices), product(*map(dict.values, choices)), strict=True):
                table, derivation = sum(parts), (1 + sum(tree[0] for tree in subtrees), root, subtrees)
                if table not in deeper or derivation < deeper[table]:
                    deeper[table] = derivation
        return dict(sorted(deeper.items(), key=lambda item: item[1]))


def two_classes(data: Dataset) -> Dataset:
    """The examples with the positive class against the rest, since a tree would tell all classes apart."""
    return Dataset(data.domain, Target(), data.codes, data.positive.astype(np.int32), data.numbers)


def _distinct_on(branch: int, trees: dict[int, Derivation]) -> dict[int, Derivation]:
    """The first tree for each way to label the instances of a branch."""
    check_time()
    first: dict[int, Derivation] = {}
    for table, derivation in trees.items():
        first.setdefault(table & branch, derivation)
    return first


def _splits(domain: Domain) -> tuple[list[Split], list[list[int]]]:
    """Every split, and for each the instances on its branches, in the order in which they are written."""
    splits, branches, codes = [], [], domain.all_codes()
    for column, feature in enumerate(domain):
        for threshold in feature.values[:-1] if isinstance(feature, NumericFeature) else [None]:
            splits.append(split := Split(feature, column, threshold))
            taken = split.branches(codes[:, column])
            branches.append([as_mask(taken == branch) for branch in split.written_order])
    return splits, branches
