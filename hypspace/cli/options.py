"""Flags that mean the same in every command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from hypspace.limits import sizes

Limit = Annotated[int, Option("--limit", min=0, metavar="N", help="Show at most N items of each list.")]
Seed = Annotated[int, Option("--seed", min=0, metavar="N", help="The seed of every random choice.")]


@dataclass(frozen=True)
class Output:
    """Where an answer goes, and what it may cost."""

    json: Annotated[bool, Option("--json", help="Print JSON.")] = False
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write to FILE, in the format that its ending names."),
    ] = None
    figure: Annotated[str | None, Option("--figure", metavar="NAME", help="With -o: this figure alone.")] = (
        None
    )
    fragment: Annotated[
        bool, Option("--fragment", help="With -o: LaTeX or HTML to set inside a document of your own.")
    ] = False
    time_limit: Annotated[
        float, Option("--time-limit", metavar="SECONDS", help="Give up on what takes longer.")
    ] = sizes.SECONDS
    max_nodes: Annotated[
        int, Option("--max-nodes", metavar="N", help="The most nodes in a decision diagram.")
    ] = sizes.DIAGRAM_NODES
