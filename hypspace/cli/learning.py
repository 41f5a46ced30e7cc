"""`hypspace learn` and `hypspace compare`."""

from dataclasses import Field, dataclass, fields, make_dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

import hypspace as hs
from hypspace.cli.models import given_flags
from hypspace.cli.running import Seed, answering, flag, space_flag
from hypspace.cli.source import Source
from hypspace.errors import InputError
from hypspace.learning.settings import Settings

if TYPE_CHECKING:
    from hypspace.report import Result

_HELP = (
    "perceptron, winnow, lms, sgd, halving:SPACE, naive-bayes, fisher, logistic, svm, knn[:K], mlp, "
    "tree[:DEPTH], decision-list[:K], majority, or best:SPACE (or just SPACE)."
)


def _learners() -> list[str]:
    from hypspace.learning.learners import LEARNER_NAMES

    return [name.replace("K", "2") for name in LEARNER_NAMES]


def learner_flag() -> Any:
    """`--with`, whose value the shell completes."""
    return Option("--with", metavar="LEARNER", help=_HELP, autocompletion=_learners)


def _as_flag(option: Field[Any]) -> tuple[str, Any, Any]:
    help, metavar, typed = (option.metadata[key] for key in ("help", "metavar", "typed"))
    name = f"--{option.name.replace('_', '-')}"
    described = space_flag(help) if option.name == "space" else flag(name, metavar, help)
    return option.name, Annotated[typed, described], option.default


LearnerOptions: Any = make_dataclass(
    "LearnerOptions", [_as_flag(each) for each in fields(Settings) if each.metadata]
)

app = Typer()


@app.command()
@answering
def learn(
    learner: Annotated[str, learner_flag()],
    options: LearnerOptions,
    source: Source,
    seed: Seed = 0,
    all_steps: Annotated[bool, flag("--all-steps", None, "Show every row, not only the mistakes.")] = False,
    ask: Annotated[list[str] | None, flag("--ask", "V1,V2,…", "Score an instance. Repeatable.")] = None,
    limit: Annotated[
        int | None, flag("--limit", "N", "Show at most N items of each list (20, or 1,000 with --all-steps).")
    ] = None,
) -> "Result":
    """Run a learner, such as the perceptron, and show its steps."""
    return hs.learn(
        source.load(), learner, seed=seed, limit=limit, all_steps=all_steps, ask=ask or (), **vars(options)
    )


@dataclass(frozen=True)
class Evaluation:
    """Which rows are tested on, and what a mistake costs."""

    cv: Annotated[str | None, flag("--cv", "K|loo", "K folds (10), or leave one out.")] = None
    holdout: Annotated[str | None, flag("--holdout", "F", "Test on this share of the rows.")] = None
    bootstrap: Annotated[
        int | None, flag("--bootstrap", "N", "Train on N samples drawn with replacement.")
    ] = None
    repeats: Annotated[
        int | None, flag("--repeats", "N", "Split N times; with --holdout, random subsampling.")
    ] = None
    test: Annotated[str | None, flag("--test", "FILE", "Test on the rows of FILE.")] = None
    loss: Annotated[str | None, flag("--loss", "0-1|squared", "The loss.")] = None
    cost: Annotated[
        str | None, flag("--cost", "NAME", "The column with the cost of a mistake on each row.")
    ] = None


@app.command()
@answering
def compare(
    *,
    learners: Annotated[list[str] | None, learner_flag()] = None,
    curve: Annotated[bool, flag("--curve", None, "Show the errors by the number of training rows.")] = False,
    sizes: Annotated[
        list[int] | None, flag("--size", "N", "A number of training rows for the curve.")
    ] = None,
    select: Annotated[
        bool, flag("--select", None, "Choose a learner, or with no --with one of explore's spaces.")
    ] = False,
    alpha: Annotated[
        str | None, flag("--alpha", "A", "Select by errors + A × log2 |H|, not by validation.")
    ] = None,
    testing: Evaluation,
    options: LearnerOptions,
    source: Source,
    seed: Seed = 0,
) -> "Result":
    """Test learners on rows that they did not see.

    The rows are split by cross-validation, a holdout or the bootstrap.
    """
    data, given = source.load(), given_flags(testing) | given_flags(options)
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
