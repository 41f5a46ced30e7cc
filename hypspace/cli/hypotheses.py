"""The commands on spaces and rules: `explore`, `list`, `versions`, `capacity`, `check` and `formula`."""

import operator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from typer import Argument, Typer

import hypspace as hs
from hypspace.cli.running import ANY_SPACE, Flag, Limit, Seed, SpaceName, answering, space_flag
from hypspace.cli.source import Source
from hypspace.limits import DISPUTES_SHOWN, SHOWN

app = Typer()


@app.command()
@answering
def explore(
    source: Source,
    spaces: Annotated[list[str] | None, space_flag("Try this space, not the usual ones. Repeatable.")] = None,
    limit: Limit = DISPUTES_SHOWN,
) -> "hs.report.Result":
    """Find which rules fit the examples: the main job.

    It tries space after space, then a linear separator and a tree, and shows where they disagree.
    """
    return hs.explore(source.load(), spaces, limit=limit)


Symbolic = Annotated[bool, Flag("Give the size, VC dimension and sample size in n.")]


@app.command("list")
@answering
def list_members(
    space: SpaceName,
    source: Source,
    against: Annotated[list[str] | None, Flag("Say which space is within which.", "SPACE")] = None,
    symbolic: Symbolic = False,
    limit: Limit = SHOWN,
) -> "hs.report.Result":
    """Count the hypotheses of a space, and list them, simplest first."""
    return hs.catalogue(space, _features(source), against=against or (), symbolic=symbolic, limit=limit)


@dataclass(frozen=True)
class VersionsFlags:
    """The keywords of `explain`."""

    why: Annotated[bool, Flag("Show each rule that fails, and on which row.")] = False
    trace: Annotated[bool, Flag("Show S, G and the count after each example.")] = False
    find_s: Annotated[bool, Flag("Run Find-S, step by step.")] = False
    ask: Annotated[list[str] | None, Flag("Let the hypotheses vote on it.", "V1,V2,…")] = None
    guess: Annotated[str | None, Flag("Score a rule on the unseen instances.", "RULE")] = None
    sample: Annotated[int, Flag("Draw N hypotheses uniformly.", "N", min=0)] = 0
    seed: Seed = 0
    posterior: Annotated[bool, Flag("Give each hypothesis's probability.")] = False
    prior: Annotated[str | None, Flag("With occam, each test halves the prior.", "uniform|occam")] = None
    noise: Annotated[str | None, Flag("The probability that a label is wrong.", "P")] = None
    sampling: Annotated[str | None, Flag("With strong, small hypotheses gain.", "weak|strong")] = None


@app.command()
@answering
def versions(
    flags: VersionsFlags,
    source: Source,
    space: Annotated[
        str | None, space_flag(f"{ANY_SPACE} By default conjunctions, or boxes for measurements.")
    ] = None,
    limit: Limit = SHOWN,
) -> "hs.report.Result":
    """Find the hypotheses of a space that fit, with S and G.

    If none does, it names the rows that rule them all out.
    """
    return hs.version_space(source.load(), space).explain(**vars(flags), limit=limit)


@dataclass(frozen=True)
class CapacityFlags:
    """The keywords of `capacity`."""

    epsilon: Annotated[str | None, Flag("The error allowed; 0.1 by default.", "E")] = None
    delta: Annotated[str, Flag("The chance of a larger error.", "D")] = "0.05"
    teach: Annotated[str | None, Flag("Find the fewest examples that only RULE fits.", "RULE")] = None
    examples: Annotated[int | None, Flag("Solve for the error that M examples allow.", "M")] = None
    size: Annotated[str | None, Flag("In place of a space, its size, such as 3^10.", "N")] = None
    vc: Annotated[int | None, Flag("In place of a space, its VC dimension.", "D")] = None
    symbolic: Symbolic = False


@app.command()
@answering
def capacity(
    space: Annotated[str | None, Argument(metavar="[SPACE]", help=ANY_SPACE, show_default=False)] = None,
    *,
    flags: CapacityFlags,
    source: Source,
    limit: Limit = SHOWN,
) -> "hs.report.Result":
    """Measure how much a space can express.

    It gives the VC dimension, the growth function, PAC sample sizes, teaching sets and mistake bounds.
    """
    return hs.capacity(space, _features(source), **vars(flags), limit=limit)


def _features(source: Source) -> "hs.Domain | hs.Dataset | None":
    if source == Source():
        return None
    return source.domain() if source.source is None else source.load(missing_numbers=True)


@app.command()
@partial(answering, fails=operator.not_)
def check(
    source: Source,
    rule: Annotated[str, Flag("The rule, such as 'x4 and not x2'.", "RULE")],
    margin: Annotated[bool, Flag("Give a separator's margin and mistake bound.")] = False,
    limit: Limit = SHOWN,
) -> "hs.report.Result":
    """Test a rule, and show the rows that it gets wrong."""
    return hs.check(rule, source.load(), limit=limit, margin=margin)


@app.command()
@partial(answering, fails=lambda result: result.equal is False)
def formula(
    source: Source,
    equals: Annotated[str | None, Flag("Compare it with this rule.", "RULE")] = None,
    polynomial: Annotated[str | None, Flag("Give its polynomial.", "01|pm1|mod2")] = None,
    limit: Limit = SHOWN,
) -> "hs.report.Result":
    """Minimise a formula or a table, or compare it with a rule.

    It gives the truth table, the prime implicants, a minimal DNF and CNF, and the spaces that hold it.
    """
    if source.formula is None or (source.source is None and source.positive is not None):
        return hs.describe(source.load(), equals=equals, polynomial=polynomial, limit=limit)
    domain: hs.Domain | None
    if source.source is not None:
        # Beside a formula, a table gives only its features.
        domain, declared = replace(source, formula=None).domain(), {}
    else:
        domain, declared = None if source.features is None else source.domain(), source.options()
    return hs.describe(source.formula, domain, equals=equals, polynomial=polynomial, limit=limit, **declared)
