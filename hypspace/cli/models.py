"""`hypspace tree` and `hypspace separate`.

Each flag is a field of `TreeFlags` or `SeparateFlags`, named like the keyword that it is passed to.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Typer

import hypspace as hs
from hypspace.cli.running import Limit, answering, flag
from hypspace.cli.source import Source
from hypspace.errors import LimitError
from hypspace.limits import SHOWN

if TYPE_CHECKING:
    from hypspace.report import Result

app = Typer()


@dataclass(frozen=True)
class TreeFlags:
    """The keywords of `grow_tree`."""

    criterion: Annotated[
        str | None, flag("--criterion", "C", "entropy (the default), gain-ratio, gini or majority-error.")
    ] = None
    max_depth: Annotated[int | None, flag("--max-depth", "D", "At most D tests on a path.")] = None
    fill: Annotated[
        str | None, flag("--fill", "common|class|fractions", "Fill missing values, instead of testing for ?.")
    ] = None
    root: Annotated[
        str | None, flag("--root", "FEATURE", "Force the first test, such as Wind or 'x <= 2.5'.")
    ] = None
    ties: Annotated[bool, flag("--ties", None, "Count and list the trees that ties allow.")] = False
    smallest: Annotated[bool, flag("--smallest", None, "The tree with the fewest leaves that fits.")] = False
    optimal: Annotated[bool, flag("--optimal", None, "The fewest errors within --max-depth.")] = False
    alpha: Annotated[str | None, flag("--alpha", "A", "The least errors + A × leaves.")] = None
    prune: Annotated[str | None, flag("--prune", "FILE", "Prune the tree on these validation rows.")] = None
    test: Annotated[str | None, flag("--test", "FILE", "Try the tree on other rows.")] = None
    ask: Annotated[list[str] | None, flag("--ask", "V1,V2,…", "Show the path that an instance takes.")] = None


@app.command()
@answering
def tree(source: Source, flags: TreeFlags, limit: Limit = SHOWN) -> "Result":
    """Grow a decision tree, or find the best, beside its DNF."""
    data, options = source.load(missing_numbers=True), given_flags(flags)
    for name in ("prune", "test"):
        if name in options:
            options[name] = hs.load(options[name], like=data, missing_numbers=True)
    return hs.grow_tree(data, limit=limit, **options)


_BLOW_UP = "The fewest new variables among products, terms or powers; or dnf, one for each DNF term."


@dataclass(frozen=True)
class SeparateFlags:
    """The keywords of `separate`."""

    add: Annotated[
        list[str] | None,
        flag("--add", "VARIABLE", "A new variable, such as 'z := x1 and x2' or 'z := x^2'. Repeatable."),
    ] = None
    blow_up: Annotated[str | None, flag("--blow-up", "KIND", _BLOW_UP)] = None
    margin: Annotated[
        bool, flag("--margin", None, "Add the widest separator and the perceptron's mistake bound.")
    ] = False
    no_bias: Annotated[bool, flag("--no-bias", None, "Separate through the origin, with θ = 0.")] = False
    kernel: Annotated[
        str | None, flag("--kernel", "poly:D", "The widest separator under the kernel (x·z + 1)^D.")
    ] = None
    network: Annotated[
        bool,
        flag("--network", None, "Fit a network with one hidden layer of as few threshold units as can be."),
    ] = False
    smallest: Annotated[bool, flag("--smallest", None, "Take the time to prove the weights smallest.")] = (
        False
    )


@app.command()
@answering
def separate(source: Source, flags: SeparateFlags, limit: Limit = SHOWN) -> "Result":
    """Decide linear separability, and add variables if need be.

    Yes comes with integer weights, and no with a proof that there are none.
    """
    try:
        data = source.load()
    except LimitError:
        from hypspace.linear import separate_by_form

        # The truth table of a formula is too large, but its form may show its weights.
        rule = None if given_flags(flags) or source.positive else source.rule()
        if rule and (shown := separate_by_form(rule, source.domain(), limit)):
            return shown
        raise
    return hs.separate(data, limit=limit, **given_flags(flags))


def given_flags(flags: object) -> dict[str, Any]:
    """The flags that the user gave. The others keep the library's defaults."""
    return {name: value for name, value in vars(flags).items() if value is not None and value is not False}
