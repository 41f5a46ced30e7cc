"""Trees that are provably best: the fewest leaves, the fewest errors, or the least errors + α × leaves.

The search starts from the greedy tree, so it has an answer and a bound whenever it has to stop.
"""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from hypspace.data import NumericFeature, parse_number
from hypspace.errors import Advice, InputError, LimitError, listing, option
from hypspace.limits import check_time, timed
from hypspace.solvers.integers import as_mask
from hypspace.trees.branch_and_bound import BranchAndBound, Cut, Problem, RowSets, UnitCosts
from hypspace.trees.id3 import Id3
from hypspace.trees.rows import Rows, Split
from hypspace.trees.thresholds import ThresholdSearch
from hypspace.trees.tree import Outline, Tree, build

# Up to so many thresholds, trying each like a Boolean feature is quicker than bisecting.
LISTED_THRESHOLDS = 150
# The shares of the time left that go to improving the greedy tree, and then to the proof.
_IMPROVING, _PROVING = 0.3, 0.8


class Goal(NamedTuple):
    """The least errors + α × leaves, and then the fewest leaves. The report speaks of the `measure`."""

    measure: Literal["errors", "leaves", "cost"]
    alpha: Fraction = Fraction(0)


def goal_of(smallest: bool, optimal: bool, alpha: object, max_depth: int | None) -> Goal | None:
    """The goal that a user's options name, if any."""
    if [bool(smallest), bool(optimal), alpha is not None].count(True) > 1:
        flags = listing(map(option, ("smallest", "optimal", "alpha")))
        raise InputError(f"{flags} ask for different trees; choose one")
    if alpha is not None:
        leaf_cost = parse_number(str(alpha))
        if leaf_cost is None or leaf_cost < 0:
            raise InputError(f"alpha is {alpha!r}; give the cost of a leaf in errors, such as 0.5 or 1/3")
        return Goal("cost", leaf_cost)
    if optimal and max_depth is None:
        advice = Advice("for the fewest leaves at any depth, use {}", smallest=True)
        raise InputError(f"{option('optimal', True)} needs {option('max_depth')}", advice)
    return Goal("errors" if optimal else "leaves") if optimal or smallest else None


def best_tree(greedy: Tree, method: Id3, alpha: Fraction) -> tuple[Outline, tuple[Fraction, int, str]]:
    """The best tree found, within the method's depth limit and under its forced root.

    With it come the least cost and leaves of any such tree, and why the search stopped, if it had to.
    """
    training, data, forced = greedy.training, greedy.training.data, next(iter(method.forced), None)
    # A unit of cost is worth more than all the leaves that a tree can have, so leaves only break ties.
    unit = (len(data) + 1) * training.stride + 1
    error, leaf = alpha.denominator * unit, alpha.numerator * unit + 1
    thresholds = sum(len(each.values) - 1 for each in data.domain if isinstance(each, NumericFeature))
    listed = thresholds <= LISTED_THRESHOLDS
    unit_costs = UnitCosts(error, leaf, error * len(data) + leaf * unit)
    search = (BranchAndBound if listed else ThresholdSearch)(RowSets(training, listed), unit_costs)
    root = search.problem(search.sets.everything, math.inf if method.max_depth is None else method.max_depth)
    problems = search.below(root, search.sets.cut(forced)) if forced else [root]
    tests = _tests(search, root, greedy)
    _adopt(search, tests)
    with suppress(LimitError), timed("improving the greedy tree", _IMPROVING):
        # Replace ever larger subtrees with the best ones for their rows.
        for problem, cut in tests[:-1]:
            check_time()
            _adopt(search, [(problem, cut)])
            _prove(search, problem)
    _adopt(search, tests)
    stopped = ""
    try:
        with timed("the search for the best tree", _PROVING):
            for problem in problems:
                _prove(search, problem)
    except LimitError as limit:
        stopped = str(limit)

    def decide(rows: Rows) -> Split | None:
        if forced and not rows.depth:
            return forced
        problem = search.problem(as_mask(np.bincount(rows.indices, minlength=1)), root.depth - rows.depth)
        if not problem.cut:
            return None
        search.unfold(problem, problem.cut)
        return _midway(problem.cut.split, rows)

    with timed("building the best tree", 1):
        nodes = build(training, decide)
    cost, leaves = divmod(sum(problem.low for problem in problems), unit)
    return nodes, (Fraction(cost, alpha.denominator), leaves, stopped)


def _tests(search: BranchAndBound, root: Problem, tree: Tree) -> list[tuple[Problem, Cut]]:
    """The problem and the split at each test of a tree, those with the fewest rows first."""
    problems, tests = {0: root}, []
    for number, split in tree.splits.items():
        tests.append((problems[number], search.sets.cut(split)))
        problems.update(zip(tree.children[number], search.below(*tests[-1]), strict=True))
    return sorted(tests, key=lambda test: test[0].rows.bit_count())


def _adopt(search: BranchAndBound, tests: list[tuple[Problem, Cut]]) -> None:
    """Keep each of the tree's splits that lowers the cost. From the leaves up, that is optimal pruning."""
    for problem, cut in tests:
        cost = sum(part.high for part in search.below(problem, cut))
        if cost < problem.high:
            problem.high, problem.cut = cost, cut


def _prove(search: BranchAndBound, problem: Problem) -> None:
    """Raise the budget one leaf at a time, which prunes most; or all at once if errors may be saved."""
    costs = search.unit_costs
    while problem.low < problem.high:
        errors_at_stake = problem.depth < math.inf and problem.high - problem.low >= costs.error // 2
        search.solve(problem, problem.high if errors_at_stake else problem.low + costs.leaf)


def _midway(split: Split, rows: Rows) -> Split:
    """The same split of some rows, with any threshold midway between two of their values."""
    if split.threshold is None:
        return split
    values: Any = split.feature.values
    codes = rows.column(split.column)
    above = split.branches(codes) == 1
    return replace(split, threshold=(values[codes[~above].max()] + values[codes[above].min()]) / 2)
