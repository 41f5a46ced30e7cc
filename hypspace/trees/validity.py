"""Whether ID3 could have grown a given tree, and if not, where it does otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hypspace.data import Dataset, Domain, Feature, NumericFeature, Value
from hypspace.errors import InputError
from hypspace.limits import check_time, timed
from hypspace.logic import rules
from hypspace.logic.arithmetic import Column
from hypspace.logic.evaluation import accepts
from hypspace.logic.parsing import as_rule
from hypspace.logic.rules import Among, Case, ClassLeaf, Constant, Equals, If, Not, Rule, Threshold, Var
from hypspace.trees.criteria import figure
from hypspace.trees.id3 import Id3, greedy_rule
from hypspace.trees.rows import Rows, Split, training_for


@dataclass(frozen=True)
class Validity:
    """True if ID3 allows the tree. Otherwise `reason` names the first node where ID3 does otherwise.

    `right_nodes` counts the tests and leaves that ID3 allows, together with every node above them.
    """

    reason: str = ""
    right_nodes: int = 0

    def __bool__(self) -> bool:
        return not self.reason


@timed("checking the tree")
def is_greedy_tree(
    rule: str | Rule, data: Dataset, *, criterion: str = "entropy", max_depth: int | None = None
) -> Validity:
    """Whether ID3 grows this tree for some way of breaking ties, between splits or between classes.

    >>> from hypspace import load
    >>> is_greedy_tree("if x1 then x4 else false", load("four-features")).reason
    'at the root, x1 has the gain 0.0617, but x2 has 0.4696'
    """
    method, root = greedy_rule(criterion, max_depth), training_for(data, None).root()
    waiting: list[tuple[Rule, Rows, Rows, tuple[Rule, ...]]] = [(as_rule(rule, data.domain), root, root, ())]
    faults, right_nodes = [], 0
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
        if fault:
            faults.append(f"{f'where {rules.all_of(path)}' if path else 'at the root'}, {fault}")
        right_nodes += not fault
    return Validity(faults[0] if faults else "", right_nodes)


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
    if rows.depth == method.max_depth:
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
