"""`hypspace list`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from hypspace.cli.options import Limit
from hypspace.cli.running import answering
from hypspace.cli.source import Source
from hypspace.limits.sizes import SHOWN

if TYPE_CHECKING:
    from hypspace.report import Result

app = Typer()


@app.command("list")
@answering
def list_members(
    space: Annotated[str, Argument(metavar="SPACE", help="Such as conjunctions, m-of-n or 2-term-dnf.")],
    source: Source,
    limit: Limit = SHOWN,
) -> "Result":
    """Count the members of a space, and list them, simplest first."""
    from hypspace import spaces
    from hypspace.versions.catalogue import TableCatalogue, catalogue

    chosen = spaces.space(space)
    if source.source is None:
        return catalogue(chosen.over(source.domain()), limit)
    data = source.load(missing_numbers=True)
    return TableCatalogue(**vars(catalogue(chosen.over(data.domain), limit)), data=data)
