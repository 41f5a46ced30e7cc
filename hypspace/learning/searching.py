"""Learners that return a rule outright: the majority, a tree, and the best member of a space."""

from dataclasses import replace

import numpy as np

from hypspace.data import Dataset, Target
from hypspace.errors import InputError
from hypspace.learning.learned import LearnedRule
from hypspace.learning.settings import Settings
from hypspace.logic.rules import Constant
from hypspace.trees import grow_tree
from hypspace.versions import Space


def majority(data: Dataset, settings: Settings) -> LearnedRule:
    """Ignore the features."""
    lead = 2 * int(data.positive.sum()) - len(data)
    method = "Predict the majority. A tie goes to the class seen first."
    return LearnedRule(data, method, Constant(lead > 0 if lead else bool(data.positive[0])))


def tree(data: Dataset, settings: Settings, depth: int | None = None) -> LearnedRule:
    """ID3, for the positive class against the rest."""
    first, target = bool(data.positive[0]), data.target
    classes = Target(target.name, (target.spell(first), target.spell(not first)), target.positive)
    both = replace(data, target=classes, labels=(data.positive != first).astype(np.int32))
    method = f"A decision tree, grown by information gain{'' if depth is None else f' to depth {depth}'}."
    return LearnedRule(data, method, grow_tree(both, max_depth=depth).to_rule())


def best_member(data: Dataset, settings: Settings, space: Space) -> LearnedRule:
    """Empirical risk minimisation, with Occam's razor for ties."""
    fits = space.fit(data)
    if fits:
        rule = fits.simplest if space.simplest_first else fits.witness
    else:
        rule = next(iter(fits.closest()[1]), None)
    if rule is None:
        raise InputError(f"the space {space.name} has no members on these features; choose another")
    which = "The simplest" if space.simplest_first else "One"
    return LearnedRule(data, f"{which} of the members of {space.name} with the fewest errors.", rule)
