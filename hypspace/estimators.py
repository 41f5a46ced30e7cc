"""Trees and rules as scikit-learn classifiers, for its pipelines, cross-validation and searches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Number
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("hypspace.estimators needs scikit-learn 1.6: pip install 'hypspace[learn]'") from error

from hypspace import check, grow_tree, limited, space
from hypspace.data import MISSING, Codes, Dataset, Domain, Reading
from hypspace.data.features import BooleanFeature, CategoricalFeature, Feature, NumericFeature
from hypspace.errors import InputError
from hypspace.logic import evaluate
from hypspace.sources import columns
from hypspace.sources.cells import BLANKS, TextColumn
from hypspace.sources.columns import OUTSIDE, CodedColumn, is_numeral, make_target
from hypspace.sources.formats.objects import text_column_of
from hypspace.sources.options import ColumnRef
from hypspace.sources.roles import find_column

__all__ = ["RuleClassifier", "TreeClassifier"]


@dataclass(kw_only=True, repr=False, eq=False)
class _Classifier(ClassifierMixin, BaseEstimator):
    """What both share: from X and y to a dataset, and from its classes back to the labels in y."""

    categorical: ColumnRef | Iterable[ColumnRef] | None = None
    time_limit: float | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _validated(self, X: Any, y: Any = "no_validation", reset: bool = False) -> Any:
        # numpy would turn the numbers in a list of mixed rows into text.
        X = np.array(X, object) if isinstance(X, list) else X
        # Some releases of scikit-learn turn a whole frame into floats if one column is Boolean.
        X = X.astype(object) if hasattr(X, "iloc") and X.ndim == 2 and len(set(X.dtypes)) > 1 else X
        # OneHotEncoder gives a sparse matrix.
        X = X.toarray() if hasattr(X, "toarray") else X
        return validate_data(self, X, y, reset=reset, dtype=None, ensure_all_finite=False)

    def _dataset(self, X: Any, y: Any, positive: object = None) -> Dataset:
        """The training examples. Unlike in `load`, every column is a feature, and its type counts."""
        label = getattr(y, "name", None)
        categories = [index for index, dtype in enumerate(getattr(X, "dtypes", ())) if _is_category(dtype)]
        X, y = self._validated(X, y, reset=True)
        check_classification_targets(y)
        self.classes_, indices = np.unique(y, return_inverse=True)
        labels = TextColumn.of([*map(str, self.classes_)], indices)
        label = label if label and isinstance(label, str) else "y"
        target = make_target(label, labels.words, None if positive is None else str(positive))
        names = [*getattr(self, "feature_names_in_", (f"x{index + 1}" for index in range(X.shape[1])))]
        named = {*categories, *_chosen_columns(self.categorical, names)}
        coded = [_encode(name, X[:, index], index in named) for index, name in enumerate(names)]
        domain, codes = _stack(coded)
        numbers = np.arange(1, len(y) + 1, dtype=np.int32)
        return Dataset(domain, target, codes, labels.codes, numbers, reading=Reading("X"))

    def _instances(self, X: Any) -> tuple[Domain, Codes]:
        """Rows to predict, over the training features with any new values added."""
        check_is_fitted(self, "result_")
        X, features = self._validated(X), self.result_.data.domain
        return _stack([_encode_like(feature, X[:, index]) for index, feature in enumerate(features)])

    def _labels(self, names: Iterable[str]) -> NDArray[Any]:
        """The labels that some class names stand for, of the type that `fit` was given."""
        indices = {str(label): index for index, label in enumerate(self.classes_)}
        # With one class in training, a rule may still say "not that one", for which there is no label.
        return self.classes_[[indices.get(name, 0) for name in names]]


@dataclass(kw_only=True, repr=False, eq=False)
class TreeClassifier(_Classifier):
    """ID3's tree, with a branch for each value of a feature, or an optimal tree.

    The options are those of `grow_tree`. `categorical` names columns of numbers that are to be read as names.
    `result_` holds the tree, which prints and draws itself.

    >>> tree = TreeClassifier().fit([["sun"], ["rain"], ["rain"]], [True, False, False])
    >>> tree.predict([["sun"], ["fog"]]), tree.result_.root
    (array([ True, False]), 'x1')
    """

    criterion: str = "entropy"
    max_depth: int | None = None
    fill: str | None = None
    smallest: bool = False
    optimal: bool = False
    alpha: float | Fraction | str | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree. A missing number cannot be a value of its own, so then `fill` defaults to common."""
        data = self._dataset(X, y)
        options = {name: value for name, value in self.get_params().items() if name != "categorical"}
        options["fill"] = self.fill or ("common" if (data.codes < 0).any() else None)
        with limited(time_limit=options.pop("time_limit")):
            self.result_ = grow_tree(data, **options)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. A value that a node has no branch for gets that node's majority."""
        domain, codes = self._instances(X)
        return self._labels(self.result_.router.ends(domain, codes).classes())

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the share of each class among the training rows at the node where it ends."""
        domain, codes = self._instances(X)
        tree = self.result_
        order = [tree.target.classes.index(str(label)) for label in self.classes_]
        # No training row reaches an empty branch, so it is sure of its parent's majority.
        sure = np.eye(len(order))
        counts = np.array([node.counts if node.rows else sure[node.label] for node in tree.nodes], float)
        counts /= counts.sum(axis=1, keepdims=True)
        ends = tree.router.ends(domain, codes)
        shares = np.zeros((len(codes), len(order)))
        np.add.at(shares, ends.rows, counts[ends.nodes] * ends.shares.astype(float)[:, None])
        return shares[:, order]


@dataclass(kw_only=True, repr=False, eq=False)
class RuleClassifier(_Classifier):
    """The simplest rule in a `space` that fits the training rows, or else the one with the fewest errors.

    The rule describes the `positive` class: by default a word such as yes, or else the class that sorts last.
    `rule_` holds it, `proven_` says whether no rule in the space makes fewer errors, and `result_` shows the
    rows that it gets wrong.

    >>> RuleClassifier().fit([[0, 0], [0, 1], [1, 1]], ["no", "no", "yes"]).rule_
    x1
    """

    space: Any = field(default="conjunctions", kw_only=False)
    positive: object = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        # A small space need not hold any rule that is good for the data.
        tags.classifier_tags.poor_score = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Find the rule."""
        data = self._dataset(X, y, self.positive)
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported, and y has {len(self.classes_):,} classes; "
                "set one against the rest, as in y == 'soft', or use TreeClassifier"
            )
        _refuse_missing_numbers(data.domain, data.codes)
        with limited(time_limit=self.time_limit):
            closest = space(self.space).fit(data).closest_rule
            self.rule_, self.proven_, self.result_ = closest.rule, closest.proven, check(closest.rule, data)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. A value that training never saw equals none of those in the rule."""
        domain, codes = self._instances(X)
        data = self.result_.data
        for index, feature in enumerate(data.domain):
            if isinstance(feature, BooleanFeature):
                # A third value is neither true nor false, so the commoner of the two stands in.
                codes[codes[:, index] > 1, index] = np.bincount(data.codes[:, index]).argmax()
        pairs = zip(data.domain, domain, strict=True)
        domain = Domain(old if isinstance(old, BooleanFeature) else new for old, new in pairs)
        _refuse_missing_numbers(domain, codes)
        return self._labels(map(data.target.spell, evaluate(self.rule_, domain, codes).tolist()))


def _is_category(dtype: object) -> bool:
    """Whether a column of pandas or polars is declared categorical."""
    return type(dtype).__name__ in ("CategoricalDtype", "Categorical", "Enum")


def _chosen_columns(given: Any, names: Sequence[str]) -> Iterable[int]:
    """The columns in `categorical`: names, indices from 0 as is usual in scikit-learn, or all."""
    if isinstance(given, str) and given == "all":
        return range(len(names))
    chosen: list[Any] = [] if given is None else [given] if isinstance(given, str | Number) else list(given)
    for each in chosen:
        if not isinstance(each, str) and (isinstance(each, bool | np.bool_) or each not in range(len(names))):
            raise InputError(f"categorical has {each!r}; give names, or indices from 0 to {len(names) - 1}")
    return [find_column(each, names) if isinstance(each, str) else each for each in chosen]


def _encode(name: str, values: NDArray[Any], named: bool) -> CodedColumn:
    """A training column: Boolean for truth values, numeric for other numbers, or else categorical."""
    if values.dtype.kind in "iuf" and _are_bits(values):
        return CodedColumn(BooleanFeature(name), values.astype(np.int32))
    if not named and (coded := _measured(name, values)) and not _are_bits(coded.feature.floats):
        return coded
    column = text_column_of(values)
    if len(column.words) == len(column.known) <= 2 and (spelling := columns.truth_spelling(column.words)):
        return columns.boolean(name, column, spelling)
    types = set(map(type, values[~column.among(BLANKS)]))
    if not named and types and all(issubclass(each, Number) and each is not bool for each in types):
        return _numeric(name, column)
    column = column.map(lambda word: word or MISSING)
    return CodedColumn(CategoricalFeature.seen(name, column.words), column.codes)


def _encode_like(feature: Feature, values: NDArray[Any]) -> CodedColumn:
    """A column to predict from. Values that the training feature lacks come after its own."""
    if isinstance(feature, NumericFeature):
        return _measured(feature.name, values) or _numeric(feature.name, text_column_of(values))
    if isinstance(feature, BooleanFeature) and _are_bits(values):
        return CodedColumn(feature, values.astype(np.int32))
    column = text_column_of(values).map(lambda word: word or MISSING)
    codes = columns.codes_in(feature, column)
    new = column.take(codes == OUTSIDE)
    codes[codes == OUTSIDE] = len(feature.values) + new.codes
    words = [*map(feature.spell, feature.values), *new.words]
    return CodedColumn(CategoricalFeature(feature.name, words), codes)


def _are_bits(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "biuf" and bool(((values == 0) | (values == 1)).all())


def _measured(name: str, values: NDArray[Any]) -> Any:
    """A column of plain, finite numbers, which need not be written out to be read exactly; or else None."""
    if values.dtype == object and set(map(type, values)) in ({float}, {int}):
        values = np.array(values.tolist())
    if values.dtype.kind not in "iuf" or not np.isfinite(values).all():
        return None
    numbers, codes = np.unique(values, return_inverse=True)
    return CodedColumn(NumericFeature.from_floats(name, numbers), codes.astype(np.int32))


def _numeric(name: str, column: TextColumn) -> CodedColumn:
    if not column.known:
        return CodedColumn(NumericFeature(name, [0]), np.full(len(column), -1, np.int32))
    for word in column.known:
        if not is_numeral(word) or "," in word:
            raise InputError(
                f"{name} is numeric, but row {column.first_row(word) + 1} has {word[:40]!r}; "
                "give a finite number (no inf), or list the column in categorical"
            )
    return columns.numeric(name, column, ".")


def _stack(coded: Sequence[CodedColumn]) -> tuple[Domain, Codes]:
    return Domain(each.feature for each in coded), np.stack([each.codes for each in coded], axis=1)


def _refuse_missing_numbers(domain: Domain, codes: Codes) -> None:
    for row, index in np.argwhere(codes < 0)[:1]:
        raise InputError(
            f"row {row + 1} has no number (NaN) for {domain.names[index]}, and a rule needs one; "
            "put SimpleImputer before it, or use TreeClassifier"
        )
