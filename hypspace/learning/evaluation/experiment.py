"""Training on some rows and testing on others. Whatever is fitted sees the training rows alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from statistics import stdev
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hypspace.data import MISSING, CategoricalFeature, Dataset, Domain, NumericFeature
from hypspace.errors import InputError, LimitError, listing, option, unknown, whole_number
from hypspace.features import make_features, original, refit
from hypspace.learning.learned import Learned
from hypspace.learning.learners import Learner, majority, named, require_examples
from hypspace.learning.settings import Settings, exact_number
from hypspace.learning.sklearn_models import targets
from hypspace.limits import Part, check_time, timed
from hypspace.logic import Column, measure
from hypspace.report import facts_of, plural

# Train and test splits in one evaluation.
SPLITS = 100_000
# The options of `scheme`, with their defaults.
_SPLITTING = {"cv": None, "holdout": None, "bootstrap": None, "repeats": 1}

Indices = NDArray[np.intp]
TrainTest = tuple[Indices, Indices]


class Scheme(NamedTuple):
    """A way to split rows (Kohavi, 1995). `splits` yields the training and test indices, in order."""

    name: str
    splits: Callable[[Generator], Iterable[TrainTest]]


def _holdouts(rows: int, tested: int, repeats: int, random: Generator) -> Iterator[TrainTest]:
    """Test on some random rows. Done more than once, this is random subsampling."""
    for _ in range(repeats):
        order = random.permutation(rows)
        yield np.sort(order[tested:]), np.sort(order[:tested])


def _folds(rows: int, folds: int, repeats: int, random: Generator) -> Iterator[TrainTest]:
    """Test on each of some disjoint parts in turn. With a part for each row, this is leave-one-out."""
    for _ in range(repeats):
        order = np.arange(rows) if folds == rows else random.permutation(rows)
        for test in np.array_split(order, folds):
            yield np.setdiff1d(order, test), np.sort(test)


def _bootstraps(rows: int, samples: int, random: Generator) -> Iterator[TrainTest]:
    """Train on as many rows as there are, drawn with replacement, and test on those never drawn."""
    while samples:
        train = np.sort(random.integers(rows, size=rows))
        # A sample that holds every row leaves nothing to test on, and is drawn again.
        if len(test := np.setdiff1d(np.arange(rows), train)):
            samples -= 1
            yield train, test


def scheme(
    rows: int, cv: object = None, holdout: object = None, bootstrap: int | None = None, repeats: int = 1
) -> Scheme:
    """The scheme that some options name. With none it is ten folds, or a fold a row if rows are fewer.

    >>> scheme(12, holdout="1/3").name
    'holdout (8 rows to train, 4 to test)'
    """
    if sum(each is not None for each in (cv, holdout, bootstrap)) > 1:
        raise InputError(f"give only one of {option('cv')}, {option('holdout')} and {option('bootstrap')}")
    if rows < 2:
        raise InputError(f"with {plural(rows, 'example')} none can be set aside to test on; give two or more")
    whole_number(option("repeats"), repeats, 1, SPLITS)
    if holdout is not None:
        if not 0 < (share := exact_number(option("holdout"), holdout)) < 1:
            wanted = "give one between 0 and 1, such as 1/3"
            raise InputError(f"{option('holdout')} is the share of rows to test on; {wanted}")
        tested = min(max(round(rows * share), 1), rows - 1)
        name = "holdout" if repeats == 1 else f"{repeats:,} random subsamples"
        name += f" ({plural(rows - tested, 'row')} to train, {tested:,} to test)"
        return Scheme(name, partial(_holdouts, rows, tested, repeats))
    if bootstrap is not None:
        samples = whole_number(option("bootstrap"), bootstrap, 1, SPLITS) * repeats
        name = f"{plural(samples, 'bootstrap sample')}, tested on the rows not drawn"
        return Scheme(name, partial(_bootstraps, rows, samples))
    typed = str(min(10, rows) if cv is None else cv)
    folds = int(typed) if typed.isdecimal() and len(typed) < 10 else 0
    if typed == "loo":
        folds = rows
    if not 2 <= folds <= rows:
        wanted = f"give loo, or a number of folds from 2 to {rows:,}, one for each row"
        raise InputError(f"{option('cv')} is {cv!r}; {wanted}")
    name = "leave-one-out" if folds == rows else f"{folds}-fold cross-validation"
    times = "" if repeats == 1 else f", {repeats:,} times"
    return Scheme(name + times, partial(_folds, rows, folds, repeats))


# Exact, unless it comes from graded outputs.
Error: TypeAlias = Fraction | float
LOSSES = ("0-1", "squared")


@dataclass(frozen=True, eq=False)
class CostedRows:
    """Examples, with what a mistake on each costs. The squared loss is on graded outputs."""

    data: Dataset
    costs: NDArray[Any]
    is_squared: bool = False

    @classmethod
    def of(cls, data: Dataset, loss: str = "0-1", cost: str | Iterable[object] | None = None) -> "CostedRows":
        """The rows with the cost of a mistake on each: 1, as given, or a column, which then is no feature."""
        if loss not in LOSSES:
            raise unknown("loss", loss, LOSSES)
        if cost is None:
            return cls(data, np.ones(len(data), object), loss == "squared")
        if loss == "squared":
            raise InputError(f"{option('cost')} is a loss of its own; leave out {option('loss', 'squared')}")
        if isinstance(cost, str):
            plain = original(data)
            if isinstance(plain.domain[cost], CategoricalFeature):
                raise InputError(f"the costs in {cost} are not all numbers; give a numeric column")
            costs = measure(Column(cost), plain.domain, plain.codes)
            domain = Domain(feature for feature in plain.domain if feature.name != cost)
            codes = np.delete(plain.codes, plain.domain.index(cost), axis=1)
            require_examples(plain := replace(plain, domain=domain, codes=codes, unlabelled=()))
            data = make_features(plain, *(step.maker for step in data.reading.makers))
        else:
            costs = np.array([exact_number("a cost", each) for each in cost], object)
        if len(costs) != len(data) or (costs < 0).any():
            raise InputError(f"give a cost of 0 or more for each of the {len(data):,} rows")
        return cls(data, costs)

    def take(self, indices: Indices) -> "CostedRows":
        """The examples at some indices."""
        return CostedRows(self.data.take(indices), self.costs[indices], self.is_squared)

    def loss(self, hypothesis: Learned) -> tuple[Error, list[int]]:
        """The total loss of a hypothesis, and the rows that it cannot classify. Those count as errors."""
        is_lost = hypothesis.cannot_classify(self.data)
        rest = self.take(np.flatnonzero(~is_lost)) if is_lost.any() else self
        total: Error = Fraction(self.costs[is_lost].sum())
        if len(rest.data) and self.is_squared:
            total += float(((hypothesis.outputs(rest.data) - rest.data.positive) ** 2).sum())
        elif len(rest.data):
            total += rest.costs[hypothesis.is_wrong(rest.data)].sum()
        return total, self.data.numbers[is_lost].tolist()

    def bayes_error(self) -> Fraction:
        """The least mean loss of any function. It is above zero only where rows conflict."""
        # For each instance that is in several rows, the weight of each class.
        firsts, classes = self.data.first_indices, targets(self.data)
        weights: dict[int, Counter[int]] = defaultdict(Counter)
        for index in np.flatnonzero(np.bincount(firsts)[firsts] > 1):
            weights[firsts[index]][classes[index]] += self.costs[index]
        # The best graded answer is the share of positive rows, and the best label that of the heaviest class.
        least: Fraction | int
        if self.is_squared:
            least = sum(Fraction(each[0] * each[1], each.total()) for each in weights.values())
        else:
            least = sum(each.total() - max(each.values()) for each in weights.values())
        return Fraction(least) / len(self.data)


T = TypeVar("T")


@dataclass(frozen=True)
class Score:
    """A learner's mean loss per row, over all splits. They are None if it gave no answer.

    `spread` is the standard deviation of the test error between splits. `true_error` is over every instance.
    The test rows that it could not classify are `unclassified`, and count as errors.
    """

    learner: str
    train_error: Error | None = None
    test_error: Error | None = None
    spread: float | None = None
    true_error: Error | None = None
    unclassified: tuple[int, ...] = ()

    def facts(self) -> dict[str, Any]:
        """The errors for programs."""
        errors = {key: as_json(getattr(self, key)) for key in ("train_error", "test_error", "true_error")}
        return facts_of(self, "learner", "spread", "unclassified") | errors


class Experiment:
    """The examples, the learners and the way to test them that the arguments of `compare` describe."""

    def __init__(
        self,
        data: Dataset,
        learners: Any,
        *,
        test: Dataset | None = None,
        loss: str = "0-1",
        cost: str | Iterable[object] | None = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        splitting = {name: options.pop(name) for name in _SPLITTING if name in options}
        require_examples(data)
        self.settings = settings = Settings.of(options, seed)
        self.learners = named(learners if isinstance(learners, list | tuple) else [learners], settings)
        data.require_complete()
        if data.target.positive is None:
            classes = data.target.classes
            # First weights, and a meaning for zero, are about the positive class.
            is_one_sided = settings.start or settings.zero or (loss == "squared" and len(classes) > 2)
            if is_one_sided or any(learner.classes < len(classes) for learner in self.learners):
                data.target.require_positive()
            if len(classes) == 2:
                data, test = data.with_positive(classes[0]), test and test.with_positive(classes[0])
        self.rows, self.test = CostedRows.of(data, loss, cost), None
        self.loss = f"the {loss} loss" if cost is None else "the cost of a mistake"
        if test is None:
            name, self._splits = scheme(len(data), **splitting)
            self.scheme = f"{name}, seed {seed}"
            return
        if any(value != _SPLITTING[name] for name, value in splitting.items()):
            raise InputError(
                f"{option('test')} takes the place of {listing(map(option, _SPLITTING))}; keep one"
            )
        require_examples(test)
        if (test.domain.names, test.target.positive) != (data.domain.names, data.target.positive):
            raise InputError("the test rows were read otherwise than the others; use load(file, like=data)")
        if not isinstance(cost, str | None):
            raise InputError("test rows need costs of their own; name a column that both tables have")
        self.test = CostedRows.of(test, loss, cost)
        self._splits = lambda _: [(np.arange(len(data)), np.arange(len(test)))]
        self.scheme = f"{plural(len(test), 'test row')} from {test.reading.source}"
        if notes := [note for note in test.reading.notes if note not in data.reading.notes]:
            self.scheme += f" ({'; '.join(notes)})"

    @cached_property
    def knows_truth(self) -> bool:
        """Whether the rows are a whole truth table. A lone column of names is not taken for one."""
        data = self.rows.data
        kinds = [type(feature) for feature in data.domain]
        if self.test or NumericFeature in kinds or kinds == [CategoricalFeature]:
            return False
        with suppress(LimitError):
            return len(data) == data.domain.size == len(set(data.first_indices.tolist()))
        return False

    def splits(self) -> Iterable[TrainTest]:
        """The same splits each time, so that all learners meet the same rows."""
        return self._splits(np.random.default_rng(self.settings.seed))

    def train(self, learner: Learner, data: Dataset) -> Learned:
        """A learner's hypothesis. Ending with none is reported as running out of time is."""
        hypothesis = learner(data, self.settings)
        if hypothesis.failure:
            raise LimitError(f"{learner.name} has no hypothesis, since {hypothesis.failure}")
        return hypothesis

    def score(self, learner: Learner, splits: Iterable[TrainTest] | None = None) -> Score:
        """Train and test a learner on each split."""
        trials, unclassified = [], set()
        for number, (train, test) in enumerate(splits or self.splits(), 1):
            check_time(f"split {number:,}")
            hypothesis, parts = self.trial(learner, train, test)
            losses, lost = zip(*(part.loss(hypothesis) for part in parts), strict=True)
            trials.append([(loss, len(part.data)) for loss, part in zip(losses, parts, strict=True)])
            unclassified.update(lost[1])
        trains, tests, *truths = zip(*trials, strict=True)
        spread = stdev(float(loss) / rows for loss, rows in tests) if len(tests) > 1 else None
        truth = _mean(truths[0]) if truths else None
        return Score(learner.name, _mean(trains), _mean(tests), spread, truth, tuple(sorted(unclassified)))

    def for_each_learner(
        self, work: Callable[[Learner], T], blank: Callable[[str], T]
    ) -> tuple[tuple[T, ...], dict[str, Part[T]]]:
        """Do some work with each learner. One that fails or runs out of time leaves a blank, and a reason."""
        parts, answers = {}, []
        with timed("comparing learners"):
            for index, learner in enumerate(self.learners):
                share = 1 if index == len(self.learners) - 1 else 0.7
                part = Part(f"testing {learner.name}", partial(work, learner), share=share)
                parts[f"results[{index}]"] = part
                answers.append(part.value or blank(learner.name))
        if all(part.error for part in parts.values()):
            raise LimitError("; ".join(dict.fromkeys(str(part.error) for part in parts.values())))
        return tuple(answers), parts

    def trial(self, learner: Learner, train: Indices, test: Indices) -> tuple[Learned, list[CostedRows]]:
        """A hypothesis, with the rows to try it on: in training, in testing and, if known, in truth."""
        training, others = self.rows.take(train), self.test or self.rows
        if not self.knows_truth:
            others, test = others.take(test), np.arange(len(test))
        try:
            # The values of another file's rows are kept from the learner.
            seen, made = refit(training.data, training.data if self.test else others.data)
        except InputError:
            # The makers find no feature in so few rows, and without features any learner is left with this.
            hypothesis: Learned = majority(training.data, self.settings)
        else:
            if self.test:
                made = _with_gaps(refit(training.data, others.data)[1], seen.domain)
            training, others = replace(training, data=seen), replace(others, data=made)
            hypothesis = self.train(learner, _as_seen(seen, learner))
        parts = [training, others.take(test)]
        if self.knows_truth:
            parts.append(others)
        return hypothesis, parts


def as_json(error: Error | None) -> float | None:
    """An error as a JSON number."""
    return None if error is None else float(error)


def _mean(totals: Sequence[tuple[Error, int]]) -> Error:
    return sum((loss for loss, _ in totals), Fraction(0)) / sum(rows for _, rows in totals)


def _with_gaps(test: Dataset, seen: Domain) -> Dataset:
    """Test rows in which a missing number stays missing after binning, unless training had a bin for it."""
    plain, codes = original(test), test.codes.copy()
    for feature, column in zip(plain.domain, plain.codes.T, strict=True):
        if feature.name in seen.names and MISSING not in seen[feature.name].values:
            codes[column < 0, test.domain.index(feature.name)] = -1
    return replace(test, codes=codes)


def _as_seen(train: Dataset, learner: Learner) -> Dataset:
    """The training rows, over a domain without the values that only other rows have brought into it."""
    features, codes = list(train.domain), train.codes.copy()
    for index, feature in enumerate(features):
        if isinstance(feature, NumericFeature) and isinstance(feature, learner.narrows):
            used, codes[:, index] = np.unique(codes[:, index], return_inverse=True)
            features[index] = feature.from_sorted(feature.name, [feature.values[code] for code in used])
        elif isinstance(feature, learner.narrows):
            seen = {code: new for new, code in enumerate(dict.fromkeys(codes[:, index].tolist()))}
            features[index] = type(feature)(feature.name, tuple(feature.values[code] for code in seen))
            codes[:, index] = [seen[code] for code in codes[:, index].tolist()]
    if features == list(train.domain):
        return train
    return replace(train, domain=Domain(features), codes=codes, unlabelled=())
