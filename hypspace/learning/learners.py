"""The learners by name, those that return a rule outright, and `learn`, which runs one."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from hypspace.data import CategoricalFeature, Dataset, NumericFeature, require_dataset
from hypspace.errors import Advice, InputError, LimitError, listing, option, unknown, whole_number
from hypspace.learning import sklearn_models
from hypspace.learning.decision_list import run_decision_list
from hypspace.learning.halving import run_halving
from hypspace.learning.learned import Learned
from hypspace.learning.lms import run_lms
from hypspace.learning.perceptron import run_perceptron
from hypspace.learning.settings import Settings
from hypspace.learning.winnow import run_winnow
from hypspace.limits import SHOWN, timed
from hypspace.logic import Rule, Truths, evaluate
from hypspace.spaces import LINE_NAMES, NAMES, space
from hypspace.trees import DecisionTree, grow_tree
from hypspace.versions import Space
from hypspace.versions.closest import fewest_errors_by_conflicts, no_hypotheses


@dataclass(frozen=True, repr=False)
class LearnedTree(Learned):
    """A decision tree, for one class against the rest or, if none is positive, for all classes."""

    tree: DecisionTree

    @cached_property
    def rule(self) -> Rule | None:
        return None if self.data.target.positive is None else self.tree.rule

    def accepts(self, data: Dataset) -> Truths:
        return self.tree.router.ends(data.domain, data.codes).classes() == self.data.target.require_positive()

    def is_wrong(self, data: Dataset) -> Truths:
        return self.tree.router.ends(data.domain, data.codes).wrong(data)

    def cannot_classify(self, data: Dataset) -> Truths:
        return self.tree.router.ends(data.domain, data.codes).unclassified()


def tree(data: Dataset, settings: Settings, depth: int | None = None) -> LearnedTree:
    """ID3."""
    grown_on = data if data.target.positive is None else data.with_positive(data.target.positive)
    method = f"A decision tree, grown by information gain{'' if depth is None else f' to depth {depth}'}."
    return LearnedTree(data, method, grow_tree(grown_on, max_depth=depth))


def majority(data: Dataset, settings: Settings) -> LearnedTree:
    """Ignore the features."""
    method = "Predict the majority. A tie goes to the class seen first."
    return replace(tree(data, settings, 0), method=method)


@dataclass(frozen=True, repr=False)
class LearnedRule(Learned):
    """A hypothesis that is found as a rule."""

    rule: Rule

    def accepts(self, data: Dataset) -> Truths:
        return evaluate(self.rule, data.domain, data.codes)

    def cannot_classify(self, data: Dataset) -> Truths:
        tested = data.codes[:, list(map(data.domain.index, self.rule.features))]
        return np.asarray((tested < 0).any(axis=1))


def best_hypothesis(data: Dataset, settings: Settings, space: Space) -> LearnedRule:
    """Empirical risk minimisation, with Occam's razor for ties."""
    version_space, simplest = space.fit(data), space.simplest_first
    if version_space:
        rule = version_space.simplest if simplest else version_space.witness
    else:
        try:
            with timed(f"searching {space.name}", share=0.7):
                rule = next(iter(version_space.closest()[1]), None)
        except LimitError:
            rule, simplest = fewest_errors_by_conflicts(data, space), False
    if rule is None:
        raise no_hypotheses(space)
    which = "The simplest" if simplest else "One"
    return LearnedRule(data, f"{which} of the hypotheses in {space.name} with the fewest errors.", rule)


# The steps that are kept with `all_steps`, unless `limit` says otherwise.
ALL_STEPS = 1_000


@dataclass(frozen=True)
class Learner:
    """A way to get a hypothesis from examples, and the `options` that it takes.

    In a test, a feature of a kind that it `narrows` keeps only the training rows' values. Other features keep
    all theirs: a tree needs a branch for each. `argument` names what follows a colon, as in `knn:3`.
    With no positive class, it can still tell up to so many `classes` apart.
    """

    train: Callable[..., Learned]
    options: tuple[str, ...] = ()
    narrows: tuple[type, ...] = (CategoricalFeature,)
    classes: float = math.inf
    from_sklearn: bool = False
    argument: str = ""
    name: str = ""
    space: Space | None = None

    def __call__(self, data: Dataset, settings: Settings) -> Learned:
        if self.from_sklearn and not np.ptp(sklearn_models.targets(data)):
            return replace(majority(data, settings), method="All training rows have one class.")
        # In a comparison, each option goes only to the learners that take it.
        return self.train(data, settings if "no_bias" in self.options else replace(settings, no_bias=False))


_ONLINE = ("rate", "passes", "start", "shuffle", "all_steps")
_LEARNERS = {
    "perceptron": Learner(run_perceptron, (*_ONLINE, "zero", "no_bias", "kernel"), classes=2),
    "winnow": Learner(run_winnow, (*_ONLINE, "zero", "eliminate"), classes=0),
    "halving": Learner(run_halving, ("all_steps",), narrows=(), classes=0, argument="space"),
    "lms": Learner(partial(run_lms, batch=True), ("rate", "passes", "start", "decay", "no_bias"), classes=2),
    "sgd": Learner(partial(run_lms, batch=False), (*_ONLINE, "decay", "no_bias"), classes=2),
    "naive-bayes": Learner(sklearn_models.naive_bayes, from_sklearn=True),
    "fisher": Learner(sklearn_models.fisher, from_sklearn=True),
    "logistic": Learner(sklearn_models.logistic, ("no_bias",), from_sklearn=True),
    "svm": Learner(sklearn_models.svm, ("no_bias",), from_sklearn=True),
    "knn": Learner(sklearn_models.neighbours, from_sklearn=True, argument="count"),
    "mlp": Learner(sklearn_models.network, ("rate", "passes"), from_sklearn=True),
    "tree": Learner(tree, narrows=(), argument="depth"),
    "decision-list": Learner(run_decision_list, narrows=(), classes=2, argument="width"),
    "majority": Learner(majority, narrows=()),
    "best": Learner(best_hypothesis, narrows=(NumericFeature,), classes=0, argument="space"),
}
LEARNER_NAMES = (*_LEARNERS, *NAMES, *LINE_NAMES)


def learn(
    data: Dataset,
    learner: Any,
    *,
    ask: Iterable[Any] = (),
    seed: int = 0,
    limit: int | None = None,
    **options: Any,
) -> Learned:
    """Run a learner: a name such as `"perceptron"` or `"halving:conjunctions"`, a space, or a classifier.

    The `options` are `rate`, `decay`, `passes`, `zero`, `start`, `shuffle`, `no_bias`, `kernel`, `eliminate`,
    `all_steps` and `space`. The result keeps the first `limit` steps: 20, or 1,000 with `all_steps`. It also
    scores the instances in `ask`.

    >>> from hypspace import truth_table
    >>> run = learn(truth_table("a and b"), "perceptron")
    >>> run.mistakes, run.rule
    (18, 3*a + 2*b >= 4)
    """
    require_examples(data)
    data.require_complete()
    if limit is None:
        limit = ALL_STEPS if options.get("all_steps") else SHOWN
    settings = Settings.of(options, seed, limit)
    instances = list(map(data.domain.instance, [ask] if isinstance(ask, str | Mapping) else ask))
    [chosen] = named([learner], settings)
    data.target.require_positive()
    with timed(f"learning with {chosen.name}"):
        result = chosen(data, settings)
        asked = () if result.failure else tuple(map(result.answer, instances))
        return replace(result, asked=asked, no_bias=settings.no_bias, limit=limit)


def named(given: Sequence[Any], settings: Settings) -> list[Learner]:
    """The learners that a user means. Each option that is set has to matter to one of them."""
    learners = [_learner(each, settings) for each in given]
    if not learners:
        advice = Advice("name one with {}", learners=...)
        raise InputError(f"the learners are {listing(_LEARNERS, 20)}", advice)
    for unused in settings.given():
        if not any(unused in learner.options for learner in learners):
            users = [name for name, each in _LEARNERS.items() if unused in (*each.options, each.argument)]
            problem = f"{option(unused)} means nothing to {listing(each.name for each in learners)}"
            raise InputError(f"{problem}; leave it out, or use {listing(users)}")
    for learner in learners:
        if learner.from_sklearn:
            sklearn_models.require_scikit_learn(learner.name)
    return learners


def require_examples(data: Dataset) -> None:
    """Refuse what no learner can work with."""
    if not len(require_dataset(data)) or not len(data.domain):
        raise InputError("there is nothing to learn from; give at least one labelled row, with a feature")


def _learner(given: Any, settings: Settings) -> Learner:
    if isinstance(given, Space):
        return _over("best", given)
    if not isinstance(given, str):
        is_classifier = all(hasattr(given, each) for each in ("fit", "predict", "get_params"))
        if isinstance(given, type) or not is_classifier:
            raise InputError(f"{given!r} is no learner; give a name, a space, or a scikit-learn classifier")
        name = " ".join(str(given).split())
        return Learner(partial(sklearn_models.copy_of, given), from_sklearn=True, name=name)
    name, colon, argument = given.strip().partition(":")
    name = name.lower()
    if name not in _LEARNERS:
        is_space = re.sub("[0-9]+", "k", name) in map(str.lower, (*NAMES, *LINE_NAMES))
        if not is_space and not os.path.isfile(given):  # noqa: PTH113 (this never raises)
            raise unknown("learner", given, LEARNER_NAMES, most=50)
        return replace(_learner(space(given), settings), name=given)
    learner = replace(_LEARNERS[name], name=name + colon + argument)
    if learner.argument == "space":
        if colon:
            return _over(name, space(argument))
        if settings.space is None:
            way_out = f"write it as {name}:conjunctions, or give {option('space')}"
            raise InputError(f"{name} needs a space; {way_out}")
        return replace(_over(name, space(settings.space)), options=(*learner.options, "space"))
    if not colon:
        return learner
    if not learner.argument:
        raise InputError(f"{name} takes nothing after a colon; write {name} alone")
    number = int(argument) if argument.isdecimal() and len(argument) < 10 else argument
    chosen_number = whole_number(f"the {learner.argument} in {given}", number, 1)
    return replace(learner, train=partial(learner.train, **{learner.argument: chosen_number}))


def _over(name: str, chosen: Space) -> Learner:
    train = partial(_LEARNERS[name].train, space=chosen)
    return replace(_LEARNERS[name], train=train, name=f"{name}:{chosen.name}", space=chosen)
