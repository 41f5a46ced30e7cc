"""Reports as LaTeX for pdflatex: a whole document, a fragment to `\\input`, or a deck of slides."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from hypspace.report.blocks import AnswerSpace, Block, Columns, Document, Graph, Heading, Plot, Table, walk
from hypspace.report.drawing.layout import draw_pages
from hypspace.report.drawing.scene import Scene
from hypspace.report.drawing.writers import to_tikz, xcolor
from hypspace.report.latex_escape import escape, typesettable, with_code_points
from hypspace.report.slides import Deck, Slide, SlideTable
from hypspace.report.style import INK, PAGE, RULE, SLIDE, Area, colour, column_groups, column_widths, in_runs
from hypspace.report.text import Code, Formula, Inline, Maths, Text, Tone, shortened

_PACKAGES = r"\usepackage{amsmath,amssymb,tikz}"
_PREAMBLE = rf"""\documentclass[11pt]{{article}}
\usepackage[T1]{{fontenc}}
\usepackage{{lmodern}}
\usepackage[margin=2.2cm]{{geometry}}
{_PACKAGES}
"""
_PARAGRAPHS = r"\raggedright\setlength{\parindent}{0pt}\setlength{\parskip}{0.6ex}"
# For documents that keep TeX's original font encoding, which has no straight quotes.
_QUOTES = r"\ProvideTextCommandDefault{\textquotedbl}{\texttt{\char34}}"
# Sets \hypspacebody on ever longer lines until, shrunk to \linewidth, it is no taller than \hypspaceheight.
# The lines start at \hypspacezoom times \linewidth.
_SHRINK_TO_FIT = rf"""\loop
  \setbox0\hbox{{\textheight=\hypspacezoom\dimexpr\hypspaceheight\relax
    \begin{{minipage}}{{\hypspacezoom\linewidth}}{_PARAGRAPHS}\hypspacebody\end{{minipage}}}}%
\ifdim\dimexpr\ht0+\dp0\relax>\hypspacezoom\dimexpr\hypspaceheight\relax
  \pgfmathsetmacro\hypspacezoom{{max(1.04, ((\ht0+\dp0)/\hypspacezoom/\hypspaceheight)^0.4)*\hypspacezoom}}%
\repeat
\pgfmathsetmacro\hypspacezoom{{1/\hypspacezoom}}%
\makebox[\linewidth][l]{{\scalebox{{\hypspacezoom}}{{\usebox0}}}}"""
# Only in a beamer frame that does not break by itself is a fragment shrunk.
_IN_A_FRAME = (
    r"\ifnum\ifcsname beamer@autobreakcount\endcsname\csname beamer@autobreakcount\endcsname\else1\fi=0 "
)
_FONTS = {
    Tone.STRONG: r"\bfseries",
    Tone.EMPHASIS: r"\itshape",
    Tone.CODE: r"\ttfamily",
    Tone.QUIET: r"\itshape",
    Tone.POSITIVE: r"\bfseries",
}
_RAGGED = {"l": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}
# The lines on a page, and the most that are shrunk into a frame.
_LINES, _FRAME_LINES = 36, 250
# A table shrinks by up to this factor before its columns are split.
_TABLE_SHRINK = 1.45
# The characters that a column of text needs, and the points of a figure for each character.
_TEXT_COLUMN, _FIGURE_POINTS = 26, 8.6


@dataclass(frozen=True)
class Room:
    """The room for some blocks: roughly the `characters` on a line, and the area for a figure.

    A figure takes at most `figure_height` of the page's height.
    """

    characters: int
    area: Area
    on_slide: bool = False
    figure_height: float = 0.95


def to_latex(report: Document) -> str:
    """A document that compiles by itself."""
    title = rf"\section*{{{escape(report.title)}}}" + "\n" if report.title else ""
    body = _in_group(_blocks(report.blocks, Room(84, PAGE)))
    return f"{_PREAMBLE}\\begin{{document}}\n{title}{body}\\end{{document}}\n"


def to_latex_fragment(report: Document) -> str:
    """The body alone, which shrinks to fit a beamer frame. Its first line names the packages it needs."""
    room = Room(130, SLIDE) if len(report.blocks) == 1 else Room(84, PAGE)
    body = _blocks(report.blocks, room)
    if _line_count(report.blocks, room.characters) <= _FRAME_LINES:
        body = (
            f"\\long\\def\\hypspacebody{{%\n{body}\\par}}%\n"
            f"\\edef\\hypspaceheight{{\\the\\dimexpr0.8\\textheight}}\\def\\hypspacezoom{{1}}%\n"
            f"\\def\\hypspacefit{{{_SHRINK_TO_FIT}}}%\n"
            f"{_IN_A_FRAME}\\expandafter\\hypspacefit\\else\\expandafter\\hypspacebody\\fi"
        )
    return rf"% In the preamble: \usepackage[T1]{{fontenc}} {_PACKAGES}" + f"\n{_in_group(body)}"


def _in_group(body: str) -> str:
    return f"\\begingroup{_PARAGRAPHS}\n{_QUOTES}\n\n{body}\n\\par\\endgroup\n"


def _blocks(blocks: Sequence[Block], room: Room) -> str:
    """Blocks as paragraphs. A line stays on the page of the table that it introduces."""
    paragraphs = []
    for block, following in zip_longest(blocks, blocks[1:]):
        introduces = isinstance(block, Text) and isinstance(following, Table)
        paragraphs.append(_block(block, room) + (r"\nopagebreak" if introduces else ""))
    return "\n\n".join(paragraphs)


def _block(block: Block, room: Room) -> str:
    match block:
        case Heading():
            space = r"\clearpage" if block.new_page else r"\medskip"
            return rf"{space}{{\large\bfseries {escape(block.text, True)}}}\nopagebreak"
        case Table():
            return "\n\n".join(_tables(block, room))
        case Graph() | Plot():
            return "\n\n".join(_picture(scene, block.alt, room) for scene in _scenes(block, room))
        case Columns():
            return "\n\n".join(_columns(block, room))
        case AnswerSpace():
            box = (
                rf"\tikz\node[draw={xcolor(RULE)}, rounded corners=3pt, inner sep=5pt]"
                rf"{{\parbox[t][{2 * block.lines}em]{{\dimexpr\linewidth-11pt}}{{\strut Answer:}}}};"
            )
            return _minipage(f"{_blocks(block.question, room)}\n\n{box}", 1)
        case Text(apart=True):
            return rf"\medskip{{}}{_inline(block)}\nopagebreak"
    return _inline(block)


def _scenes(figure: Graph | Plot, room: Room) -> Iterator[Scene]:
    """On a slide a plot has shorter axes, so that its words stay large."""
    if isinstance(figure, Plot) and room.on_slide:
        figure = replace(figure, scale=0.65)
    return draw_pages(figure, room.area)


def _picture(scene: Scene, alt: str, room: Room) -> str:
    """A figure under its alt text, shrunk to the line's width and to its share of the height."""
    most, box = rf"{room.figure_height:.2f}\textheight", _fitted(to_tikz(scene))
    picture = rf"\resizebox*{{!}}{{\ifdim\totalheight>{most}{most}\else\totalheight\fi}}{{{box}}}"
    return f"% {escape(alt)[:2000]}\n" + (rf"\makebox[\linewidth]{{{picture}}}" if room.on_slide else picture)


def _fitted(box: str) -> str:
    """A box, shrunk if it is wider than the line."""
    return "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n" + box + "}"


def _minipage(body: str, share: float) -> str:
    return (
        rf"\begin{{minipage}}[t]{{{share:.2f}\linewidth}}\vspace{{0pt}}{_PARAGRAPHS}"
        + f"\n{body}\n\\end{{minipage}}"
    )


def _inline(inline: Inline) -> str:
    """Words and formulas."""
    if isinstance(inline, str):
        return _folded(escape(inline, True))
    if isinstance(inline, Code):
        return rf"\texttt{{{escape(inline.typed, True)}}}"
    if isinstance(inline, Maths) and inline.display:
        return rf"\[{typesettable(inline.latex)}\]"
    if isinstance(inline, Formula):
        # TeX breaks a formula after a connective by itself, but never after a comma or a word.
        maths = typesettable(inline.latex.replace("\n", " ")).replace(", ", r",\allowbreak{} ")
        maths = _folded(re.sub(r"\\text\{ \w+ \}", r"\g<0>\\allowbreak{}", maths))
        return _badge(inline.mark) + f"${maths or '{}'}$"
    words = "".join(map(_inline, inline.parts))
    if inline.tone is Tone.PLAIN:
        return words
    ink = "" if colour(inline.tone) == INK else rf"\color{xcolor(colour(inline.tone))}"
    return rf"{{\leavevmode{ink}{_FONTS.get(inline.tone, '')}{{}}{words}}}"


def _folded(latex: str) -> str:
    return re.sub(r"(.{200,}?[^\\ ]) (?=\S)", "\\1\n", latex)


def _badge(mark: int | None) -> str:
    if mark is None:
        return ""
    look = f"fill={xcolor(colour(Tone.PLAIN, mark))}, text=white, rounded corners=4pt, inner sep=2.5pt"
    return rf"\tikz[baseline=(n.base)]\node[{look}] (n) {{\footnotesize\bfseries {mark}}};~"


def _columns(columns: Columns, room: Room) -> Iterator[str]:
    """Minipages in rows, with as many to a row as stay legible. Tall stacks must be free to break."""
    stacks = list(filter(None, columns.stacks))
    widths = [max(_least_width(block, room) for block in stack) for stack in stacks]
    for index, stack in enumerate(stacks):
        if _line_count(stack, int(widths[index])) > _LINES:
            widths[index] = 2 * room.characters
    # On a slide, height is scarcer than width.
    for row in in_runs(widths, room.characters * (1.6 if room.on_slide else 1)):
        if len(row) == 1:
            yield _blocks(stacks[row[0]], room)
            continue
        shares = {index: widths[index] / sum(widths[other] for other in row) - 0.02 for index in row}
        yield "\\hfill\n".join(
            _minipage(_blocks(stacks[n], replace(room, characters=int(room.characters * share))), share)
            for n, share in shares.items()
        )


def _least_width(block: Block, room: Room) -> float:
    """The characters across that a block needs to be legible."""
    match block:
        case Graph() | Plot():
            # A figure of several pages cannot stand in a minipage.
            first, *more = _scenes(block, room)
            return 2 * room.characters if more else first.width / _FIGURE_POINTS
        case Table():
            return sum(min(width, _TEXT_COLUMN) + 2 for width in _natural_widths(block))
    return _TEXT_COLUMN


def _line_count(stack: Sequence[Block], characters: int) -> int:
    """Roughly the lines that some blocks take. Figures shrink, and count for a few."""
    total = 0
    for block in walk(stack):
        match block:
            case Table():
                total += (len(block.rows) + 2) * math.ceil(sum(_natural_widths(block)) / characters)
            case Text() | Formula():
                total += 1 + len(str(block)) // characters + str(block).count("\n")
            case _:
                total += block.lines * 2 if isinstance(block, AnswerSpace) else 3
    return total


def _natural_widths(table: Table) -> list[int]:
    """The characters that each column takes if no cell is wrapped."""
    return [max(len(with_code_points(str(cell))) for cell in column) + 1 for column in table.columns]


def _tables(table: Table, room: Room) -> Iterator[str]:
    """Plain tabulars that each fit a page: a wide table goes on below, and a long one repeats its header."""
    header = [[Text(cell, tone=Tone.STRONG) for cell in table.header]] if table.header else []
    maximums = _natural_widths(table)
    # Cells wrap between words, and inside a word only if it is very long.
    longest = [max(len(word) for cell in column for word in str(cell).split(" ")) for column in table.columns]
    floor = 24 if room.on_slide else 16
    minimums = [
        min(width, max(floor, min(word + 4, 36))) for width, word in zip(maximums, longest, strict=True)
    ]
    for group in column_groups(minimums, _TABLE_SHRINK * max(room.characters, 84), gap=2):
        characters = max(room.characters - 2 * len(group), sum(minimums[n] for n in group))
        widths = column_widths(group, minimums, maximums, characters)
        wrapped = {n: width for n, width in widths.items() if width < maximums[n]}
        rows = [
            " & ".join(_cell(row[n], table.alignment(n), wrapped.get(n, 0)) for n in group) + r" \\"
            for row in [*header, *table.rows]
        ]
        heights = [
            max([1, *(math.ceil(len(str(row[n])) / wrapped[n]) for n in wrapped)]) for row in table.rows
        ]
        opening = rf"\begin{{tabular}}{{{''.join(map(table.alignment, group))}}}\hline"
        head = [rows.pop(0) + r" \hline"] if header else []
        for page in in_runs(heights, _LINES):
            lines = [r"\renewcommand{\arraystretch}{1.15}%", opening, *head, *(rows[n] for n in page)]
            yield _fitted("\n".join([*lines, r"\hline\end{tabular}"])) + r"\medskip"


def _cell(cell: Inline, alignment: str, characters: int) -> str:
    """A cell opens with a brace, or a `*` after the row above would be read as part of its `\\\\`."""
    if not characters:
        return f"{{{_inline(cell)}}}"
    return rf"\parbox[t]{{{characters * 0.52:.1f}em}}{{{_RAGGED[alignment]}\strut {_inline(cell)}\strut}}"


# On a slide, what is small is enlarged by up to this factor.
_LARGEST = 1.2
_DECK_PREAMBLE = rf"""\documentclass[aspectratio=169,10pt,t,xcolor=table]{{beamer}}
\usepackage[T1]{{fontenc}}
\usepackage{{lmodern}}
{_PACKAGES}
\definecolor{{ink}}{{HTML}}{{{INK[1:]}}}
\definecolor{{accent}}{{HTML}}{{{colour(Tone.POSITIVE)[1:]}}}
\setbeamercolor{{normal text}}{{fg=ink}}
\setbeamercolor{{structure}}{{fg=accent}}
\setbeamersize{{text margin left=6mm, text margin right=6mm}}
\setbeamertemplate{{navigation symbols}}{{}}
\setbeamertemplate{{footline}}{{\hfill\color{{black!50}}\insertframenumber\hspace{{6mm}}\vspace{{2mm}}}}
% \fitbox{{width}}{{height}}{{content}} scales content to these shares of the frame's body.
\newcommand{{\fitbox}}[3]{{\begin{{minipage}}[t]{{#1\linewidth}}\vspace{{0pt}}%
\edef\hypspaceheight{{\the\dimexpr#2\dimexpr\textheight-42pt\relax\relax}}%
\def\hypspacezoom{{{1 / _LARGEST:.2f}}}\def\hypspacebody{{\setlength{{\parskip}}{{1ex}}#3}}%
{_SHRINK_TO_FIT}\end{{minipage}}}}
"""
# The body of a frame: characters across, rows of a table down, and the area of a figure that fills it.
_CHARACTERS, _ROWS, _AREA = 88, 16.5, (700, 340)
# The most of a frame's width, or of its height, that the examples take.
_WIDTH_SHARE, _WIDER_SHARE, _HEIGHT_SHARE = 0.47, 0.66, 0.45
_TITLE_LENGTH = 90


def to_beamer(deck: Deck) -> str:
    """A beamer document. The examples and the step each shrink to fit their part of a frame."""
    title = rf"{{\LARGE\color{{accent}}{escape(deck.title, True)}\par}}\medskip {escape(deck.subtitle, True)}"
    frames = [
        rf"\begin{{frame}}[c]\fitbox{{1}}{{1}}{{\centering{title}\par}}\end{{frame}}",
        *map(_frame, deck.slides),
    ]
    return "\n\n".join([_DECK_PREAMBLE + r"\begin{document}", *frames, "\\end{document}\n"])


def _frame(slide: Slide) -> str:
    title = escape(shortened(" ".join(slide.title.split()), _TITLE_LENGTH))
    shrunk = rf"\resizebox{{\ifdim\width>\textwidth\textwidth\else\width\fi}}{{!}}{{\strut {title}\,}}"
    return f"\\begin{{frame}}\\frametitle{{{shrunk}}}\n{_frame_body(slide)}\n\\end{{frame}}"


def _frame_body(slide: Slide) -> str:
    """The examples go beside the step or above it, whichever lets them be larger."""
    if slide.examples is None:
        return _step(slide.blocks, 1, 1)
    if not slide.blocks:
        return _examples(slide.examples, 1, 1)
    parts = _halves(slide.examples.table)
    width = len(parts) * sum(width + 1 for width in _natural_widths(slide.examples.table)) / _CHARACTERS
    height = (len(parts[0]) + 1.5 + bool(slide.examples.note)) / _ROWS
    # Beside a few words, a wide table may take more of the frame.
    few_words = all(isinstance(block, Text) for block in slide.blocks) and _line_count(slide.blocks, 30) < 17
    most = _WIDER_SHARE if few_words and _WIDTH_SHARE / width < 0.65 else _WIDTH_SHARE
    beside = min(_LARGEST, most / width, 1 / height)
    above = min(1, 1 / width, _HEIGHT_SHARE / height)
    # Beside is the better shape for a figure, and is worth somewhat smaller type.
    words = [block for block in slide.blocks if not isinstance(block, Graph | Plot)]
    figures = [block for block in slide.blocks if isinstance(block, Graph | Plot)]
    if beside < (0.7 if figures else 1) * above:
        blocks = [Columns([words, figures])] if words and figures else slide.blocks
        return _stacked(slide.examples, blocks, 1, height * above)
    left_lines = _line_count(words, round(0.45 * _CHARACTERS))
    if words and figures and height + left_lines / _ROWS < 0.95 and width < _WIDTH_SHARE:
        # Under a small table there is room for the words, which leaves the figure the full height.
        left = _stacked(slide.examples, words, 0.45, height * 1.1)
        right = _step(figures, 0.53, 1)
        return f"\\begin{{minipage}}[t]{{0.45\\linewidth}}{left}\\end{{minipage}}\\hfill\n{right}"
    share = width * beside
    tables = (_natural_widths(block) for block in slide.blocks if isinstance(block, Table))
    if any(sum(min(each, 24) + 2 for each in widths) > 2 * (1 - share) * _CHARACTERS for widths in tables):
        # Beside the examples, this table would be too small to read.
        return _step(slide.blocks, 1, 1)
    return f"{_examples(slide.examples, share, 1)}\\hfill\n{_step(slide.blocks, 0.96 - share, 1)}"


def _stacked(examples: SlideTable, blocks: Sequence[Block], width: float, share: float) -> str:
    return f"{_examples(examples, 1, share)}\\par\\medskip\n{_step(blocks, 1, 0.96 - share, width)}"


def _step(blocks: Sequence[Block], width: float, height: float, of_frame: float = 1) -> str:
    """Blocks in a share of the line, itself a share `of_frame`. A figure leaves room for the words."""
    characters = round(_CHARACTERS * width * of_frame)
    words = [block for block in blocks if not isinstance(block, Graph | Plot | Columns)]
    figure_height = max(0.6, 0.95 - _line_count(words, characters) / (_ROWS * height))
    area = (_AREA[0] * width, _AREA[1] * height)
    body = _blocks(blocks, Room(characters, area, True, figure_height))
    return f"\\fitbox{{{width:.2f}}}{{{height:.2f}}}{{%\n{body}}}"


def _halves(table: Table) -> list[range]:
    """The rows of a table, in two halves if they are too many for the frame's height."""
    count = len(table.rows)
    return [range(count)] if count < _ROWS else [range((count + 1) // 2), range((count + 1) // 2, count)]


def _examples(examples: SlideTable, width: float, height: float) -> str:
    tabulars = _fitted("\\quad\n".join(_tabular(examples, rows) for rows in _halves(examples.table)))
    note = f"\n\n{{\\scriptsize {escape(examples.note)}}}" if examples.note else ""
    return f"\\fitbox{{{width:.2f}}}{{{height:.2f}}}{{%\n{tabulars}{note}}}"


def _tabular(examples: SlideTable, rows: range) -> str:
    table = examples.table
    # A rule parts the row numbers from the features, which may be digits too.
    align = table.alignment(0) + "|" + "".join(map(table.alignment, range(1, len(table.header))))
    lines = [
        rf"\setlength{{\tabcolsep}}{{3.5pt}}\begin{{tabular}}[t]{{{align}}}",
        " & ".join(_inline(Text(cell, tone=Tone.STRONG)) for cell in table.header) + r" \\ \hline",
    ]
    for index in rows:
        cells = map(_dimmed if index in examples.dimmed else _inline, table.rows[index])
        colour = r"\rowcolor{yellow!30}" if index in examples.highlighted else ""
        lines.append(colour + " & ".join(f"{{{cell}}}" for cell in cells) + r" \\")
    return "\n".join([*lines, r"\end{tabular}"])


def _dimmed(cell: Inline) -> str:
    """A bold label stays bold, so that the table has one size on every frame."""
    bold = isinstance(cell, Text) and cell.tone is Tone.POSITIVE
    plain = Text(str(cell), tone=Tone.STRONG if bold else Tone.PLAIN)
    return rf"\textcolor{{black!40}}{{{_inline(plain)}}}"
