"""`hypspace capacity`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from hypspace.cli.options import Limit, SpaceName
from hypspace.cli.running import answering
from hypspace.cli.source import Source
from hypspace.limits.sizes import SHOWN

if TYPE_CHECKING:
    from hypspace.report import Result

app = Typer()


@app.command()
@answering
def capacity(
    space: SpaceName,
    source: Source,
    epsilon: Annotated[str, Option("--epsilon", metavar="E", help="The error that PAC allows.")] = "0.1",
    delta: Annotated[str, Option("--delta", metavar="D", help="The chance of a larger error.")] = "0.05",
    teach: Annotated[
        str | None, Option("--teach", metavar="RULE", help="Find the fewest examples that only RULE fits.")
    ] = None,
    limit: Limit = SHOWN,
) -> "Result":
    """Measure how much a space can express.

    It gives the VC dimension, the growth function, PAC sample sizes, teaching sets and mistake bounds.
    """
    from hypspace.spaces import measures

    features = source.domain() if source.source is None else source.load(missing_numbers=True)
    return measures.capacity(space, features, epsilon=epsilon, delta=delta, teach=teach, limit=limit)
