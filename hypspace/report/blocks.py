"""A report is a list of blocks. Renderers know these blocks, and no machine learning."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from hypspace.report.figures import Graph, Plot
from hypspace.report.text import Formula, Inline, Text, Tone

__all__ = ["Block", "Columns", "Formula", "Heading", "Inline", "Report", "Table", "Text", "Tone", "walk"]


@dataclass(frozen=True)
class Heading:
    """The title of a section."""

    text: str


@dataclass(frozen=True)
class Table:
    """Rows of cells. `align` has an `l`, `c` or `r` for each column; those past its end are `l`."""

    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    align: str = ""


@dataclass(frozen=True)
class Columns:
    """Stacks of blocks, side by side. With a `name` they are one figure, which `--figure` can pick."""

    stacks: Sequence[Sequence["Block"]]
    name: str = ""
    alt: str = ""


Block: TypeAlias = Heading | Text | Formula | Table | Graph | Plot | Columns


@dataclass(frozen=True)
class Report:
    """The explanation of a result, ready for any renderer."""

    title: str
    blocks: tuple[Block, ...]

    def __str__(self) -> str:
        from hypspace.report.terminal import to_text

        return to_text(self)


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block, with those inside columns after their container."""
    for block in blocks:
        yield block
        if isinstance(block, Columns):
            for stack in block.stacks:
                yield from walk(stack)
