"""`hypspace explore`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from hypspace.cli.options import Limit
from hypspace.cli.running import answering
from hypspace.cli.source import Source
from hypspace.limits.sizes import DISPUTES_SHOWN

if TYPE_CHECKING:
    from hypspace.report import Result

app = Typer()


@app.command()
@answering
def explore(
    source: Source,
    spaces: Annotated[
        list[str] | None, Option("--space", metavar="SPACE", help="Try this space, in place of the ladder.")
    ] = None,
    limit: Limit = DISPUTES_SHOWN,
) -> "Result":
    """Find which rules fit: space by space, then a linear separator and a tree."""
    from hypspace.learning import ladder

    return ladder.explore(source.load(), spaces, limit=limit)
