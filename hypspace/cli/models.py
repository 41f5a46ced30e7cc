"""The commands that fit a model: `separate`, `tree`, `learn` and `compare`.

Each flag is a field of `TreeFlags` or `SeparateFlags`, named like the keyword that it is passed to.
"""

from dataclasses import Field, dataclass, fields, make_dataclass
from typing import Annotated, Any

from typer import Typer

import hypspace as hs
from hypspace.cli.running import Flag, Limit, Seed, answering, space_flag
from hypspace.cli.source import Source
from hypspace.errors import InputError, LimitError
from hypspace.learning.settings import Settings
from hypspace.limits import SHOWN

app = Typer()


_BLOW_UP = "The fewest new variables among products, terms or powers; or dnf, one for each DNF term."


@dataclass(frozen=True)
class SeparateFlags:
    """The keywords of `separate`."""

    add: Annotated[
        list[str] | None,
        Flag("A new variable, such as 'z := x1 and x2' or 'z := x^2'. Repeatable.", "VARIABLE"),
    ] = None
    blow_up: Annotated[str | None, Flag(_BLOW_UP, "KIND")] = None
    margin: Annotated[bool, Flag("Add the widest separator and the perceptron's mistake bound.")] = False
    no_bias: Annotated[bool, Flag("Separate through the origin, with θ = 0.")] = False
    kernel: Annotated[str | None, Flag("The widest separator under the kernel (x·z + 1)^D.", "poly:D")] = None
    network: Annotated[
        bool, Flag("Fit a network with one hidden layer of as few threshold units as can be.")
    ] = False
    smallest: Annotated[bool, Flag("Take the time to prove the weights smallest.")] = False


@app.command()
@answering
def separate(source: Source, flags: SeparateFlags, limit: Limit = SHOWN) -> "hs.report.Result":
    """Decide linear separability, and add variables if need be.

    Yes comes with integer weights, and no with a proof that there are none.
    """
    try:
        data = source.load()
    except LimitError:
        from hypspace.linear import separate_by_form

        # The truth table of a formula is too large, but its form may show its weights.
        rule = None if _given(flags) or source.positive else source.rule()
        if rule and (shown := separate_by_form(rule, source.domain(), limit)):
            return shown
        raise
    return hs.separate(data, limit=limit, **_given(flags))


@dataclass(frozen=True)
class TreeFlags:
    """The keywords of `grow_tree`."""

    criterion: Annotated[
        str | None, Flag("entropy (the default), gain-ratio, gini or majority-error.", "C")
    ] = None
    max_depth: Annotated[int | None, Flag("At most D tests on a path.", "D")] = None
    fill: Annotated[
        str | None, Flag("Fill missing values, instead of testing for ?.", "common|class|fractions")
    ] = None
    root: Annotated[str | None, Flag("Force the first test, such as Wind or 'x <= 2.5'.", "FEATURE")] = None
    ties: Annotated[bool, Flag("Count and list the trees that ties allow.")] = False
    smallest: Annotated[bool, Flag("The tree with the fewest leaves that fits.")] = False
    optimal: Annotated[bool, Flag("The fewest errors within --max-depth.")] = False
    alpha: Annotated[str | None, Flag("The least errors + A × leaves.", "A")] = None
    prune: Annotated[str | None, Flag("Prune the tree on these validation rows.", "FILE")] = None
    test: Annotated[str | None, Flag("Try the tree on other rows.", "FILE")] = None
    ask: Annotated[list[str] | None, Flag("Show the path that an instance takes.", "V1,V2,…")] = None


@app.command()
@answering
def tree(source: Source, flags: TreeFlags, limit: Limit = SHOWN) -> "hs.report.Result":
    """Grow a decision tree, or find the best, beside its DNF."""
    data, options = source.load(missing_numbers=True), _given(flags)
    for name in ("prune", "test"):
        if name in options:
            options[name] = hs.load(options[name], like=data, missing_numbers=True)
    return hs.grow_tree(data, limit=limit, **options)


def _given(flags: object) -> dict[str, Any]:
    """The flags that the user gave. The others keep the library's defaults."""
    return {name: value for name, value in vars(flags).items() if value is not None and value is not False}


_HELP = (
    "perceptron, winnow, lms, sgd, halving:SPACE, naive-bayes, fisher, logistic, svm, knn[:K], mlp, "
    "tree[:DEPTH], decision-list[:K], majority, or best:SPACE (or just SPACE)."
)


def _learners() -> list[str]:
    from hypspace.learning.learners import LEARNER_NAMES

    return [name.replace("K", "2") for name in LEARNER_NAMES]


WITH = Flag(_HELP, "LEARNER", names="--with", completions=_learners)


def _as_flag(option: Field[Any]) -> tuple[str, Any, Any]:
    help, metavar, typed = (option.metadata[key] for key in ("help", "metavar", "typed"))
    described = space_flag(help) if option.name == "space" else Flag(help, metavar)
    return option.name, Annotated[typed, described], option.default


LearnerOptions: Any = make_dataclass(
    "LearnerOptions", [_as_flag(each) for each in fields(Settings) if each.metadata]
)


@app.command()
@answering
def learn(
    learner: Annotated[str, WITH],
    options: LearnerOptions,
    source: Source,
    seed: Seed = 0,
    all_steps: Annotated[bool, Flag("Show every row, not only the mistakes.")] = False,
    ask: Annotated[list[str] | None, Flag("Score an instance. Repeatable.", "V1,V2,…")] = None,
    limit: Annotated[
        int | None, Flag("Show at most N items of each list (20, or 1,000 with --all-steps).", "N")
    ] = None,
) -> "hs.report.Result":
    """Run a learner, such as the perceptron, and show its steps."""
    return hs.learn(
        source.load(), learner, seed=seed, limit=limit, all_steps=all_steps, ask=ask or (), **vars(options)
    )


@dataclass(frozen=True)
class Evaluation:
    """Which rows are tested on, and what a mistake costs."""

    cv: Annotated[str | None, Flag("K folds (10), or leave one out.", "K|loo")] = None
    holdout: Annotated[str | None, Flag("Test on this share of the rows.", "F")] = None
    bootstrap: Annotated[int | None, Flag("Train on N samples drawn with replacement.", "N")] = None
    repeats: Annotated[int | None, Flag("Split N times; with --holdout, random subsampling.", "N")] = None
    test: Annotated[str | None, Flag("Test on the rows of FILE.", "FILE")] = None
    loss: Annotated[str | None, Flag("The loss.", "0-1|squared")] = None
    cost: Annotated[str | None, Flag("The column with the cost of a mistake on each row.", "NAME")] = None


@app.command()
@answering
def compare(
    *,
    learners: Annotated[list[str] | None, WITH] = None,
    curve: Annotated[bool, Flag("Show the errors by the number of training rows.")] = False,
    sizes: Annotated[
        list[int] | None, Flag("A number of training rows for the curve.", "N", names="--size")
    ] = None,
    select: Annotated[bool, Flag("Choose a learner, or with no --with one of explore's spaces.")] = False,
    alpha: Annotated[str | None, Flag("Select by errors + A × log2 |H|, not by validation.", "A")] = None,
    testing: Evaluation,
    options: LearnerOptions,
    source: Source,
    seed: Seed = 0,
) -> "hs.report.Result":
    """Test learners on rows that they did not see.

    The rows are split by cross-validation, a holdout or the bootstrap.
    """
    data, given = source.load(), _given(testing) | _given(options)
    if testing.test is not None:
        given["test"] = hs.load(testing.test, like=data)
    selecting = select or alpha is not None
    if curve or sizes:
        if selecting:
            raise InputError("--curve does not go with --select or --alpha; keep one")
        return hs.learning_curve(data, learners or [], sizes=sizes or None, seed=seed, **given)
    if selecting:
        return hs.select(data, learners, alpha=alpha, seed=seed, **given)
    return hs.compare(data, learners or [], seed=seed, **given)
