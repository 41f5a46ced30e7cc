"""The one style of every format: its colours and sizes, and how things are fitted into their room.

The colours are Okabe and Ito's, darkened where they must carry text. No meaning rests on colour alone: a
shape, a dash or a number repeats it, so that figures also print in grey.
"""

from collections.abc import Sequence
from typing import TypeAlias

from hypspace.report.text import Tone

# The width and height that a figure should be laid out for, in the points of its 14-point text.
Area: TypeAlias = tuple[float, float]
SLIDE, PAGE = (900, 500), (620, 850)
# The entries of a legend, and the blocks of a stack, that a picture shows.
DRAWN_ROWS = 40
# A panel of the live page on the smallest projector. There a figure that is too large can be scrolled.
PANEL = (560, 400)
# The type sizes of a figure, in points.
SIZE, SMALL = 14.0, 13.0

INK, PAPER, RULE = "#1B1F24", "#FFFFFF", "#B8BEC6"
TONES = {
    Tone.PLAIN: INK,
    Tone.STRONG: INK,
    Tone.EMPHASIS: INK,
    Tone.CODE: INK,
    Tone.QUIET: "#5B6470",
    Tone.POSITIVE: "#0066A2",
    Tone.NEGATIVE: "#B84A00",
}
# None of these is the negative colour, since marks mostly number the ways of being positive.
MARKS = ("#0066A2", "#007F5C", "#A8487E", "#946300", "#3A3A8C", "#1F7896", "#6B6B00")
DASHES = ((), (7, 3), (2, 3), (8, 3, 2, 3))


def colour(tone: Tone, mark: int | None = None) -> str:
    """The colour of a mark, or else of a tone."""
    return TONES[tone] if mark is None else MARKS[(mark - 1) % len(MARKS)]


def tint(full: str, strength: float) -> str:
    """A colour mixed with white.

    >>> tint("#000000", 0.2)
    '#CCCCCC'
    """
    return "#" + "".join(f"{round(255 - (255 - part) * strength):02X}" for part in bytes.fromhex(full[1:]))


def in_runs(sizes: Sequence[float], room: float) -> list[list[int]]:
    """The indices of some things, in runs that each fit the room. One that is too large stands alone.

    >>> in_runs([3, 4, 5, 20, 1], room=10)
    [[0, 1], [2], [3], [4]]
    """
    runs: list[list[int]] = [[]]
    for index, size in enumerate(sizes):
        if runs[-1] and sum(sizes[other] for other in runs[-1]) + size > room:
            runs.append([])
        runs[-1].append(index)
    return runs


def column_groups(needs: Sequence[float], room: float, gap: float) -> list[list[int]]:
    """Columns in runs that each fit the room. Every run repeats the first column, which names the rows.

    >>> column_groups([3, 10, 10, 10], room=30, gap=2)
    [[0, 1, 2], [0, 3]]
    """
    if not needs:
        return []
    runs = in_runs([need + gap for need in needs[1:]], room - needs[0])
    return [[0, *(index + 1 for index in run)] for run in runs]


def column_widths(group: list[int], needs: list[int], wants: list[int], room: int) -> dict[int, int]:
    """Narrow the widest of a group of columns until all fit, going under a need only as a last resort."""
    widths = {index: min(wants[index], max(room, 1)) for index in group}
    while sum(widths.values()) > max(room, len(group)):
        wide = [index for index in group if widths[index] > needs[index]] or group
        widths[max(wide, key=widths.__getitem__)] -= 1
    return widths
