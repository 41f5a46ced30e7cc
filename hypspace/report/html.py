"""Reports as HTML that needs no other file and runs no script: a page, a fragment, or a notebook cell."""

from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from importlib.resources import files

from hypspace.limits import NOTEBOOK_LETTERS
from hypspace.report.blocks import AnswerSpace, Block, Columns, Document, Graph, Heading, Plot, Table
from hypspace.report.drawing.layout import draw_pages
from hypspace.report.drawing.scene import text_width
from hypspace.report.drawing.writers import scene_to_svg
from hypspace.report.style import PAGE, SLIDE, TONES, Area, colour, column_groups
from hypspace.report.text import Code, Formula, Inline, Maths, Text, Tone, and_more, visible

# Rows and columns of one table in a notebook.
NOTEBOOK_ROWS = 40
# Letters of HTML in one display; the blocks past it are counted.
NOTEBOOK_SIZE = 300_000

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 72rem; margin: 2rem auto; padding: 0 1rem; font-size: 1.1rem; }}
@page {{ margin: 15mm; }}
@media print {{ body {{ margin: 0; padding: 0; font-size: 10.5pt; }} }}
</style>
</head>
<body>
{body}</body>
</html>
"""
# In ems: a cell's padding, the longest word that is never broken, and a page's width in 7-point type.
_PADDING, _LONG_WORD, _PAGE_WIDTH = 1.3, 14, 68


def to_html(report: Document) -> str:
    """A whole page."""
    return _PAGE.format(title=_escape(report.title or "hypspace"), body=to_html_fragment(report))


def to_html_fragment(report: Document) -> str:
    """One element with its styles, to set inside another page."""
    return _framed(report.title, html_blocks(report.blocks, PAGE))


def _framed(title: str, body: str) -> str:
    """The element around a report. Its classes keep MathJax off users' `$`."""
    heading = f"<h1>{_escape(title)}</h1>\n" if title else ""
    return (
        '<div class="hypspace tex2jax_ignore mathjax_ignore">\n'
        f"<style>\n{style_sheet()}</style>\n{heading}{body}\n</div>\n"
    )


@cache
def style_sheet() -> str:
    """The styles of blocks, all of which apply only inside an element of the class `hypspace`."""
    tones = "".join(f"--{tone.name.lower()}: {ink}; " for tone, ink in TONES.items())
    return f".hypspace {{ {tones}}}\n" + (files("hypspace.report") / "static/report.css").read_text("utf-8")


def html_blocks(blocks: Sequence[Block], area: Area = SLIDE) -> str:
    """Blocks as elements, with figures laid out for an area."""
    return "\n".join(_block(block, area) for block in blocks)


def _block(block: Block, area: Area) -> str:
    match block:
        case Heading():
            page = ' style="break-before: page"' if block.new_page else ""
            return f"<h2{page}>{_escape(block.text)}</h2>"
        case Table() if area == PAGE:
            return "\n".join(_printable_tables(block))
        case Table():
            return _table(block)
        case Graph() | Plot():
            return "".join(
                f"<figure>{scene_to_svg(part, block.alt)}</figure>" for part in draw_pages(block, area)
            )
        case Columns():
            alt = f' role="group" aria-label="{_escape(block.alt)}"' if block.alt else ""
            stacks = "".join(f"<div>{html_blocks(stack, area)}</div>" for stack in block.stacks)
            return f'<div class="columns"{alt}>{stacks}</div>'
        case AnswerSpace():
            box = f'<div class="answer-space" style="--lines: {block.lines}">Answer:</div>'
            return f'<div class="unbroken">{html_blocks(block.question)}{box}</div>'
        case Text(apart=True):
            return f'<p class="apart">{html_inline(block)}</p>'
    return f"<p>{html_inline(block)}</p>"


def _printable_tables(table: Table) -> Iterator[str]:
    """Paper cannot scroll. A wide table states its width, to print in smaller type, or goes on below."""
    minimums = [min(max(map(_longest_word, column)), _LONG_WORD) + _PADDING for column in table.columns]
    for group in column_groups(minimums, _PAGE_WIDTH, gap=0):
        yield _table(table.only(group), f' style="--ems: {sum(minimums[n] for n in group):.1f}"')


def _longest_word(cell: Inline) -> float:
    return max((text_width(word, 1, bold=True) for word in str(cell).split()), default=0)


def _table(table: Table, style: str = "") -> str:
    head = f"<thead>{_row(table, table.header, 'th')}</thead>" if table.header else ""
    body = "\n".join(_row(table, row, "td") for row in table.rows)
    return f'<div class="scroll"{style}><table>{head}\n<tbody>{body}</tbody></table></div>'


def _row(table: Table, cells: Sequence[Inline], tag: str) -> str:
    inner = []
    for column, cell in enumerate(cells):
        long = " long" if _longest_word(cell) > _LONG_WORD else ""
        inner.append(f'<{tag} class="{table.alignment(column)}{long}">{html_inline(cell)}</{tag}>')
    return f"<tr>{''.join(inner)}</tr>"


def html_inline(inline: Inline) -> str:
    """Words and formulas. A formula stays in the rule language, so that it can be copied and checked."""
    if isinstance(inline, str):
        return _escape(inline)
    if isinstance(inline, Maths):
        return inline.mathml
    if isinstance(inline, Code):
        return html_inline(Text(inline.typed, tone=Tone.CODE))
    if isinstance(inline, Formula):
        rule = f"<code>{_escape(inline.text)}</code>"
        if inline.mark is None:
            return rule
        ink = colour(Tone.PLAIN, inline.mark)
        return f'<span class="mark" style="background: {ink}">{inline.mark}</span> {rule}'
    words = "".join(map(html_inline, inline.parts))
    return words if inline.tone is Tone.PLAIN else f'<span class="{inline.tone.name.lower()}">{words}</span>'


def _escape(text: str) -> str:
    return escape(visible(text))


def to_notebook(report: Document) -> str:
    """As much of a report as a notebook should hold, with a note at each cut."""
    parts: list[str] = []
    for index, block in enumerate(report.blocks):
        parts.append(html_blocks(_shortened(block)))
        if sum(map(len, parts)) > NOTEBOOK_SIZE:
            parts[-1] = html_blocks(_cut(len(report.blocks) - index, "part"))
            break
    return _framed(report.title[:NOTEBOOK_LETTERS], "\n".join(parts))


def _shortened(block: Block) -> list[Block]:
    match block:
        case Columns(stacks, _, alt):
            short = [[part for each in stack for part in _shortened(each)] for stack in stacks]
            return [Columns(short, alt=alt[:NOTEBOOK_LETTERS])]
        case Table(header, rows, align):
            cells = [list(map(_short, row[:NOTEBOOK_ROWS])) for row in [header, *rows[:NOTEBOOK_ROWS]]]
            more_rows, more_columns = len(rows) - NOTEBOOK_ROWS, len(block.columns) - NOTEBOOK_ROWS
            return [Table(cells[0], cells[1:], align), *_cut(more_rows, "row"), *_cut(more_columns, "column")]
        case Heading(text):
            return [Heading(str(_short(text)))]
    return [Text(_short(block)) if isinstance(block, Text | Formula) else block]


def _short(inline: Inline) -> Inline:
    note = _cut(len(str(inline)) - NOTEBOOK_LETTERS, "character")
    return Text(str(inline)[:NOTEBOOK_LETTERS], " ", *note) if note else inline


def _cut(rest: int, noun: str) -> list[Text]:
    return list(and_more(rest, noun, advice="save() writes all"))
