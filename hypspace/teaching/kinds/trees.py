"""Decision trees: impurity, gain and the root; ID3's tree, and one with the fewest leaves."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import cycle
from typing import Any

from hypspace.data import CategoricalFeature, Feature, NumericFeature
from hypspace.errors import InputError, listing
from hypspace.exploration.check import predictions
from hypspace.limits import SHOWN
from hypspace.logic import quoted
from hypspace.logic.rules import ClassLeaf, Constant, Rule
from hypspace.report import Block, Graph, Inline, Table, Text, plural, readable
from hypspace.teaching.answers.trees import Choice, leaf_count, read_features, read_tree
from hypspace.teaching.fields import CriterionKey, FeatureKey, Natural
from hypspace.teaching.kinds.shared import (
    Rounded,
    accuracy_above_chance,
    brevity,
    picture,
    require_consistent,
)
from hypspace.teaching.marks import Caveat, KnownMistake, NoAnswer, Wrong
from hypspace.teaching.question import ExistenceQuestion, Question, require_proof
from hypspace.teaching.rng import Rng
from hypspace.teaching.specification import smallest_tree
from hypspace.trees import BestTree, GrownTree, grow_tree
from hypspace.trees.criteria import Exact, criterion_named, figure
from hypspace.trees.id3 import Id3, decisions, first_test, node_faults
from hypspace.trees.rows import Rows, training_for
from hypspace.trees.tree import leaves_phrase
from hypspace.trees.working import NodeWorking, Option, ranked

# Scores this close can swap places when a student rounds the entropies that they come from.
_CLOSE = 0.005
# The nodes of a tree whose choice its argument explains.
_SAID_NODES = 4

LOWEST_GAIN = KnownMistake("lowest gain chosen", "that picks the lowest gain, where ID3 picks the highest")


class ByCriterion(Question):
    """A question on how ID3 scores its splits."""

    criterion: CriterionKey = criterion_named("entropy")

    @cached_property
    def root(self) -> Rows:
        return training_for(self.data, None).root()

    @cached_property
    def options(self) -> dict[str, Option]:
        """The best split on each feature that parts the rows."""
        return NodeWorking(self.root, self.criterion).options

    @cached_property
    def best(self) -> dict[str, Option]:
        """The features that ID3 may test first, each with its split."""
        return {name: each for name, each in self.options.items() if each.is_best and not self.root.is_pure}

    @property
    def score_name(self) -> str:
        """`information gain`, or `gain in Gini index`."""
        special = {"entropy": "information gain", "gain-ratio": "gain ratio"}
        return special.get(self.criterion.name, f"gain in {self.criterion.measure}")

    def labels(self, counts: Sequence[int | Fraction]) -> str:
        """`No on 5 rows, Yes on 9 rows`."""
        pairs = zip(counts, self.data.target.classes, strict=True)
        return ", ".join(f"{name} on {plural(count, 'row')}" for count, name in pairs if count) or "no rows"

    def wrong_logarithms(self, value: float, name: str) -> Iterator[tuple[float, KnownMistake]]:
        """What comes of an entropy or a gain with another base, or without the minus sign."""
        if self.criterion.measure == "entropy":
            for base, word in ((math.e, "natural"), (10, "decimal")):
                mistake = KnownMistake(f"{word} logarithms", f"that is the {name} in {word} logarithms")
                yield value * math.log(2, base), mistake
        yield -value, KnownMistake("wrong sign", f"that is the {name} with the wrong sign")

    @property
    def table_impurity(self) -> float:
        """The impurity of the whole table, of which the question may use only some rows."""
        return float(self.criterion.impurity(training_for(self.table, None).root().counts))

    def is_lowest(self, name: str, rows: Rows) -> bool:
        """Whether a feature has the lowest score on some rows."""
        options = NodeWorking(rows, self.criterion).options
        return name in options and options[name].score == min(each.score for each in options.values())


class Impurity(ByCriterion, Rounded, name="impurity"):
    """How mixed are the labels?"""

    def ask(self) -> str:
        measure = self.criterion.measure
        return f"What is the {measure} of the labels{', in bits' if measure == 'entropy' else ''}?"

    @cached_property
    def value(self) -> Exact:
        return self.criterion.impurity(self.root.counts)

    def mistaken_values(self) -> Iterator[tuple[float, KnownMistake]]:
        measure = self.criterion.measure
        yield from self.wrong_logarithms(float(self.value), measure)
        yield self.table_impurity, KnownMistake("whole table", f"that is the {measure} of the whole table")

    def argument(self) -> Iterator[Block]:
        shares = [f"{count}/{len(self.data)}" for count in self.root.counts if count]
        formulas = {
            "entropy": " ".join(f"− {share}·log₂({share})" for share in shares),
            "Gini index": " − ".join(["1", *(f"({share})²" for share in shares)]),
        }
        formula = formulas.get(self.criterion.measure, f"1 − {max(self.root.counts)}/{len(self.data)}")
        yield Text(f"The labels: {self.labels(self.root.counts)}.")
        yield Text(f"So the {self.criterion.measure} is {formula} = {float(self.value):.4f}.")


class Gain(ByCriterion, Rounded, name="gain"):
    """What does a split on one feature gain?"""

    feature: FeatureKey

    def ask(self) -> str:
        is_numeric = isinstance(self.data.domain[self.feature], NumericFeature)
        where = ", at its best threshold" if is_numeric else ""
        return f"What is the {self.score_name} of {self.feature}{where}?"

    @cached_property
    def value(self) -> Exact:
        return option.score if (option := self.options.get(self.feature)) else Fraction(0)

    def mistaken_values(self) -> Iterator[tuple[float, KnownMistake]]:
        if not (option := self.options.get(self.feature)):
            return
        measure, before = self.criterion.measure, float(self.criterion.impurity(self.root.counts))
        after = [float(self.criterion.impurity(counts)) for counts in option.branches]
        remainder = float(self.criterion.remainder(option.branches))
        if self.criterion.name == "gain-ratio":
            yield before - remainder, KnownMistake("plain gain", "that is the gain, not the gain ratio")
            return
        yield from self.wrong_logarithms(float(self.value), "gain")
        whole = f"that starts from the {measure} of the whole table, not of these rows"
        for value, name, text in (
            (remainder, "remainder", "that is the remainder, not the gain"),
            (1 - remainder, "one minus the remainder", f"that takes the {measure} before the split to be 1"),
            (before - sum(after) / len(after), "unweighted mean", "that weighs all branches alike"),
            (before - sum(after), "unweighted sum", "that adds up the branches without weighing them"),
            (self.table_impurity - remainder, f"root's {measure}", whole),
        ):
            yield value, KnownMistake(name, text)

    def varied(self, rng: Rng) -> dict[str, Any]:
        return {"feature": rng.choice(sorted(self.options) or [self.feature])}

    def argument(self) -> Iterator[Block]:
        if not (option := self.options.get(self.feature)):
            yield Text(f"{self.feature} has one value in these rows, so it splits nothing and gains nothing.")
            return
        impurity, parts = self.criterion.impurity, {"all rows": self.root.counts}
        for outcome, counts in zip(option.outcomes, option.branches, strict=True):
            parts[f"{self.feature}: {option.split.outcome(outcome)}"] = counts
        rows = [[name, self.labels(each), f"{float(impurity(each)):.4f}"] for name, each in parts.items()]
        yield Table(["", "labels", self.criterion.measure], rows)
        terms = [f"{sum(each)}/{len(self.data)}·{float(impurity(each)):.4f}" for each in option.branches]
        gain = float(impurity(self.root.counts)) - float(self.criterion.remainder(option.branches))
        yield Text(f"Weigh each branch by its rows: {' − '.join([rows[0][2], *terms])} = {abs(gain):.4f}.")
        if self.criterion.name == "gain-ratio":
            sizes = float(impurity([sum(each) for each in option.branches]))
            yield Text(f"Divide by the entropy of the branches' sizes, {sizes:.4f}: {figure(self.value)}.")

    def doubts(self) -> Iterator[Caveat]:
        if not self.options.get(self.feature):
            yield Caveat("premise", f"{self.feature} has one value in these rows, so it splits nothing")


class Root(ByCriterion, ExistenceQuestion, name="root"):
    """Which feature does ID3 test first?"""

    syntax = "a feature's name"

    def ask(self) -> str:
        return f"Which feature does ID3 test first, by {self.score_name}?"

    @property
    def top(self) -> Option:
        if not self.best:
            reason = "the rows are all of one class" if self.root.is_pure else "no feature parts the rows"
            raise NoAnswer(f"{reason}, so ID3 makes a leaf")
        return next(iter(self.best.values()))

    def solve(self) -> str:
        return quoted(self.top.split.feature.name)

    def parse(self, text: str) -> tuple[Choice, ...]:
        return read_features(text, self.data)

    def write(self, answer: Sequence[Choice]) -> str:
        return " or ".join(map(str, answer))

    def judge(self, answer: Sequence[Choice]) -> str:
        top = self.top.score
        for choice in answer:
            if (score := self._score(choice)) is None:
                raise Wrong(f"{choice} does not part the rows")
            if score != top:
                raise Wrong(f"the {self.score_name} of {choice} is {figure(score)}, and another has more")
        return f"its {self.score_name} is {figure(top)}, and none has more"

    def _score(self, choice: Choice) -> Exact | None:
        if isinstance(choice, str):
            return option.score if (option := self.options.get(choice)) else None
        branches = self.root.branch_counts(first_test(choice, self.data.domain)[0])
        return self.criterion.score(branches) if len(branches) > 1 else None

    def mistakes(self, answer: Sequence[Choice]) -> Iterator[KnownMistake]:
        if self.best and all(self.is_lowest(str(choice), self.root) for choice in answer):
            yield LOWEST_GAIN

    def argument(self) -> Iterator[Block]:
        rows = [[str(each.split), figure(each.score)] for each in ranked(self.options)[:10]]
        yield Table(["test", self.score_name], rows)
        tie = f" There is a tie, so each of {listing(self.best)} is right." if len(self.best) > 1 else ""
        yield Text(f"ID3 takes the highest.{tie}")

    def doubts(self) -> Iterator[Caveat]:
        top = self.top
        if len(self.best) > 1:
            yield Caveat("tie", f"{listing(self.best)} tie; each passes")
        if top.score == 0:
            yield Caveat("convention", "no feature gains anything, and some books stop there with a leaf")
        for each in self.options.values():
            if not each.is_best and float(top.score) - float(each.score) < _CLOSE:
                yield Caveat("tie", f"{each.split} is within {_CLOSE} of {top.split}; rounding may swap them")


class TreeAnswer(Question):
    """A question whose answer is a tree."""

    syntax = "an indented tree that has a line for each branch"
    answer_lines = 12

    def example(self) -> str:
        """The start of a tree on the features with the fewest values. It is unfinished, so never right."""
        root, *others = map(_branches, sorted(self.data.domain, key=lambda feature: len(feature.values)))
        leaves = zip(others[0] if others else root, cycle(self.data.target.classes))
        lines = [f"{test}: {label}" for test, label in leaves]
        if not others:
            return "\n".join([lines[0], f"{root[-1]}: …"])
        return "\n".join([root[0], *(f"    {line}" for line in lines), f"{root[-1]}: …"])

    def worked(self, *, brief: bool = False) -> list[Block]:
        blocks = super().worked(brief=brief)
        # On a slide the picture is the answer, and the tree in one line would only crowd it.
        return blocks[1:] if brief and isinstance(blocks[-1], Graph) else blocks

    def parse(self, text: str) -> Rule:
        tree = read_tree(text, self.data)
        leaves = {type(part) for part in tree.walk()} & {ClassLeaf, Constant}
        if len(self.data.target.classes) > 2 and leaves != {ClassLeaf}:
            raise InputError("there are more than two classes, so each leaf has to name one")
        return tree


class GreedyTree(ByCriterion, TreeAnswer, name="tree"):
    """Grow ID3's tree. A tie may go either way."""

    max_depth: Natural | None = None

    def ask(self) -> str:
        depth = "" if self.max_depth is None else f", to depth {self.max_depth} at most"
        return f"Grow the tree that ID3 grows by {self.score_name}{depth}. Break any tie as you like."

    @cached_property
    def tree(self) -> GrownTree:
        return grow_tree(self.data, criterion=self.criterion.name, max_depth=self.max_depth)

    def solve(self) -> Inline:
        return self.tree.to_rule().formula()

    def judge(self, answer: Rule) -> str:
        for fault in node_faults(answer, self.data, Id3(self.criterion, self.max_depth)):
            if fault:
                raise Wrong(fault)
        return "ID3 can grow this tree"

    def credit(self, answer: Rule) -> float:
        """The right nodes with no wrong one above them, as a share of the larger of this tree and the key."""
        size = max(len(list(decisions(answer, self.data.domain))), len(self.tree.nodes))
        return node_faults(answer, self.data, self.tree.method).count("") / size

    def mistakes(self, answer: Rule) -> Iterator[KnownMistake]:
        has_wrong_root = answer.features and answer.features[0] not in self.best
        if has_wrong_root and self._takes_lowest(answer, self.root):
            yield LOWEST_GAIN

    def _takes_lowest(self, tree: Rule, rows: Rows) -> bool:
        if isinstance(tree, Constant | ClassLeaf):
            return True
        split, branches = first_test(tree, self.data.domain)
        below = map(self._takes_lowest, branches, rows.parts(split))
        return self.is_lowest(split.feature.name, rows) and all(below)

    def argument(self) -> Iterator[Block]:
        for step in (self.tree.working or [])[:_SAID_NODES]:
            best = [option for option in step.options.values() if option.is_best]
            others = [option.split for option in best if option.split != step.split]
            tie = f", tied with {listing(others, 3)}" if others else ""
            score = f"{self.score_name}, {figure(best[0].score)}"
            yield Text(step.place(), f": {step.split} has the highest {score}{tie}.")
        yield picture(self.tree)

    def working(self) -> Iterator[Block]:
        for step in self.tree.working or ():
            yield from step.blocks(SHOWN)

    def doubts(self) -> Iterator[Caveat]:
        tied = grow_tree(self.data, criterion=self.criterion.name, max_depth=self.max_depth, ties=True)
        require_proof(tied.valid_trees is not None, "the number of tied trees")
        if tied.valid_trees != 1:
            yield Caveat("tie", f"ties allow {readable(tied.valid_trees)} trees; each passes")
        leaves = [node for tree in tied.tied_trees for node in tree.nodes if not node.split]
        if any(not leaf.rows for leaf in leaves):
            yield Caveat("convention", "a branch can have no rows, and must then take its parent's majority")
        if any(leaf.rows and leaf.counts.count(max(leaf.counts)) > 1 for leaf in leaves):
            yield Caveat("tie", "a leaf can have a tied majority; either class passes")
        if any(option.score == 0 for option in self.best.values()):
            yield Caveat("convention", "no feature gains anything at the root, and some books stop there")


class SmallestTree(TreeAnswer, ExistenceQuestion, name="smallest-tree"):
    """Give a tree that fits with the fewest leaves."""

    def ask(self) -> str:
        has_names = any(isinstance(feature, CategoricalFeature) for feature in self.data.domain)
        branches = " A test of a named feature has a branch for each of its values." if has_names else ""
        return f"Give a tree that fits the examples with the fewest leaves.{branches}"

    @cached_property
    def tree(self) -> BestTree:
        if grow_tree(self.data).errors:
            raise NoAnswer("two rows have equal features and different labels, so no tree fits")
        return smallest_tree(self.data)

    def solve(self) -> Inline:
        return self.tree.to_rule().formula()

    def credit(self, answer: Rule) -> float:
        """How accurate the tree is, times how small."""
        accuracy = accuracy_above_chance(predictions(answer, self.data), [each.label for each in self.data])
        return accuracy * brevity(leaf_count(answer, self.data.domain), self.tree.leaves)

    def judge(self, answer: Rule) -> str:
        require_consistent(answer, self.data)
        leaves = leaf_count(answer, self.data.domain)
        if leaves > self.tree.leaves:
            raise Wrong(f"it fits with {leaves} leaves, but a smaller one exists, with {self.tree.leaves}")
        return f"it fits with {leaves_phrase(leaves)}, and no smaller tree does"

    def argument(self) -> Iterator[Block]:
        yield Text(f"The rows at each of its {leaves_phrase(self.tree.leaves)} have one label.")
        greedy = self.tree.greedy.leaves
        larger = f" ID3's tree has {greedy}." if greedy > self.tree.leaves else ""
        yield Text(f"A search of all trees finds none that fits with fewer leaves.{larger}")
        yield picture(self.tree)


def _branches(feature: Feature) -> list[str]:
    """The tests on the first few branches of a node, as a student can type them."""
    name = quoted(feature.name)
    if isinstance(feature, NumericFeature):
        return [f"{name} > {feature.spell(feature.values[0])}", "else"]
    words = map(feature.spell, feature.values[:3])
    return [f"{name} = {word if word.isalnum() else quoted(word)}" for word in words]
