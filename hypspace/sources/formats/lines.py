"""Formats with a notation of their own on each line: espresso's cubes, LIBSVM's pairs, and badges."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np

from hypspace.data import MISSING, Codes, Domain
from hypspace.errors import InputError, LimitError, listing
from hypspace.limits import check_time, timed
from hypspace.sources.cells import Grid, TextColumn, TextTable, check_size, numbered_lines
from hypspace.sources.options import Options
from hypspace.sources.roles import find_column
from hypspace.sources.table import outputs_note, skipped_note

# The inputs of a .pla file, which is read as its whole truth table.
PLA_INPUTS = 20

_KEYWORDS = ("i", "o", "p", "ilb", "ob", "type", "phase", "model")
# The first line that is no comment is a keyword.
PLA_START = re.compile(rf"(?:\s*+#.*+)*+\s*\.(?:{'|'.join(_KEYWORDS)}|mv)\s")
_SYNONYMS = str.maketrans("423", "1-~", " \t|")
_INDEX = {"0": 0, "1": 1, "-": slice(None)}


def read_pla(text: str, label: str | None) -> TextTable:
    """Every input, labelled by one output: the last, unless `label` picks another."""
    keywords, body = _sections(text)
    inputs, outputs = _names(keywords, "i", "ilb", "x"), _names(keywords, "o", "ob", "y")
    if len(inputs) > PLA_INPUTS:
        raise LimitError(f"its {len(inputs)} inputs are past the limit of {PLA_INPUTS}; use fewer")
    names = [*inputs, *outputs]
    index = len(names) - 1 if label is None else find_column(label, names)
    if index < len(inputs):
        raise InputError(f"{names[index]} is an input; the label is one of the outputs, {listing(outputs)}")
    cubes = list(_cubes(body, len(inputs), len(outputs)))
    notes = [outputs_note(len(outputs))] if len(outputs) > 1 else []
    if keywords.get("p", [str(len(cubes))]) != [str(len(cubes))]:
        notes.append(f"{len(cubes):,} cubes, though .p says {' '.join(keywords['p'])}")
    labels = _labels(cubes, len(inputs), index, "".join(keywords.get("type", ["fd"])))
    codes = np.column_stack([Domain.boolean(len(inputs)).all_codes(), labels])
    columns = [TextColumn.of(("0", "1", MISSING), column) for column in codes.T]
    rows = np.arange(1, len(labels) + 1)
    # The other outputs are no columns, so a label given by number must not be looked up again.
    return TextTable(columns, [*inputs, names[index]], rows, tuple(notes), unit="row", label=len(inputs))


def _sections(text: str) -> tuple[dict[str, list[str]], list[tuple[int, str]]]:
    keywords, body = {}, []
    for number, line in numbered_lines(text, comment="#"):
        line = line.partition("#")[0]
        if not line.startswith("."):
            body.append((number, line.translate(_SYNONYMS)))
            continue
        keyword, *words = line.split()
        if keyword in (".e", ".end"):
            break
        if keyword[1:] not in _KEYWORDS:
            raise InputError(f"line {number} has {keyword[:20]}, but only two-valued functions are read")
        keywords[keyword[1:]] = words
    return keywords, body


def _names(keywords: dict[str, list[str]], counted: str, named: str, letter: str) -> list[str]:
    given = " ".join(keywords.get(counted, []))
    if not re.fullmatch(r"0*[1-9][0-9]{0,20}", given):
        raise InputError(f"it needs a line such as .{counted} 4, with a positive number")
    check_size(0, int(given))
    usual = ["y"] if (letter, int(given)) == ("y", 1) else [f"{letter}{n}" for n in range(1, int(given) + 1)]
    names = keywords.get(named, usual)
    if len(names) != len(usual):
        raise InputError(f".{named} gives {len(names)} names, but .{counted} says {given}; make them agree")
    return names


def _cubes(body: Sequence[tuple[int, str]], inputs: int, outputs: int) -> Iterator[str]:
    """A cube may run over several lines, but it ends with one."""
    shape, cube, start = re.compile(rf"[01-]{{{inputs}}}[01~-]{{{outputs}}}"), "", 0
    for number, line in body:
        start, cube = start if cube else number, cube + line
        if len(cube) >= inputs + outputs or number == body[-1][0]:
            if not shape.fullmatch(cube):
                raise InputError(
                    f"line {start} should have {inputs} of 0, 1 and -, and then {outputs} of 0, 1, - and ~; "
                    "correct it, or .i and .o"
                )
            yield cube
            cube = ""


@timed("listing the inputs that the cubes cover")
def _labels(cubes: Sequence[str], inputs: int, output: int, kind: str) -> Codes:
    """0, 1 or 2 (open) for each input. The type says which sets are listed: f on, d don't-care, r off."""
    if kind not in ("f", "fd", "fr", "fdr"):
        raise InputError(f".type is {kind[:20]!r}; use f, fd, fr or fdr")
    covered = {sign: np.zeros((2,) * inputs, bool) for sign in "01-~"}
    for cube in cubes:
        check_time()
        covered[cube[output]][tuple(_INDEX[bit] for bit in cube[:inputs])] = True  # type: ignore[index]
    on, off, free = (covered[sign].ravel() for sign in "10-")
    if "r" not in kind:
        off = ~on
    if (on & off).any():
        raise InputError(f"the input {(on & off).argmax():0{inputs}b} is listed as both 1 and 0; keep one")
    return np.where(~(on | off) | (free & ("d" in kind)), 2, on).astype(np.int32)


_SAMPLE_LINES = 200
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_LINE = re.compile(rf"([^\s:#]++)(?:\s++qid:\d++)?((?:\s++\d{{1,9}}:{_NUMBER})*+)\s*+(?:#.*)?", re.ASCII)


def is_libsvm(text: str) -> bool:
    """Whether the first line and most others are a label with such pairs. Times such as 09:30 are none."""
    lines = [_LINE.fullmatch(line) for _, line in islice(numbered_lines(text, comment="#"), _SAMPLE_LINES)]
    pairs = [found[2] for found in lines if found]
    times = all(re.fullmatch(r"(?:\s+[0-2]?\d:[0-5]\d)*", each) for each in pairs)
    return 2 * len(pairs) > len(lines) and lines[0] is not None and not times


def read_libsvm(text: str) -> TextTable:
    """The label `y`, and a feature `x1`, `x2`… for each index up to the largest."""
    rows = []
    for number, line in numbered_lines(text, comment="#"):
        found = _LINE.fullmatch(line)
        pairs = [pair.split(":") for pair in found[2].split()] if found else []
        if not found or any(int(first) >= int(second) for (first, _), (second, _) in pairwise(pairs)):
            raise InputError(
                f"line {number} is not in LIBSVM's format; write a label and then pairs with increasing "
                "indices, as in +1 2:0.5 7:1"
            )
        rows.append((number, found[1], {int(index): value for index, value in pairs}))
    used = {index for _, _, values in rows for index in values}
    indices = range(min(1, *used), max(used) + 1)
    check_size(len(rows), len(indices) + 1)
    grid = Grid.of((number, [y, *(values.get(i, "0") for i in indices)]) for number, y, values in rows)
    names = ["y", *(f"x{index}" for index in indices)]
    return TextTable(grid.columns(), names, grid.lines, own=Options(label="y", decimal="."))


_BADGE = re.compile(r"([-+−–?])\s*+([^\W\d_][^\t;|]*)")


def is_badges(text: str, label: str | None) -> bool:
    """Whether signs lead names. In a table with its label first, the words recur or stand in columns."""
    lines = [line for _, line in islice(numbered_lines(text, comment="#"), _SAMPLE_LINES)]
    names = [found[2].split() for found in map(_BADGE.fullmatch, lines) if found]
    if 3 * len(names) < 2 * len(lines) or all("," in "".join(name) for name in names):
        return False
    if max(Counter(map(len, names)).values()) < 0.9 * len(names):
        return True
    words = [word for name in names for word in name]
    are_names = len(set(words)) > 0.7 * len(words) and not any(word[-1].isdigit() for word in words)
    # Only a table needs to be told where its label is.
    return are_names and label is None


def read_badges(text: str) -> TextTable:
    """The columns `badge` and `name`, of which the second is text."""
    titles, rows = [], []
    for number, line in numbered_lines(text, comment="#"):
        if found := _BADGE.fullmatch(line):
            rows.append((number, [found[1] if found[1] in "+?" else "-", found[2]]))
        elif rows:
            raise InputError(f"line {number} is no badge; write + or - (or ? if unknown), and then a name")
        else:
            titles.append(number)
    grid, own = Grid.of(rows), Options(label="badge", text=("name",))
    return TextTable(grid.columns(), ["badge", "name"], grid.lines, tuple(skipped_note(titles)), own)
