"""Learners from scikit-learn. Those that are linear are turned into threshold units."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from importlib import import_module
from itertools import chain
from typing import Any

import numpy as np

from hypspace.data import BooleanFeature, Dataset, Domain, NumericFeature
from hypspace.errors import InputError, LimitError
from hypspace.learning.learned import Floats, Learned, Unit, float_columns
from hypspace.learning.settings import Settings
from hypspace.limits import check_time
from hypspace.linear.columns import Encoding, column_names
from hypspace.logic import Column, Raised, Truths
from hypspace.logic.rules import Quantity
from hypspace.report import plural
from hypspace.solvers.worker import interruptibly

# scikit-learn's solvers cannot be interrupted, so their work is bounded: steps, rows, and steps times rows.
LOGISTIC_STEPS = 2_000
SVM_ROWS = 10_000
SVM_WORK = 200_000_000
# The default number of passes of the multi-layer perceptron.
NETWORK_PASSES = 200

# A network stops when its loss has fallen by less than this in so many passes.
_LEAST_GAIN, _PATIENCE = 1e-3, 10


@dataclass(frozen=True, repr=False)
class SklearnModel(Learned):
    """A scikit-learn classifier, fitted on a column for each of `quantities`."""

    quantities: tuple[Quantity, ...]
    classifier: Any = field(compare=False)

    def accepts(self, data: Dataset) -> Truths:
        return self._ask(self.classifier.predict, data) == 1

    def is_wrong(self, data: Dataset) -> Truths:
        if data.target.positive is not None:
            return super().is_wrong(data)
        said = self._ask(self.classifier.predict, data)
        return np.array(self.data.target.classes)[said] != np.array(data.target.classes)[data.labels]

    def outputs(self, data: Dataset) -> Floats:
        if not hasattr(self.classifier, "predict_proba"):
            return super().outputs(data)
        return self._ask(self.classifier.predict_proba, data)[:, 1]

    def _ask(self, method: Any, data: Dataset) -> Any:
        return np.asarray(interruptibly(partial(method, float_columns(self.quantities, data))))


class LogOdds(Learned):
    """A unit whose score is the log odds of the positive class."""

    def outputs(self, data: Dataset) -> Floats:
        assert self.unit
        # The logistic function, in a form that cannot overflow.
        return (1 + np.tanh(self.unit.scores(data) / 2)) / 2


@dataclass(frozen=True, repr=False)
class Likeliest(Learned):
    """The likeliest of several classes, from the log `odds` of each against the `first`."""

    first: str
    odds: dict[str, Unit]

    def is_wrong(self, data: Dataset) -> Truths:
        scores = [np.zeros(len(data)), *(unit.scores(data) for unit in self.odds.values())]
        said = np.array([self.first, *self.odds])[np.argmax(scores, axis=0)]
        return said != np.array(data.target.classes)[data.labels]


def targets(data: Dataset) -> Any:
    """1 for positive and 0 for negative; or with no positive class, the index of each row's class."""
    return data.labels if data.target.positive is None else data.positive.astype(int)


def require_scikit_learn(user: str) -> None:
    """Load scikit-learn before the clock starts, or say how to install it."""
    try:
        import_module("sklearn")
    except ImportError:
        command = 'pip install "hypspace[learn]"'
        raise InputError(f"{user} needs scikit-learn; install it with: {command}") from None


def naive_bayes(data: Dataset, settings: Settings) -> Learned:
    """The class under which a row is likeliest, if its features are independent within each class."""
    method = "Naive Bayes, with add-one smoothing of counts and a normal density for each number."
    if data.target.positive is not None:
        return LogOdds(data, method, unit=_log_odds(data))
    names, (first, *others) = data.target.classes, np.unique(data.labels)
    pairs = {names[each]: data.take(np.flatnonzero(np.isin(data.labels, [first, each]))) for each in others}
    odds = {name: _log_odds(rows.with_positive(name)) for name, rows in pairs.items()}
    return Likeliest(data, method, names[first], odds)


def _log_odds(data: Dataset) -> Unit:
    """Each feature adds its own log odds, so the sum is linear: in x and x², where x is numeric."""
    odds = dict.fromkeys(Encoding(data.domain).quantities, Fraction(0))
    threshold = Fraction(math.log((~data.positive).sum() / data.positive.sum()))
    for quantity, weight in chain(_counted_odds(data), _normal_odds(data)):
        if quantity is None:
            threshold -= weight
        else:
            odds[quantity] = weight
    return Unit(column_names(odds), tuple(odds), (*odds.values(), threshold), is_exact=False)


def _counted_odds(data: Dataset) -> Iterator[tuple[Quantity | None, Fraction]]:
    """The log odds of each value of the features that are not numeric. None stands for a constant."""
    from sklearn.naive_bayes import CategoricalNB

    features = [feature for feature in data.domain if not isinstance(feature, NumericFeature)]
    if not features:
        return
    model = CategoricalNB(min_categories=[len(feature.values) for feature in features])
    _fit(model, data.codes[:, [data.domain.index(feature.name) for feature in features]], data)
    for feature, (negative, positive) in zip(features, model.feature_log_prob_, strict=True):
        odds = list(map(Fraction, positive - negative))
        if isinstance(feature, BooleanFeature):
            yield None, odds[False]
            odds = [odds[True] - odds[False]]
        yield from zip(Encoding(Domain([feature])).quantities, odds, strict=True)


def _normal_odds(data: Dataset) -> Iterator[tuple[Quantity | None, Fraction]]:
    """The log ratio of two normal densities, multiplied out exactly, since its terms nearly cancel."""
    from sklearn.naive_bayes import GaussianNB

    for feature in data.domain:
        if not isinstance(feature, NumericFeature):
            continue
        check_time(feature.name)
        x = Column(feature.name)
        values = float_columns([x], data)
        if np.ptp(values) < 1e-100:
            continue
        model = _fit(GaussianNB(), values, data)
        (mean0, mean1), (var0, var1) = (map(Fraction, each.ravel()) for each in (model.theta_, model.var_))
        yield Raised(x, 2), (1 / var0 - 1 / var1) / 2
        yield x, mean1 / var1 - mean0 / var0
        yield None, (mean0**2 / var0 - mean1**2 / var1 + Fraction(math.log(var0 / var1))) / 2


class _Ridged:
    """A covariance that can be inverted even along a direction in which neither class varies."""

    def fit(self, rows: Floats) -> None:
        centred = rows - rows.mean(axis=0)
        self.covariance_ = centred.T @ centred / len(rows) + 1e-9 * np.eye(rows.shape[1])


def fisher(data: Dataset, settings: Settings) -> Learned:
    """The direction that best parts the two means, measured against the spread within the classes."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    method = "Fisher's linear discriminant."
    model = LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=_Ridged())
    # The discriminant does not depend on the scale of a column, but the ridge would.
    scaler = StandardScaler()
    # scikit-learn wants more rows than classes. Taking each row twice changes no mean or covariance.
    rows = data.take(np.arange(len(data)).repeat(2)) if len(data) == len(set(targets(data))) else data
    found = fitted(make_pipeline(scaler, model), rows, method)
    if data.target.positive is None:
        return found
    weights = model.coef_[0] / scaler.scale_
    threshold = weights @ scaler.mean_ - model.intercept_[0]
    return LogOdds(data, method, unit=Unit.over(Encoding(data.domain), [*weights, threshold]))


def logistic(data: Dataset, settings: Settings) -> Learned:
    """The weights under which the labels are likeliest, less a penalty on their squares."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(tol=1e-8, max_iter=LOGISTIC_STEPS, fit_intercept=not settings.no_bias)
    return _linear(LogOdds, model, data, settings, "Logistic regression, with an L2 penalty and C = 1.")


def svm(data: Dataset, settings: Settings) -> Learned:
    """The widest margin, less a penalty for each row inside it."""
    from sklearn.svm import SVC, LinearSVC

    if len(data) > SVM_ROWS:
        raise LimitError(f"the SVM takes up to {SVM_ROWS:,} rows; use fewer, or logistic")
    options = {"tol": 1e-6, "max_iter": min(SVM_WORK // len(data), 10**6)}
    model = SVC(kernel="linear", **options)
    if settings.no_bias:
        model = LinearSVC(loss="hinge", fit_intercept=False, random_state=settings.seed, **options)
    method = "A linear support vector machine, with a soft margin and C = 1."
    return _linear(Learned, model, data, settings, method)


def _linear(kind: type[Learned], model: Any, data: Dataset, settings: Settings, method: str) -> Learned:
    """A fitted linear model: with a positive class, as a threshold unit."""
    found = fitted(model, data, method)
    if data.target.positive is None:
        return found
    if settings.no_bias:
        method += " It has no bias."
    if np.max(model.n_iter_) >= model.max_iter:
        method += " It ran out of steps before it converged; rescaling the features helps."
    threshold = 0.0 if settings.no_bias else -model.intercept_[0]
    return kind(data, method, unit=Unit.over(Encoding(data.domain), [*model.coef_[0], threshold]))


def neighbours(data: Dataset, settings: Settings, count: int = 1) -> Learned:
    """Remember every row, and answer as the nearest ones do: all of them, if they are fewer than `count`."""
    from sklearn.neighbors import KNeighborsClassifier

    count = min(count, len(data))
    method = f"The vote of the {plural(count, 'nearest neighbour')}, by Euclidean distance."
    # Brute force expands the squares, which loses the differences between large numbers.
    numeric = data.domain.has_numbers
    return fitted(KNeighborsClassifier(count, algorithm="kd_tree" if numeric else "brute"), data, method)


def network(data: Dataset, settings: Settings, batch: int = 200) -> Learned:
    """Two hidden layers of 32 units, trained by Adam on the cross entropy until that stops falling."""
    from sklearn.compose import make_column_transformer
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    quantities = Encoding(data.domain).quantities
    numeric = [index for index, quantity in enumerate(quantities) if isinstance(quantity, Column)]
    scaler = make_column_transformer((StandardScaler(), numeric), remainder="passthrough")
    rows = scaler.fit_transform(float_columns(quantities, data))
    rate = float(settings.rate or 0.01)
    size, random = min(batch, len(data)), np.random.RandomState(settings.seed)
    model = MLPClassifier((32, 32), learning_rate_init=rate, batch_size=size, random_state=random)
    # A pass at a time, so that no work goes on past the time limit.
    for number in range(1, (settings.passes or NETWORK_PASSES) + 1):
        check_time(f"pass {number:,}")
        losses = _fit(model, rows, data, "partial_fit", classes=np.unique(targets(data))).loss_curve_
        if number > _PATIENCE and min(losses[:-_PATIENCE]) - min(losses) < _LEAST_GAIN:
            break
    method = (
        f"A multi-layer perceptron with 2 hidden layers of 32 units: Adam at rate {rate:g}, "
        f"{plural(number, 'pass', 'passes')}, cross entropy {losses[-1]:.4f}."
    )
    return SklearnModel(data, method, quantities, make_pipeline(scaler, model))


def copy_of(classifier: Any, data: Dataset, settings: Settings) -> Learned:
    """Fit a fresh copy of a user's classifier. Random choices that it leaves open follow the seed."""
    from sklearn.base import clone

    copy = clone(classifier)
    for name, value in copy.get_params().items():
        if name.endswith("random_state") and value is None:
            copy.set_params(**{name: settings.seed})
    return fitted(copy, data, f"{classifier}.")


def fitted(model: Any, data: Dataset, method: str) -> SklearnModel:
    """A classifier fitted on the columns of a dataset, and its `targets`."""
    quantities = Encoding(data.domain).quantities
    return SklearnModel(data, method, quantities, _fit(model, float_columns(quantities, data), data))


def _fit(model: Any, rows: Any, data: Dataset, how: str = "fit", **options: Any) -> Any:
    """The model, fitted. scikit-learn reads no clock, so it works where it can be left behind."""
    # On matrices this small, threads spend longer waiting for each other than working.
    with _threads().limit(limits=1, user_api="blas"), warnings.catch_warnings(action="ignore"):
        try:
            interruptibly(partial(getattr(model, how), rows, targets(data), **options))
        except ValueError as error:
            raise InputError(f"{type(model).__name__} cannot learn from these rows: {error}") from error
    return model


@cache
def _threads() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
