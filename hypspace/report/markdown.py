"""Reports as one Markdown file: CommonMark, with GitHub's tables.

Rules stay in the rule language, since Markdown viewers disagree on maths. Trees are nested lists, and
other figures are PNGs at the end of the file.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence

from hypspace.report.blocks import AnswerSpace, Block, Columns, Document, Graph, Heading, Plot, Table
from hypspace.report.text import Code, Formula, Inline, Maths, Text, Tone, pieces, visible

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "\\`*_[]|$~#"} | {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
)
_MATHS_ESCAPES = str.maketrans({"<": r"\lt ", ">": r"\gt ", "|": r"\vert ", "]": "] "})
# What would open a list, or underline a heading, at the start of a line.
_LINE_START = re.compile(r"^(\d*)((?<!\d)[-+=]|(?<=\d)[.)](?= |$))")
_EMPHASIS = {Tone.STRONG: "**", Tone.POSITIVE: "**", Tone.QUIET: "*"}
_ALIGN = {"l": ":--", "c": ":-:", "r": "--:"}


def to_markdown(report: Document) -> str:
    """A report as Markdown that needs no other file."""
    images: list[str] = []
    title = [f"# {_inline(report.title)}"] if report.title else []
    return "\n\n".join([*title, *_stack(report.blocks, images), *images]) + "\n"


def _stack(blocks: Sequence[Block], images: list[str]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading():
                if block.new_page:
                    yield "---"
                yield f"## {_inline(block.text)}"
            case Table():
                yield "\n".join(_table(block))
            case Columns():
                for stack in block.stacks:
                    yield from _stack(stack, images)
            case AnswerSpace():
                yield from _stack(block.blocks, images)
            case Graph(outline=True):
                yield "\n".join(f"{'  ' * depth}- {_line(line)}" for depth, line in block.lines())
            case Graph() | Plot():
                from hypspace.report.drawing.canvas import to_png

                name = f"figure-{len(images) + 1}"
                images.append(f"[{name}]: data:image/png;base64,{b64encode(to_png(block)).decode()}")
                yield f"![{_inline(block.alt)}][{name}]"
            case _:
                yield _line(block)


def _inline(inline: Inline) -> str:
    """Only a whole line is emphasised; inside one, the rules for `*` depend on the user's text."""
    text = "".join(map(_piece, pieces(inline))).strip().replace("\n", "<br>")
    sign = _EMPHASIS.get(inline.tone, "") if isinstance(inline, Text) and text else ""
    return sign + text + sign


def _piece(piece: str | Formula) -> str:
    # A backtick would end the code, and a bar or a line break its table cell.
    if isinstance(piece, Code) and not set("`|\n") & set(piece.typed):
        return visible(piece.text)
    if isinstance(piece, Maths):
        # A viewer that knows no maths must find no tag, link or table cell in it.
        latex = piece.latex.replace("\\|", r"\Vert ").translate(_MATHS_ESCAPES).strip()
        return f"$${latex}$$" if piece.display else f"${latex}$"
    return visible(piece.marked() if isinstance(piece, Formula) else piece).translate(_ESCAPES)


def _line(inline: Inline) -> str:
    return _LINE_START.sub(r"\1\\\2", _inline(inline))


def _table(table: Table) -> Iterator[str]:
    header = table.header or [""] * max(map(len, table.rows), default=0)
    rule = [_ALIGN[table.alignment(column)] for column in range(len(header))]
    for cells in [map(_inline, header), rule, *(map(_inline, row) for row in table.rows)]:
        yield f"| {' | '.join(cells)} |"
