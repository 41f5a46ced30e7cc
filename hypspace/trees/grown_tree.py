"""`grow_tree`, and what it returns: a decision tree with the report of how it was found."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from hypspace.data import Dataset, NumericFeature
from hypspace.data.dataset import deck, examples_in_view
from hypspace.errors import Advice, InputError, option, whole_number
from hypspace.limits import SHOWN, Part, timed
from hypspace.report import Block, Graph, Heading, Inline, Node, Table, Text, Tone, facts_of
from hypspace.report.numbers import decimal, exact, plural
from hypspace.report.slides import Deck, Slide, slides_of
from hypspace.report.text import SHOW_MORE, and_more
from hypspace.trees.criteria import criterion_named
from hypspace.trees.decision_tree import DecisionTree, outline
from hypspace.trees.id3 import Id3, Ties
from hypspace.trees.optimal import Goal, best_tree, goal_of
from hypspace.trees.predict import HeldOut, Prediction, Pruning, PruningStep
from hypspace.trees.rows import PHRASES, Rational, Split, TrainingSet, filled_once, training_for
from hypspace.trees.splits import candidates
from hypspace.trees.tree import Tree, leaves_phrase, plain
from hypspace.trees.working import LeafWorking, NodeWorking, filling_blocks, leaf_working

# Leaves of a tree that is still built up split by split.
SLIDE_LEAVES = 16

# The share of the unused time that the working in a report may take.
_WORKING = 0.3
_GAINS_SHOWN = 10
_NOT_ASKED: Part[Any] = Part.of(None)


@dataclass(frozen=True, repr=False, eq=False)
class GrownTree(DecisionTree):
    """ID3's tree, tried on any `test` rows and `asked` instances."""

    method: Id3
    _: KW_ONLY
    pruning: Pruning | None = None
    test: HeldOut | None = None
    asked: tuple[Prediction, ...] = ()
    ties: Part[Ties] = _NOT_ASKED

    @property
    def criterion(self) -> str:
        """The name of what scores the splits."""
        return self.method.criterion.name

    @property
    def valid_trees(self) -> int | None:
        """How many trees ID3 allows, if `ties` asked for that."""
        return self.ties.value.count if self.ties.value else None

    @property
    def tied_trees(self) -> tuple[DecisionTree, ...]:
        """The first `limit` of those."""
        return self._tied_trees.value or ()

    @cached_property
    def _tied_trees(self) -> Part[tuple[DecisionTree, ...]]:
        ties: Any = self.ties.value
        numbers = range(min(self.valid_trees or 0, self.limit))
        trees = (DecisionTree(self.training, ties.tree(number).nodes, self.data) for number in numbers)
        return Part("listing the tied trees", lambda: tuple(trees), share=_WORKING)

    @cached_property
    def gains(self) -> dict[str, float]:
        """Each feature's score at the root. One that parts no rows gains nothing."""
        best = NodeWorking(self.training.root(), self.method.criterion).options
        return {name: float(best[name].score) if name in best else 0.0 for name in self.data.domain.names}

    @property
    def working(self) -> list[NodeWorking] | None:
        """The splits and their scores at the first `limit` tests, unless time ran out."""
        return self._steps.value

    @property
    def pruned(self) -> tuple[PruningStep, ...]:
        """The tests that were pruned, from the leaves up."""
        return tuple(step for step in self.pruning.steps if step.is_taken) if self.pruning else ()

    @property
    def test_errors(self) -> int | None:
        """The number of test rows that the tree gets wrong, if it was given any."""
        return len(self.test.wrong) if self.test else None

    @property
    def test_rows(self) -> tuple[tuple[int, str | None, Prediction], ...]:
        """The number, label and prediction of up to `limit` test rows."""
        return tuple(self.test.shown) if self.test else ()

    def _sources(self) -> list[Path]:
        paths = (each.data.reading.path for each in (self.test, self.pruning) if each)
        return [*super()._sources(), *filter(None, paths)]

    def _slides(self) -> Deck:
        return deck(self._greedy_name(), self.data, tree_slides(self))

    def blocks(self) -> Iterator[Block]:
        yield from self._extras()
        pruned = ", pruned" if self.pruned else ""
        yield Heading(f"{self._greedy_name()}{pruned}: {self.size_phrase()}")
        if fill := self.training.fill_name:
            yield Text(f"At each node, missing values {PHRASES[fill]}.")
        yield from self._notes()
        yield from self._figure_and_formulas()
        yield from self._working()

    def _greedy_name(self) -> str:
        depth, forced = self.method.max_depth, self.method.forced
        name = f"ID3 by {self.method.criterion.title}" + ("" if depth is None else f", to depth {depth}")
        return f"{name}, with {forced[0]} forced at the root" if forced else name

    def _notes(self) -> Iterator[Block]:
        """Say where a convention, and not the data, decided."""
        voters = [self.nodes[leaf] for leaf in self.leaf_numbers if self.nodes[leaf].rows]
        if self.splits and (empty := self.leaves - len(voters)):
            yield Text(f"Empty branches ({empty:,}) take their parent's majority.", tone=Tone.QUIET)
        for number in self.splits:
            if not all(self.nodes[child].rows for child in self.children[number]):
                voters.append(self.nodes[number])
        if tied := sum(node.counts.count(max(node.counts)) > 1 for node in voters):
            note = f"Tied majorities ({tied:,}) go to the class seen first in the table."
            yield Text(note, tone=Tone.QUIET)

    def _extras(self) -> Iterator[Block]:
        """What was asked for besides the tree."""
        rows: list[list[Inline]]
        if self.valid_trees:
            yield Heading(f"ID3 allows {plural(self.valid_trees, 'tree')}")
            rows = [[str(n), str(each.leaves), each.one_line()] for n, each in enumerate(self.tied_trees, 1)]
            if rows:
                yield Table(["", "leaves", "tree"], rows, align="rr")
            yield from and_more(self.valid_trees - len(rows), "tree")
        if self.pruning:
            yield from self.pruning.blocks(self.limit)
        if self.test:
            yield from self.test.blocks()
        if self.asked:
            yield Heading("Paths")
            rows = [[", ".join(each.instance), each.text(), each.prediction or ""] for each in self.asked]
            yield Table(["instance", "path", "the tree says"], rows)

    def _working(self) -> Iterator[Block]:
        if steps := self._page.value:
            measure = self.method.criterion.measure
            yield Heading("Working")
            yield Text(
                f"The remainder is the {measure} left after a split: the mean over its branches, weighted by "
                f"their rows. The gain is the node's {measure} less that.",
                tone=Tone.QUIET,
            )
            yield from chain(*steps)
            yield from and_more(len(self.splits) - len(steps), "node")
        yield from self._leaf_table()

    def _leaf_table(self) -> Iterator[Block]:
        if 1 < self.leaves <= self.limit:
            yield Heading("The rows at each leaf")
            rows = [leaf.line(self.limit) for leaf in self.leaf_rows]
            yield Table(["path", self.target.name, "rows"], rows)

    @cached_property
    def leaf_rows(self) -> list[LeafWorking]:
        """The row numbers at the first `limit` leaves."""
        return [leaf_working(self, *visit) for visit in self.visits(self.leaf_numbers[: self.limit])]

    def _each_step(self, cuts: int) -> Iterator[NodeWorking]:
        """The working at the first `limit` tests, with so many of the cuts that score best."""
        for number, rows in self.visits(list(self.splits)[: self.limit]):
            yield NodeWorking(rows, self.method.criterion, self.splits[number], self.paths[number], cuts)

    @cached_property
    def _steps(self) -> Part[list[NodeWorking]]:
        return Part("writing out the working", lambda: [*self._each_step(10 * self.limit)], share=_WORKING)

    @cached_property
    def _page(self) -> Part[list[list[Block]]]:
        """The report asks for less: a page of steps, and no more cuts than it would show."""

        def page() -> Iterator[list[Block]]:
            room = 3 * self.limit
            for step in self._each_step(2 * self.limit):
                yield (blocks := list(step.blocks(self.limit)))
                room -= sum(len(block.rows) + 4 for block in blocks if isinstance(block, Table))
                if room <= 0:
                    return

        return Part("writing out the working", lambda: list(page()), share=_WORKING)

    def facts(self) -> dict[str, Any]:
        facts = facts_of(self, "criterion", "gains") | super().facts()
        facts |= facts_of(self, "working", "leaf_rows")
        omitted = {"leaf_rows": self.leaves - len(self.leaf_rows)}
        if self.working is not None:
            omitted["working"] = len(self.splits) - len(self.working)
            omitted["cuts"] = sum(step.omitted_cuts for step in self.working)
        if self.ties.value or self.ties.error:
            facts["valid_trees"] = self.valid_trees and exact(self.valid_trees)
            facts["tied_trees"] = [tree.summary_facts() for tree in self.tied_trees]
            omitted["tied_trees"] = (self.valid_trees or 0) - len(self.tied_trees)
        if self.pruning:
            facts["pruned"] = [facts_of(step, "path", "before", "after") for step in self.pruned]
        if self.test:
            facts |= self.test.facts()
            omitted["test_rows"] = self.test.omitted
        if self.asked:
            facts |= facts_of(self, "asked")
        # A count too large for a double is a string, as elsewhere.
        return facts | {"omitted": {key: n if n < 2**53 else exact(n) for key, n in omitted.items() if n}}

    @property
    def parts(self) -> dict[str, Part[Any]]:
        working = self._steps if self._steps.error else self._page
        return super().parts | {"working": working, "valid_trees": self.ties, "tied_trees": self._tied_trees}


@dataclass(frozen=True, repr=False, eq=False)
class BestTree(GrownTree):
    """The best tree for a goal, beside the `greedy` one, and why the search `stopped`, if it had to.

    No tree has a cost below `least_cost`, and none that reaches it has under `least_leaves`.
    """

    goal: Goal
    greedy: DecisionTree
    least_cost: Fraction
    least_leaves: int
    stopped: str

    @property
    def cost(self) -> Rational:
        """Errors + α × leaves."""
        return self.errors + self.goal.alpha * self.leaves

    @property
    def proven(self) -> bool:
        """Whether no tree is better."""
        is_least = self.goal.measure != "leaves" or self.leaves == self.least_leaves
        return self.cost == self.least_cost and is_least

    @property
    def bound(self) -> Rational:
        """The fewest leaves, the fewest errors or the least cost that a tree might have."""
        bound = self.least_leaves if self.goal.measure == "leaves" else self.least_cost
        return int(bound) if bound.denominator == 1 else bound

    def _title_and_claim(self) -> tuple[str, str]:
        """What the tree is, and what was proved about all trees."""
        goal, least, found = self.goal, self.least_cost, "" if self.proven else " found"
        depth, forced = self.method.max_depth, self.method.forced
        start = f" that starts with {forced[0]}" if forced else ""
        trees = f"tree{start}" if depth is None else f"tree of depth {depth} or less{start}"
        errors, leaves = plural(int(least), "error"), leaves_phrase(self.least_leaves)
        if goal.measure == "errors":
            return f"The best{found} {trees}", f"no {trees} has fewer than {errors}"
        if goal.measure == "cost":
            cost = f"errors + {decimal(goal.alpha)} × leaves = {decimal(self.cost)}"
            return f"The cheapest tree{found}, at {cost}", f"no {trees} costs less than {decimal(least)}"
        claim = f"no {trees} with fewer than {leaves} fits all the examples"
        if least:
            claim = f"no {trees} fits: each has at least {errors}, and to have so few takes at least {leaves}"
        return f"The smallest tree{found}{start}", claim

    def _slides(self) -> Deck:
        return deck(self._title_and_claim()[0], self.data, tree_slides(self))

    def blocks(self) -> Iterator[Block]:
        title, claim = self._title_and_claim()
        yield from self._extras()
        yield Heading(f"{title}: {self.size_phrase()}")
        if self.proven:
            yield Text(Text("Proven", tone=Tone.POSITIVE), f": {claim}.")
        else:
            yield Text(Text("Not proven", tone=Tone.NEGATIVE), f": {self.stopped}.")
            yield Text(f"What is known: {claim}.")
        if fill := self.training.fill_name:
            yield Text(f"Missing values {PHRASES[fill]}, once, before the search.")
            yield from filling_blocks(training_for(self.data, fill).root(), self.limit)
        yield from self._notes()
        yield from self._figure_and_formulas()
        yield from self._leaf_table()
        yield Heading(f"{self._greedy_name()}: {self.greedy.size_phrase()}")
        yield self.greedy.beside_dnf(leaves=2 * self.limit, name="greedy")

    @cached_property
    def _steps(self) -> Part[list[NodeWorking]]:
        return _NOT_ASKED

    def facts(self) -> dict[str, Any]:
        facts = super().facts()
        del facts["working"]
        facts |= {"proven": self.proven, "bound": plain(self.bound), "greedy": self.greedy.summary_facts()}
        if self.goal.alpha:
            facts["cost"] = plain(self.cost)
        return facts if self.proven else facts | {"stopped": self.stopped}


def tree_slides(tree: GrownTree) -> Iterator[Slide]:
    """The splits in the order of the outline, then the whole tree. Only greedy splits come from gains."""
    used, leaves = [split.feature.name for split in tree.splits.values()], 1
    yield Slide("The examples", [], examples_in_view(tree.data))
    for done, (number, rows) in enumerate(tree.visits(tree.splits)):
        split = tree.splits[number]
        leaves += split.arity - 1
        if done == tree.limit or leaves > SLIDE_LEAVES:
            advice = SHOW_MORE if done == tree.limit else "the tree outgrows a slide"
            yield Slide("The other splits", list(and_more(len(used) - done, "split", advice=advice)))
            break
        active = tree.data.numbers[rows.indices].tolist()
        examples = examples_in_view(tree.data, active=active, used=[used[done], *used])
        if not isinstance(tree, BestTree):
            step = NodeWorking(rows, tree.method.criterion, split, tree.paths[number], 2 * _GAINS_SHOWN)
            gains = list(map(_narrowed, step.blocks(_GAINS_SHOWN)))
            yield Slide(f"Split {done + 1}: which test is best?", gains, examples)
        yield Slide(f"Split {done + 1}: test {split}", [_tree_so_far(tree, number)], examples)
    answer = takewhile(lambda block: block != Heading("Working"), tree.blocks())
    yield from slides_of("The tree", answer, examples_in_view(tree.data, used=used))


def _narrowed(block: Block) -> Block:
    """A table of gains, cut to the test, its branches, its score and any note of a tie."""
    if not isinstance(block, Table):
        return block
    score, notes = len(block.header) - 2, len(block.header) - 1
    has_ties = any(str(row[notes]) not in ("", "chosen") for row in block.rows)
    return block.only([0, 1, score, notes] if has_ties else [0, 1, score])


def _tree_so_far(tree: Tree, last: int) -> Graph:
    """The nodes made by the splits up to the `last`, which stands out. One still to come is a `?`."""
    boxes = {}
    for number in (0, *(child for children in tree.children[: last + 1] for child in children)):
        node, says = tree.nodes[number], tree.says(number)
        note = "\n".join(node.class_counts(tree.target)) or "no rows"
        if not node.split:
            boxes[number] = Node(says, note, Tone.of(says in tree.described))
        elif number <= last:
            boxes[number] = Node(node.split.feature.name, tone=Tone.STRONG if number == last else Tone.PLAIN)
        else:
            boxes[number] = Node("?", note)
    return outline(tree, boxes, "", "The tree so far.")


@timed("growing the tree")
def grow_tree(
    data: Dataset,
    *,
    criterion: str = "entropy",
    max_depth: int | None = None,
    fill: str | None = None,
    root: str | None = None,
    smallest: bool = False,
    optimal: bool = False,
    alpha: float | Fraction | str | None = None,
    ties: bool = False,
    prune: Dataset | None = None,
    test: Dataset | None = None,
    ask: Iterable[Any] = (),
    limit: int = SHOWN,
) -> GrownTree:
    """Grow ID3's tree, or search for the best one.

    The `criterion` is entropy, gain-ratio, gini or majority-error. Missing values are a value of their own,
    unless `fill` is common, class or fractions. `root` forces the first test: a feature, or `x <= 2.5`.
    `smallest` asks for the fewest leaves that fit, `optimal` for the fewest errors within `max_depth`, and
    `alpha` for the least errors + alpha × leaves. `ties` counts and lists the trees that ID3 allows.
    `prune` cuts ID3's tree back on validation rows. The report follows the rows of `test`, and the instances
    in `ask`, down the tree.

    >>> from hypspace import load
    >>> tree = grow_tree(load("playtennis"))
    >>> tree, tree.root
    (<decision tree: 5 leaves, depth 2, 0 errors on 14 examples>, 'Outlook')
    """
    depth = None if max_depth is None else whole_number("the depth limit", max_depth)
    method = Id3(criterion_named(criterion), depth)
    limit = whole_number("the limit", limit)
    goal = goal_of(smallest, optimal, alpha, max_depth)
    training = training_for(data, fill)
    if not all(rows is None or isinstance(rows, Dataset) for rows in (test, prune)):
        raise InputError("test and validation rows must be a Dataset; use hypspace.load(file, like=data)")
    if goal and prune is not None:
        raise InputError(f"{option('prune')} is for ID3's tree; a best tree, pruned, is no longer the best")
    if goal and fill == "fractions":
        advice = Advice("choose {} common or class", fill=...)
        raise InputError("a search for the best tree needs whole rows", advice)
    if goal and fill:
        training = filled_once(training)
    if root is not None:
        method = replace(method, forced=_forced(root, training, method))
    tree = GrownTree(training, method.grow(training), data, method, limit=limit)
    asked = [ask] if isinstance(ask, str | Mapping) else list(ask)
    # Before any search, so that a mistyped instance is reported at once.
    for instance in asked:
        tree.path(instance)
    if ties:
        counted = Part("counting the tied trees", lambda: Ties(training, method), share=0.4 if goal else 0.8)
        tree = replace(tree, ties=counted.compute())
    if prune is not None:
        pruning = Pruning(tree.router, prune)
        tree = replace(tree, nodes=pruning.nodes, pruning=pruning)
    if goal:
        nodes, proved = best_tree(tree, method, goal.alpha)
        greedy = DecisionTree(training, tree.nodes, data)
        tree = BestTree(training, nodes, data, method, goal, greedy, *proved, ties=tree.ties, limit=limit)
    tried = None if test is None else HeldOut(tree.router, test, limit)
    return replace(tree, test=tried, asked=tuple(map(tree.path, asked))) if tried or asked else tree


def _forced(root: str, training: TrainingSet, method: Id3) -> tuple[Split, ...]:
    """The splits that a user means: on a feature, at any of its best thresholds, or at a given one."""
    domain, rows = training.data.domain, training.root()
    if method.max_depth == 0:
        raise InputError(f"{option('max_depth', 0)} allows no test at the root; leave out {option('root')}")
    cut = None if root in domain.names else re.fullmatch(r"(.+?)\s*(?:<=|≤|>)\s*([^=]+)", str(root))
    column = domain.index(cut[1] if cut else str(root))
    feature, found = domain.features[column], candidates(rows)
    own = np.flatnonzero(found.columns == column)
    if not len(own):
        raise InputError(f"{feature.name} has one value here, so it splits nothing; choose another root")
    if not cut:
        return tuple(found.splits(method.criterion.best(found, own)))
    if not isinstance(feature, NumericFeature):
        raise InputError(f"{feature.name} is not numeric, so it has no threshold; give its name alone")
    split = Split(feature, column, feature.read(cut[2]))
    if len(rows.branch_counts(split)) < 2:
        raise InputError(f"all rows are on one side of {split}; give a threshold between two of their values")
    return (split,)
