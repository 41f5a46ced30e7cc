"""Display in Jupyter: a report as HTML, cut to a bounded size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hypspace.limits.rendering import NOTEBOOK_LETTERS, NOTEBOOK_ROWS, NOTEBOOK_SIZE
from hypspace.report.blocks import Block, Columns, Heading, Report, Table
from hypspace.report.html import html_blocks, html_frame
from hypspace.report.numbers import plural
from hypspace.report.text import Formula, Inline, Text, Tone


def to_notebook(report: Report) -> str:
    """As much of a report as a notebook should hold, with a note at each cut."""
    return html_frame(report.title[:NOTEBOOK_LETTERS], html_blocks(list(_Room().stack(report.blocks))))


@dataclass
class _Room:
    """The letters of HTML that are still to be had."""

    left: int = NOTEBOOK_SIZE

    def stack(self, blocks: Sequence[Block]) -> Iterator[Block]:
        for place, block in enumerate(blocks):
            if isinstance(block, Columns) and self.left > 0:
                yield from self._columns(block)
                continue
            short = list(_shortened(block))
            self.left -= len(html_blocks(short)) if self.left > 0 else 0
            if self.left <= 0:
                yield _cut(len(blocks) - place, "more part")
                return
            yield from short

    def _columns(self, columns: Columns) -> Iterator[Block]:
        stacks = [list(self.stack(stack)) for stack in columns.stacks[:NOTEBOOK_ROWS]]
        yield Columns(stacks, alt=columns.alt[:NOTEBOOK_LETTERS])
        if len(columns.stacks) > NOTEBOOK_ROWS:
            yield _cut(len(columns.stacks) - NOTEBOOK_ROWS, "more column")


def _shortened(block: Block) -> Iterator[Block]:
    match block:
        case Table(header, rows):
            cells = [list(map(_short, row[:NOTEBOOK_ROWS])) for row in [header, *rows[:NOTEBOOK_ROWS]]]
            yield replace(block, header=cells[0], rows=cells[1:])
            for count, noun in ((len(rows), "more row"), (len(rows[0] if rows else header), "more column")):
                if count > NOTEBOOK_ROWS:
                    yield _cut(count - NOTEBOOK_ROWS, noun)
        case Heading(text):
            yield Heading(str(_short(text)))
        case Text() | Formula():
            yield Text(_short(block))
        case _:
            yield block


def _short(inline: Inline) -> Inline:
    text = str(inline)
    if len(text) <= NOTEBOOK_LETTERS:
        return inline
    return Text(text[:NOTEBOOK_LETTERS], " ", _cut(len(text) - NOTEBOOK_LETTERS, "more letter"))


def _cut(count: int, noun: str) -> Text:
    return Text(f"… and {plural(count, noun)}, not displayed", tone=Tone.QUIET)
