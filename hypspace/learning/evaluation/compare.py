"""The errors of some learners on rows that they did not see: `compare`, curves, selection and Badges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hypspace.data import CategoricalFeature, Dataset, DatasetResult
from hypspace.errors import Advice, InputError, LimitError, listing, option, whole_number
from hypspace.features import TextFeatures, make_features, original
from hypspace.learning import sklearn_models
from hypspace.learning.evaluation.experiment import CostedRows, Error, Experiment, Score, as_json
from hypspace.learning.halving import log2
from hypspace.learning.learned import Learned
from hypspace.learning.learners import Learner, require_examples
from hypspace.learning.settings import exact_number
from hypspace.limits import Part, timed
from hypspace.logic import Rule
from hypspace.report import Block, Heading, Line, Plot, Points, Table, Text, Tone, decimal, facts_of, plural
from hypspace.spaces import explored

ERROR_TITLES = {
    "train_error": "training error",
    "test_error": "test error",
    "spread": "± between splits",
    "true_error": "true error",
}


@dataclass(frozen=True, repr=False)
class Evaluation(DatasetResult):
    """A result about several learners, with one of its `parts` for each, and how they were tested."""

    data: Dataset
    parts: Mapping[str, Part[Any]] = field(compare=False)
    scheme: str
    loss: str


@dataclass(frozen=True, repr=False)
class Comparison(Evaluation):
    """A `Score` for each learner. On these rows no function has a smaller error than `bayes_error`."""

    title = "Comparing learners"

    results: tuple[Score, ...]
    bayes_error: Fraction

    @property
    def best(self) -> tuple[str, ...]:
        """The learners that tie for the least test error."""
        least = min(score.test_error for score in self.results if score.test_error is not None)
        return tuple(score.learner for score in self.results if score.test_error == least)

    def blocks(self) -> Iterator[Block]:
        yield Text(f"Tested by {self.scheme}. An error is the mean per row of {self.loss}.")
        if len(self.results) > 1:
            yield Text(f"Least test error: {listing(self.best)}.", tone=Tone.STRONG)
        yield _table(["learner"], [[score.learner] for score in self.results], self.results, ERROR_TITLES)
        for score in self.results:
            if lost := score.unclassified:
                rows_lost = f"{plural(len(lost), 'test row')}, each counted as an error: {listing(lost)}"
                yield Text(f"{score.learner} cannot classify {rows_lost}.", tone=Tone.NEGATIVE)
        if any(score.true_error is not None for score in self.results):
            yield Text(f"The true error is exact: it is over all {len(self.data):,} instances.")
        if self.bayes_error:
            yield Text(
                f"Some rows conflict, so on these {len(self.data):,} rows no function gets under "
                f"the Bayes error, {show_error(self.bayes_error)}."
            )
        yield self._plot()

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "scheme", "loss", "results", "best") | {"bayes_error": float(self.bayes_error)}

    def _plot(self) -> Plot:
        layers = []
        # Each kind of error is lifted by its own amount, so that equal ones do not hide each other.
        for key, tone, lift in _MARKERS:
            errors = enumerate(getattr(score, key) for score in self.results)
            if points := [(float(error), lift - index) for index, error in errors if error is not None]:
                layers.append(Points(points, tone, ERROR_TITLES[key]))
        names = [(-index, score.learner) for index, score in enumerate(self.results)]
        return Plot("errors", "The errors of each learner.", ["error", "learner"], layers, ticks=[[], names])


_MARKERS = (
    ("train_error", Tone.NEGATIVE, 0.15),
    ("test_error", Tone.POSITIVE, 0),
    ("true_error", Tone.PLAIN, -0.15),
)


def show_error(error: Error | None) -> str:
    """An error in a table."""
    return "not computed" if error is None else f"{float(error):.4f}"


def _table(header: list[str], rows: list[list[str]], scores: Sequence[Score], keys: Iterable[str]) -> Table:
    """Rows with the errors of a score after each. A kind of error that no score has is left out."""
    for key in keys:
        if any(getattr(score, key) is not None for score in scores):
            header.append(ERROR_TITLES[key])
            for row, score in zip(rows, scores, strict=True):
                row.append(show_error(getattr(score, key)))
    return Table(header, rows, align="l" + "r" * (len(header) - 1))


def compare(data: Dataset, learners: Any, **options: Any) -> Comparison:
    """Test learners on the same splits. Each is a name, a space, or any scikit-learn classifier.

    The splits are by `cv` (10 by default, or `"loo"`), `holdout` or `bootstrap`, done `repeats` times from
    `seed`; or `test` gives rows to test on. `loss` is `"0-1"` or `"squared"`; `cost` is a column or a list
    with the cost of a mistake on each row. The options of `learn` go to the learners that heed them.

    >>> from hypspace import truth_table
    >>> compare(truth_table("a xor b"), ["majority"], cv="loo").results[0].test_error
    Fraction(1, 1)
    """
    experiment = Experiment(data, learners, **options)
    results, parts = experiment.for_each_learner(experiment.score, Score)
    bayes_error = experiment.rows.bayes_error()
    return Comparison(data, parts, experiment.scheme, experiment.loss, results, bayes_error)


# The default sizes, as shares of the training rows.
_SHARES = (0.05, 0.1, 0.2, 0.4, 0.7, 1)


@dataclass(frozen=True, repr=False)
class LearningCurve(Evaluation):
    """For each learner, in `results`, a `Score` for each of the `sizes`."""

    title = "Learning curve"

    sizes: tuple[int, ...]
    results: tuple[tuple[Score, ...], ...]

    def blocks(self) -> Iterator[Block]:
        yield Text(
            f"Tested by {self.scheme}, with a random part of the training rows. "
            f"An error is the mean per row of {self.loss}."
        )
        scores = [score for curve in self.results for score in curve]
        rows = [[curve[0].learner, f"{size:,}"] for curve in self.results for size in self.sizes]
        yield _table(["learner", "training rows"], rows, scores, ["train_error", "test_error", "true_error"])
        lines = []
        for index, curve in enumerate(self.results):
            for mark, part, key in ((1, "test", "test_error"), (2, "training", "train_error")):
                if curve[0].test_error is not None:
                    points = list(zip(self.sizes, (float(getattr(each, key)) for each in curve), strict=True))
                    lines.append(Line(points, legend=f"{curve[0].learner}, {part}", mark=2 * index + mark))
        yield Plot("curve", "Errors by the number of training rows.", ["training rows", "error"], lines)

    def facts(self) -> dict[str, Any]:
        results = []
        for curve in self.results:
            points = [{"rows": size} | score.facts() for size, score in zip(self.sizes, curve, strict=True)]
            results.append(curve[-1].facts() | {"curve": points})
        return facts_of(self, "scheme", "loss", "sizes") | {"results": results}


def learning_curve(
    data: Dataset, learners: Any, *, sizes: Iterable[int] | None = None, **options: Any
) -> LearningCurve:
    """Run `compare` with ever more of each split's training rows, and the same test rows.

    >>> from hypspace import truth_table
    >>> learning_curve(truth_table("a and b", "a,b,c,d,e"), "tree", cv=4).sizes
    (1, 2, 5, 10, 17, 24)
    """
    experiment = Experiment(data, learners, **options)
    most = min(len(train) for train, _ in experiment.splits())
    wanted = [max(1, round(share * most)) for share in _SHARES] if sizes is None else sizes
    chosen = tuple(sorted({whole_number("a number of training rows", size, 1, most) for size in wanted}))
    if not chosen:
        raise InputError("the sizes are empty; give at least one number of training rows")

    def score(learner: Learner, size: int) -> Score:
        # The same draws for each size, so that each training set holds the smaller ones.
        random = np.random.default_rng([experiment.settings.seed, 1])
        splits = ((np.sort(random.permutation(train)[:size]), test) for train, test in experiment.splits())
        return experiment.score(learner, splits)

    results, parts = experiment.for_each_learner(
        lambda learner: tuple(score(learner, size) for size in chosen),
        lambda name: (Score(name),) * len(chosen),
    )
    return LearningCurve(data, parts, experiment.scheme, experiment.loss, chosen, results)


@dataclass(frozen=True)
class Candidate:
    """A learner's score, and its hypothesis from all rows. `complexity` is log2 |H|."""

    learner: str
    score: Error | None = None
    hypothesis: Learned | None = None
    complexity: float | None = None

    def facts(self) -> dict[str, Any]:
        """The candidate for programs."""
        found = (
            facts_of(self.hypothesis, "errors", "rule") if self.hypothesis else {"errors": None, "rule": None}
        )
        facts = {"learner": self.learner, **found, "score": as_json(self.score)}
        return facts if self.complexity is None else facts | {"complexity": self.complexity}


@dataclass(frozen=True, repr=False)
class ModelSelection(Evaluation):
    """Candidates with their scores. The one with the least is `chosen`; a tie goes to the earlier."""

    title = "Model selection"

    method: str
    results: tuple[Candidate, ...]

    @property
    def tied(self) -> list[Candidate]:
        """The candidates with the least score."""
        least = min(each.score for each in self.results if each.score is not None)
        return [each for each in self.results if each.score == least]

    @property
    def chosen(self) -> Candidate:
        """The first candidate with the least score."""
        return self.tied[0]

    def __repr__(self) -> str:
        return f"<{self.chosen.learner} is chosen>"

    def blocks(self) -> Iterator[Block]:
        penalised = self.chosen.complexity is not None
        yield Text(self.method)
        others = listing(each.learner for each in self.tied[1:])
        ties = f", which ties with {others}" if others else ""
        among = " among those computed" if self.incomplete else ""
        yield Heading(f"Chosen{among}: {self.chosen.learner}{ties}")
        if (found := self.chosen.hypothesis) and found.rule is not None:
            yield Text(found.rule.formula(), f" has {plural(found.errors, 'error')} on all rows.")
        rows = []
        for each in self.results:
            errors = f"{each.hypothesis.errors:,}" if each.hypothesis else ""
            bits = "" if each.complexity is None else f"{each.complexity:.4f}"
            rows.append([each.learner, errors, bits, show_error(each.score)])
        header = ["learner", "errors", "log2 |H|", "score" if penalised else "validation error"]
        yield Table(header, rows, align="lrrr").only([0, 1, 2, 3] if penalised else [0, 1, 3])
        yield self._plot(header[-1])

    def _plot(self, measure: str) -> Plot:
        scored = [(each, -index) for index, each in enumerate(self.results) if each.score is not None]
        points = [(float(each.score or 0), height) for each, height in scored]
        chosen = [point for point, (each, _) in zip(points, scored, strict=True) if each is self.chosen]
        layers = [Points(points, Tone.POSITIVE), Points(chosen, legend="chosen", ringed=True)]
        names = [(-index, each.learner) for index, each in enumerate(self.results)]
        return Plot("scores", "The score of each candidate.", [measure, "learner"], layers, ticks=[[], names])

    def facts(self) -> dict[str, Any]:
        names = {"chosen": self.chosen.learner, "tied": [each.learner for each in self.tied]}
        return facts_of(self, "method", "results") | names


def select(data: Dataset, learners: Any = None, *, alpha: object = None, **options: Any) -> ModelSelection:
    """Choose among learners, by default the best hypothesis in each space that `explore` tries.

    With `alpha` the score is errors + α × log2 |H|, where log2 |H| is the bits that name a hypothesis.
    Without it the score is the test error of `compare`, whose options apply.

    >>> from hypspace import load
    >>> select(load("four-features"), alpha=0.1)
    <monotone-m-of-n is chosen>
    """
    require_examples(data)
    penalty = None if alpha is None else _alpha(alpha, options)
    experiment = Experiment(data, learners or explored(data.domain), **options)
    rows = experiment.rows.data

    def candidate(learner: Learner) -> Candidate:
        if penalty is None:
            error = experiment.score(learner).test_error
            return Candidate(learner.name, error, experiment.train(learner, rows))
        if learner.space is None:
            problem = f"{option('alpha')} penalises the size of a space, and {learner.name} has none"
            raise InputError(f"{problem}; name only spaces")
        bits, found = log2(learner.space.fit(rows).size), experiment.train(learner, rows)
        if bits > 10**100:
            raise LimitError("a space's size is past 2^(10^100), too large for a penalty")
        return Candidate(learner.name, len(found.wrong_rows) + penalty * Fraction(bits), found, float(bits))

    candidates, parts = experiment.for_each_learner(candidate, Candidate)
    if penalty is None:
        method = f"Chosen by {experiment.scheme}. "
        method += "The winner's validation error flatters it: test it on other rows."
    else:
        method = f"Chosen by errors + {decimal(penalty)} × log2 |H|, the bits that name a hypothesis."
    if rows.target.positive != data.target.positive:
        method += f" A rule says which rows are {rows.target.positive}."
    return ModelSelection(data, parts, experiment.scheme, experiment.loss, method, candidates)


def _alpha(given: object, options: dict[str, Any]) -> Fraction:
    if unused := sorted(options.keys() - {"seed", "space"}):
        raise InputError(
            f"{option('alpha')} counts errors on all rows, and validates nothing",
            Advice("leave out {}", **{unused[0]: ...}),
        )
    alpha = exact_number(option("alpha"), given)
    if alpha < 0:
        raise InputError(f"{option('alpha')} is {given}; give the cost of a bit in errors, 0 or more")
    return alpha


# The lecture's figures.
_TESTED = Fraction(60, 294)
_NETWORK = {"rate": "0.0005", "passes": 500}
_BATCH = 16


@dataclass(frozen=True, repr=False)
class Badges(Comparison):
    """The `results` of the network on words, of the network on characters, and of the one-test `rule`."""

    title = "The Badges experiment"

    rule: Rule

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        yield Text("The single test, chosen on the training names: ", self.rule.formula())

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"rule": str(self.rule)}


def badges(data: Dataset, *, positions: int = 5, seed: int = 0) -> Badges:
    """Train on four in five of some labelled names, and test on the rest: 234 and 60 of the game's 294.

    A network with 2 hidden layers of 32 units is given the words of a name, and then its first `positions`
    characters and its last. The rule tests one such character, or whether it is a vowel.
    """
    require_examples(data)
    names = original(data)
    if [type(feature) for feature in names.domain] != [CategoricalFeature]:
        raise InputError("the Badges experiment needs one column of names, and their labels")

    def experiment(kinds: list[str], learner: str, **options: Any) -> Experiment:
        made = make_features(names, TextFeatures(names.domain.names[0], kinds, positions=positions))
        return Experiment(made, learner, holdout=_TESTED, seed=seed, **options)

    def network(name: str, kind: str) -> Score:
        trial = experiment([kind], "mlp", **_NETWORK)
        learner = replace(trial.learners[0], name=name, train=partial(sklearn_models.network, batch=_BATCH))
        with timed(f"training the {name}"):
            return trial.score(learner)

    networks = network("network on words", "words"), network("network on characters", "letters")
    trial = experiment(["vowels", "letters"], "tree:1")
    stump = replace(trial.learners[0], name="single test")
    [split] = trial.splits()
    rule = trial.trial(stump, *split)[0].rule
    assert rule is not None
    results = (*networks, trial.score(stump))
    bayes_error = CostedRows.of(names).bayes_error()
    return Badges(names, {}, trial.scheme, trial.loss, results, bayes_error, rule)
