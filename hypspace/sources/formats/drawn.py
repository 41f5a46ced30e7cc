"""Tables that are drawn for people to read: with bars and ruled lines, in Markdown, or in LaTeX."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile

from hypspace.data.features import parse_truth
from hypspace.errors import Choice, Doubt, InputError
from hypspace.report.latex_escape import SIGNS
from hypspace.sources.cells import Grid, TextTable, lines_of, numbered_lines
from hypspace.sources.columns import is_numeral
from hypspace.sources.options import Conventions, Options
from hypspace.sources.shorthand import DONT_CARES
from hypspace.sources.table import HeaderTest, find_table, outputs_note

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 20_000
_RULED_LINE = re.compile(r"^(?=.*(?:[-=_─━═]{3}|-\+-|─[┼┬┴]))[-=_+|: \t\u2500-\u257f]++$", re.MULTILINE)
_BOX_BARS = "│┃║"
_BARS = [*map(re.compile, (r"\|+", r"\s(?:-+>|=+>|→|⇒|↦)\s", r"\s[:=]\s(?=[^\s,;]+$)"))]
_WORD = re.compile(r"[^\s,;]+")
_BITS = re.compile(r"[01xX-]{2,}")


def without_drawing(text: str) -> str:
    """A text with its ruled lines blank, and plain bars for those of box drawing."""
    top = text[:_SAMPLE_CHARACTERS]
    # The bar may have been typed in the header alone.
    if text.count("|") == 1 and re.match(r"\s*+[^\n,;\t|]+ \| [^\n,;\t]+\n", top):
        text = text.replace(" | ", "   ")
    text = _RULED_LINE.sub("", text) if _RULED_LINE.search(top) else text
    return re.sub(f"[{_BOX_BARS}]", "|", text) if any(bar in top for bar in _BOX_BARS) else text


def read_grouped(text: str, header: HeaderTest) -> TextTable | None:
    """The table whose bars stand between groups of columns, if that is what they do."""
    top = without_drawing(text[:_SAMPLE_CHARACTERS]).splitlines()
    if not any(bar.search(line) for bar in _BARS for line in top):
        return None
    text = without_drawing(text)
    sample = [parts for _, parts in islice(_split_lines(text), _SAMPLE_LINES)]
    rows, written = [parts for parts in sample if len(parts) > 1], "".join(chain(*sample))
    if len(rows) < 2 or 2 * len(rows) <= len(sample) or len(set(map(len, rows))) > 1 or '"' in written:
        return None
    groups = [[cell.strip() for cell in group] for group in zip(*rows, strict=True)]
    # Under a header that has the rows' delimiter and no bar, the bars are part of the values.
    above = "".join(chain(*sample[: sample.index(rows[0])]))
    titled = any(sign in above and sign in "".join(rows[-1]) for sign in ",;\t")
    # With bars at its edges, or many of them, a table has one for each column.
    few = len(groups) <= 3 and all(map(any, groups))
    sizes = [_size(group, words_too=few) for group in groups]
    if titled or max(sizes) == 1:
        return None
    grid = Grid.of((number, _cells(parts, sizes)) for number, parts in _split_lines(text))
    table = find_table(grid, header, Conventions())
    if wordy := [group[0] for group, size in zip(groups, sizes, strict=True) if size > _size(group, False)]:
        choices = [Choice("several", as_is=True), Choice("one", delimiter="|")]
        table = replace(table, doubts=(Doubt(f"Is {wordy[0][:40]!r} one column or several?", choices),))
    *inputs, outputs = (size for group, size in zip(groups, sizes, strict=True) if any(group))
    if outputs == 1 or len(inputs) != 1 or inputs == [1]:
        return table
    # As in a .pla file, the other outputs are never features.
    numbers = tuple(map(str, range(inputs[0] + 1, len(table.columns) + 1)))
    return replace(table.noting(outputs_note(outputs)), own=Options(label="last", ignore=numbers))


def _split_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line, split at the kind of bar that most lines have. A header such as `p -> q` may hold more."""
    sample = [line for _, line in islice(_lines(text), _SAMPLE_LINES)]
    bar = max(_BARS, key=lambda each: sum(bool(each.search(line)) for line in sample))
    usual = Counter(len(bar.findall(line)) for line in reversed(sample)).most_common(1)[0][0] if sample else 0
    above_rows = True
    for number, line in _lines(text):
        parts = bar.split(line, maxsplit=usual if above_rows and not line.endswith("|") else 0)
        above_rows = above_rows and len(parts) == 1
        yield number, parts


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines but for comments. A # before a bar names the column of row numbers."""
    return (each for each in numbered_lines(text, comment="//") if not re.match(r"#(?!\s*\|)", each[1]))


def _size(cells: Sequence[str], words_too: bool) -> int:
    """How many columns stand between two bars."""
    rows = [_WORD.findall(cell) for cell in cells]
    # A heading such as `inputs` may stand above the names.
    if len(rows) > 2 and len(rows[0]) < len(rows[1]) and not any(map(_is_short_value, rows[1])):
        cells, rows = cells[1:], rows[1:]
    size, even = Counter(map(len, rows)).most_common(1)[0]
    words = list(chain(*rows[1:]))
    if all(_BITS.fullmatch(cell) and len(cell) == len(cells[-1]) for cell in cells[1:]):
        names = len(rows[0]) if len(rows[0]) > 1 else len(cells[0])
        return names if names == len(cells[-1]) and any(word[0] == "0" for word in words) else 1
    # If a few rows have another length, they are reported as ragged.
    if size < 2 or len(rows[0]) != size or 3 * even <= 2 * len(rows):
        return 1
    if all(len(word) == 1 or _is_short_value(word) for word in words):
        # 1,5 and 1 000 are single numbers.
        return size if set(words) <= {"0", "1"} or not all(map(is_numeral, cells)) else 1
    return size if words_too and even == len(rows) and len(set(words)) < len(words) else 1


def _is_short_value(word: str) -> bool:
    return is_numeral(word) or parse_truth(word) is not None or word in DONT_CARES or word in ("+", "?")


def _cells(groups: list[str], sizes: Sequence[int]) -> list[str]:
    if len(groups) != len(sizes):
        # A header may leave the bar out.
        return words if len(groups) == 1 and len(words := groups[0].split()) == sum(sizes) else groups
    cells = []
    for group, size in zip(groups, sizes, strict=True):
        words = _WORD.findall(group) if size > 1 else [group.strip(" \t,;")]
        if len(words) == 1 < size == len(words[0]):
            words = [*words[0]]
        elif len(words) == 1 and not _is_short_value(words[0]):
            words += [""] * (size - 1)
        cells += words
    return cells


# The line under the header. Databases and Emacs print a + where Markdown has a bar.
_RULE = re.compile(r"^[ \t]*+\|?+[ \t:]*+-++[ \t:]*+(?:[|+][ \t:]*+-++[ \t:]*+)++\|?+[ \t]*+$", re.MULTILINE)
_MARKED = re.compile(r"(\*\*|__|`)(.+)\1")
_MATHS = re.compile(r"\$[^$]+\$")


def is_markdown(text: str) -> bool:
    """Whether a line of dashes and bars stands under a line with a bar."""
    found = "|" in text and _RULE.search(text)
    return bool(found and found.start() and "|" in text[: found.start() - 1].rpartition("\n")[2])


def read_markdown(text: str, header: HeaderTest, conventions: Conventions) -> TextTable:
    """The first table of a page."""
    first, *others = _RULE.finditer(text)
    above = text.count("\n", 0, first.start())
    lines = enumerate(islice(lines_of(text), above - 1, None), above)
    rows = takewhile(lambda row: "|" in row[1], (row for row in lines if not _RULE.match(row[1])))
    grid = Grid.of((number, _markdown_cells(line, conventions)) for number, line in rows)
    # A table cannot do without its header row, so one with no names leaves that blank.
    named = bool(len(grid)) and grid.lines[0] == above
    table = find_table(grid, lambda top: named if (said := header(top)) is None else said, conventions)
    if len(table) and any(text.count("\n", 0, rule.start()) > table.lines[-1] + 1 for rule in others[-1:]):
        return table.noting("the first of several tables")
    return table


def _markdown_cells(line: str, conventions: Conventions) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
    cells = [cell.strip().replace("\\|", "|") for cell in (cells if cells[-1] else cells[:-1])]
    cells = [found[2] if (found := _MARKED.fullmatch(cell)) else cell for cell in cells]
    if not conventions.more_formats:
        return cells
    return [plain_text(cell) if _MATHS.fullmatch(cell) else cell for cell in cells]


# An argument in braces, nested up to three deep.
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_OPTION = r"(?:\s*+\[[^\]]*+\])?"
_BEGIN = re.compile(
    rf"\\begin\{{(?:(tabular[*xy])\}}\s*+{_GROUP}|(tabular|array|longtable|tblr|NiceTabular)\}}){_OPTION}\s*+{_GROUP}"
)
_COMMENT = re.compile(r"(?m)^((?:[^%\\\n]|\\.)*+)%.*")
# Cells and rows end at these, but not inside braces or an inner table.
_PIECE = re.compile(
    rf"\\\\\*?(?:\[[^\]]*+\])?|\\tabularnewline\b|&|\\(?:begin|end)\{{[^}}]*+\}}|\\.|{_GROUP}|[^\\&{{]++|.",
    re.S,
)
_NO_CONTENT = re.compile(
    r"\\(?:hline|hdashline|(?:top|mid|bottom)rule|addlinespace|end(?:first)?head|end(?:last)?foot|centering|strut"
    rf"|[bit][ft]|rm|sf|sc|em|bfseries|itshape|ttfamily|small|footnotesize|large|displaystyle|left|right)(?![a-zA-Z]){_OPTION}"
    rf"|\\(?:c(?:midrule|line)(?:\(\w*\))?|(?:row|cell|text)?color|hhline|noalign|caption|label|[hv]space\*?|h?phantom"
    rf"|footnote|rotatebox){_OPTION}{_GROUP}|\\rule{_OPTION}{_GROUP}{_GROUP}|\\begin\{{\w+\}}{_OPTION}{_GROUP}|\\end\{{\w+\}}"
)
_SPAN = re.compile(rf"\\multi(column|row){_OPTION}\{{(-?\d{{1,3}})\}}(?:{_GROUP}|\*)")
_FONT = re.compile(
    r"text(?:bf|it|tt|sf|sc|rm|sl|normal)?|math\w+|emph|underline|bm|boldsymbol|[mf]box|makecell|thead|num"
)
_FRACTION = re.compile(r"\\[td]?frac(?:\{(\d+)\}|(\d))(?:\{(\d+)\}|(\d))")
_ACCENTED = re.compile(r"""\\([`'^~"=.]|[cvu](?=[ {]))\s*\{?([a-zA-Z])\}?""")
_ACCENTS = str.maketrans("`'^~\"=.cvu", "\u0300\u0301\u0302\u0303\u0308\u0304\u0307\u0327\u030c\u0306")
# Each symbol, and the commands that give it, beside those that we write ourselves.
_COMMANDS = (
    "¬ lnot overline bar, ∧ land, ∨ lor, ⊖ ominus, → to, T top, F bot, ⇒ implies, ⇔ iff, ≤ le, ≥ ge, ≠ ne, "
    "< lt textless, > gt textgreater, | textbar, \\ textbackslash, ✓ cmark, ✗ xmark, ß ss, ε epsilon, "
    "… dots ldots cdots vdots, ° circ textdegree"
)
_SYMBOLS = {command[1:]: sign for sign, command in reversed(SIGNS.items())}
_SYMBOLS |= {command: symbol for symbol, *each in map(str.split, _COMMANDS.split(",")) for command in each}
_SYMBOLS |= dict.fromkeys(("quad", "qquad", "newline"), " ")


def is_latex(text: str) -> bool:
    """Whether a text has a tabular environment, or starts with the rows of one."""
    first_row = r"\s*+(?:\\\w+\s++)*+[^&\n]*+&.*\\\\(?:\s|$)"
    return "\\" in text and bool(_BEGIN.search(text) or re.match(first_row, text))


def read_latex(text: str, header: HeaderTest) -> TextTable:
    """The first table of a document."""
    text = _COMMENT.sub(r"\1", text)
    begin = _BEGIN.search(text)
    rows, doubts = list(_rows(text, begin.end() if begin else 0)), []
    width = max((len(cells) for _, cells in rows), default=0)
    for line, cells in rows:
        if "…" in cells and set(cells) <= {"…", ""}:
            raise InputError(f"line {line} stands for rows that are left out; write them in, or remove it")
        if found := re.search(r"\\[a-zA-Z]+", " ".join(cells)):
            choices = [Choice("a value: write it out"), Choice("itself", as_is=True)]
            doubts.append(Doubt(f"What does the LaTeX command {found[0]} in line {line} stand for?", choices))
        # LaTeX lets a row end early.
        cells += [""] * (width - len(cells))
    table = find_table(Grid.of(rows), header, Conventions())
    if _BEGIN.search("\n".join(text.split("\n")[rows[-1][0] :])):
        table = table.noting("the first of several tables")
    return replace(table, doubts=(*table.doubts, *doubts[:1]))


def _rows(text: str, start: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. A cell that spans rows is repeated, and one that spans columns is not."""
    spanning: dict[int, list[str]] = {}
    for line, sources in _source_rows(text, start):
        cells: list[str] = []
        for source in sources:
            spans = {kind: int(size) for kind, size in _SPAN.findall(source)}
            cell, below = plain_text(_SPAN.sub("", source)), spanning.get(len(cells))
            if below:
                cell = cell or below[-1]
                below.pop()
            if spans.get("row", 1) > 1:
                spanning[len(cells)] = [cell] * (spans["row"] - 1)
            cells += [cell, *[""] * (spans.get("column", 1) - 1)]
        if any(cells):
            yield line, cells


def _source_rows(text: str, start: int) -> Iterator[tuple[int, list[str]]]:
    line, depth, cells = text.count("\n", 0, start) + 1, 0, [""]
    for piece in (found[0] for found in _PIECE.finditer(text, start)):
        depth += piece.startswith("\\begin{") - piece.startswith("\\end{")
        if depth < 0:
            break
        if depth == 0 and piece.startswith(("\\\\", "\\tabularnewline")):
            yield line, cells
            cells = [""]
        elif depth == 0 and piece == "&":
            cells.append("")
        else:
            cells[-1] += piece
        line += piece.count("\n")
    yield line - cells[-1][len(cells[-1].rstrip()) :].count("\n"), cells


def plain_text(source: str) -> str:
    r"""The text that a cell shows.

    >>> [plain_text(each) for each in (r"$x_{10}$", r"\textbf{Caf\'e \& bar}", r"$\neg p$", r"$\frac{1}{2}$")]
    ['x10', 'Café & bar', '¬p', '1/2']
    """
    source = _FRACTION.sub(r"\1\2/\3\4", _NO_CONTENT.sub("", source))
    source = _ACCENTED.sub(lambda found: found[2] + found[1].translate(_ACCENTS), source)
    text = re.sub(r"\\([a-zA-Z]+)(\s*)|\\(.)|[${}_~]|---?", _shown, source, flags=re.DOTALL)
    return unicodedata.normalize("NFC", " ".join(text.replace("^°", "°").split()))


def _shown(found: re.Match[str]) -> str:
    """What a command or a special character shows."""
    command, space, escaped = found.groups()
    if escaped:
        return escaped if escaped in "&%$#_{}" else "" if escaped in "()!," else " "
    if not command:
        return " " if found[0] == "~" else "-" if found[0].startswith("-") else ""
    if _FONT.fullmatch(command):
        return ""
    if command in _SYMBOLS:
        return _SYMBOLS[command] + ("" if _SYMBOLS[command] == "¬" else space)
    return f"\\{command} "
