"""Decks of slides as plain data. `latex.py` sets them."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from hypspace.report.blocks import Block, Columns, Graph, Heading, Plot, Table
from hypspace.report.text import Text, Tone

# Roughly what a slide holds beside the examples.
_LINES, _CHARACTERS = 13, 56


@dataclass(frozen=True)
class SlideTable:
    """The table that stays in view. Rows, by their indices, may be `highlighted` or `dimmed`."""

    table: Table
    highlighted: Collection[int] = ()
    dimmed: Collection[int] = ()
    note: str = ""


@dataclass(frozen=True)
class Slide:
    """One step of an answer, beside or under the examples."""

    title: str
    blocks: Sequence[Block]
    examples: SlideTable | None = None


@dataclass(frozen=True)
class Deck:
    """A title page, and the slides after it."""

    title: str
    subtitle: str
    slides: Sequence[Slide]


def sections(blocks: Iterable[Block], title: str) -> Iterator[tuple[str, list[Block]]]:
    """A report's blocks under each of its headings. Those before the first heading get the `title`."""
    section: list[Block] = []
    for block in [*blocks, Heading("")]:
        if not isinstance(block, Heading):
            section.append(block)
            continue
        if section:
            yield title, section
        title, section = block.text, []


def slides_of(title: str, blocks: Iterable[Block], examples: SlideTable | None = None) -> Iterator[Slide]:
    """Any blocks on as many slides as they need. Each heading opens a slide, and a long table runs on.

    A figure of several columns gets the whole frame, without the examples. A table that only repeats
    them is left out.
    """
    for heading, section in sections(blocks, title):
        pages: list[list[Block]] = [[]]
        repeated = examples.table if examples else None
        for block in (part for whole in section if whole != repeated for part in _parts(whole)):
            page = pages[-1]
            is_full = sum(map(_lines, [*page, block])) > _LINES
            if is_full and not _is_note(block) and not all(map(_is_note, page)):
                # A line that introduces a table goes with it.
                leads = isinstance(block, Table) and len(page) > 1 and isinstance(page[-1], Text)
                pages.append([page.pop()] if leads and not str(page[-1]).startswith("…") else [])
            pages[-1].append(block)
        for page in filter(None, pages):
            yield Slide(heading, page, None if any(isinstance(each, Columns) for each in page) else examples)


def _is_note(block: Block) -> bool:
    """A short aside never gets a slide to itself."""
    return isinstance(block, Text) and block.tone is Tone.QUIET and _lines(block) <= 3


def _parts(block: Block) -> Iterator[Block]:
    if isinstance(block, Table) and len(block.rows) > _LINES:
        size = math.ceil(len(block.rows) / math.ceil(len(block.rows) / _LINES))
        yield from (replace(block, rows=block.rows[n : n + size]) for n in range(0, len(block.rows), size))
    else:
        yield block


def _lines(block: Block) -> int:
    match block:
        case Table():
            return len(block.rows) + 1
        case Graph() | Plot():
            return _LINES - 6
        case Columns():
            return _LINES
    return 1 + len(str(block)) // _CHARACTERS
