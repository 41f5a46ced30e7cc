"""The commands `list`, `versions` and `capacity`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import hypspace as hs
from hypspace.cli.running import ANY_SPACE, Limit, Seed, SpaceName, answering, flag, space_flag
from hypspace.cli.source import Source
from hypspace.limits import SHOWN

if TYPE_CHECKING:
    from hypspace.report import Result

app = Typer()
Symbolic = Annotated[bool, Option("--symbolic", help="Give the size, VC dimension and sample size in n.")]


@app.command("list")
@answering
def list_members(
    space: SpaceName,
    source: Source,
    against: Annotated[
        list[str] | None, flag("--against", "SPACE", "Say which space is within which.")
    ] = None,
    symbolic: Symbolic = False,
    limit: Limit = SHOWN,
) -> "Result":
    """Count the hypotheses of a space, and list them, simplest first."""
    return hs.catalogue(space, _features(source), against=against or (), symbolic=symbolic, limit=limit)


@dataclass(frozen=True)
class VersionsFlags:
    """The keywords of `explain`."""

    why: Annotated[bool, Option("--why", help="Show each rule that fails, and on which row.")] = False
    trace: Annotated[bool, Option("--trace", help="Show S, G and the count after each example.")] = False
    find_s: Annotated[bool, Option("--find-s", help="Run Find-S, step by step.")] = False
    ask: Annotated[list[str] | None, flag("--ask", "V1,V2,…", "Let the hypotheses vote on it.")] = None
    guess: Annotated[str | None, flag("--guess", "RULE", "Score a rule on the unseen instances.")] = None
    sample: Annotated[int, Option("--sample", min=0, metavar="N", help="Draw N hypotheses uniformly.")] = 0
    seed: Seed = 0
    posterior: Annotated[bool, Option("--posterior", help="Give each hypothesis's probability.")] = False
    prior: Annotated[
        str | None, flag("--prior", "uniform|occam", "With occam, each test halves the prior.")
    ] = None
    noise: Annotated[str | None, flag("--noise", "P", "The probability that a label is wrong.")] = None
    sampling: Annotated[
        str | None, flag("--sampling", "weak|strong", "With strong, small hypotheses gain.")
    ] = None


@app.command()
@answering
def versions(
    flags: VersionsFlags,
    source: Source,
    space: Annotated[
        str | None, space_flag(f"{ANY_SPACE} By default conjunctions, or boxes for measurements.")
    ] = None,
    limit: Limit = SHOWN,
) -> "Result":
    """Find the hypotheses of a space that fit, with S and G.

    If none does, it names the rows that rule them all out.
    """
    return hs.version_space(source.load(), space).explain(**vars(flags), limit=limit)


@dataclass(frozen=True)
class CapacityFlags:
    """The keywords of `capacity`."""

    epsilon: Annotated[str | None, flag("--epsilon", "E", "The error allowed; 0.1 by default.")] = None
    delta: Annotated[str, Option("--delta", metavar="D", help="The chance of a larger error.")] = "0.05"
    teach: Annotated[str | None, flag("--teach", "RULE", "Find the fewest examples that only RULE fits.")] = (
        None
    )
    examples: Annotated[int | None, flag("--examples", "M", "Solve for the error that M examples allow.")] = (
        None
    )
    size: Annotated[str | None, flag("--size", "N", "In place of a space, its size, such as 3^10.")] = None
    vc: Annotated[int | None, flag("--vc", "D", "In place of a space, its VC dimension.")] = None
    symbolic: Symbolic = False


@app.command()
@answering
def capacity(
    space: Annotated[str | None, Argument(metavar="[SPACE]", help=ANY_SPACE, show_default=False)] = None,
    *,
    flags: CapacityFlags,
    source: Source,
    limit: Limit = SHOWN,
) -> "Result":
    """Measure how much a space can express.

    It gives the VC dimension, the growth function, PAC sample sizes, teaching sets and mistake bounds.
    """
    return hs.capacity(space, _features(source), **vars(flags), limit=limit)


def _features(source: Source) -> "hs.Domain | hs.Dataset | None":
    if source == Source():
        return None
    return source.domain() if source.source is None else source.load(missing_numbers=True)
