"""Reports as HTML that needs no other file and runs no script."""

from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files

from hypspace.report.blocks import Block, Columns, Heading, Report, Table
from hypspace.report.drawing.svg import to_svg
from hypspace.report.figures import Graph, Plot
from hypspace.report.style import TONES, colour
from hypspace.report.text import Formula, Inline, Tone, visible

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
</head>
<body style="max-width: 72rem; margin: 2rem auto; padding: 0 1rem; font-size: 1.1rem">
{body}</body>
</html>
"""


def to_html(report: Report) -> str:
    """A whole page."""
    return _PAGE.format(title=_escape(report.title or "hypspace"), body=to_html_fragment(report))


def to_html_fragment(report: Report) -> str:
    """One element with its styles, to set inside another page."""
    return html_frame(report.title, html_blocks(report.blocks))


def html_frame(title: str, body: str) -> str:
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


def html_blocks(blocks: Sequence[Block]) -> str:
    """Blocks as elements."""
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading():
            page = ' style="break-before: page"' * block.new_page
            return f"<h2{page}>{_escape(block.text)}</h2>"
        case Table():
            head = f"<thead>{_row(block, block.header, 'th')}</thead>" if block.header else ""
            body = "\n".join(_row(block, row, "td") for row in block.rows)
            return f'<div class="scroll"><table>{head}\n<tbody>{body}</tbody></table></div>'
        case Graph() | Plot():
            return f"<figure>{to_svg(block)}</figure>"
        case Columns():
            alt = f' role="group" aria-label="{_escape(block.alt)}"' if block.alt else ""
            stacks = "".join(f"<div>{html_blocks(stack)}</div>" for stack in block.stacks)
            return f'<div class="columns"{alt}>{stacks}</div>'
    return f"<p>{html_inline(block)}</p>"


def _row(table: Table, cells: Sequence[Inline], tag: str) -> str:
    inner = (
        f'<{tag} class="{table.alignment(n)}">{html_inline(cell)}</{tag}>' for n, cell in enumerate(cells)
    )
    return f"<tr>{''.join(inner)}</tr>"


def html_inline(inline: Inline) -> str:
    """Words and formulas. A formula stays in the rule language, so that it can be copied and checked."""
    if isinstance(inline, str):
        return _escape(inline)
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
