"""Reports for the terminal, through rich. Only `rich.text.Text` is handed over, so nothing is markup."""

import io
from collections.abc import Iterator, Sequence
from typing import Literal

from rich import box
from rich.console import Console, Group, RenderableType
from rich.segment import Segment
from rich.table import Table as RichTable
from rich.text import Text as RichText
from rich.tree import Tree as RichTree

from hypspace.errors import Advice
from hypspace.report.blocks import AnswerSpace, Block, Columns, Document, Graph, Heading, Plot, Table, walk
from hypspace.report.style import column_groups, column_widths
from hypspace.report.text import Formula, Inline, Text, Tone, visible

# Blue and yellow differ for colour-blind readers. Nothing is dimmed, since projectors lose it.
_STYLES = {
    Tone.STRONG: "bold",
    Tone.EMPHASIS: "italic",
    Tone.QUIET: "italic",
    Tone.POSITIVE: "bold bright_blue",
    Tone.NEGATIVE: "yellow",
}
_ALIGN: dict[str, Literal["left", "center", "right"]] = {"l": "left", "c": "center", "r": "right"}
_GAP = 4
_WIDTH = 100


def show(report: Document, console: Console) -> None:
    """Print a report, and name its figures."""
    lines = _stack(report.blocks, console)
    if names := ", ".join(report.figures()):
        how = Advice("with {} {}", output="FILE.svg", figure="NAME")
        lines += _stack([Text(f"Figures, {how}: {names}", tone=Tone.QUIET)], console)
    console.print(Group(*lines), soft_wrap=True)


def to_text(report: Document) -> str:
    """A report as plain text."""
    console = Console(file=io.StringIO(), width=_WIDTH, force_jupyter=False, legacy_windows=False)
    return "".join(f"{line.plain}\n" for line in _stack(report.blocks, console))


def _has_text_form(block: Block) -> bool:
    match block:
        case Plot():
            return False
        case Graph():
            return block.outline
        case Columns():
            pictures = [inner for inner in walk([block]) if isinstance(inner, Graph | Plot)]
            return not (block.name and pictures) or any(map(_has_text_form, pictures))
    return True


def _stack(blocks: Sequence[Block], console: Console) -> list[RichText]:
    """The lines that some blocks print as. They run on; a blank one opens a section and closes a table."""
    flat = [part for each in blocks for part in (each.blocks if isinstance(each, AnswerSpace) else [each])]
    shown = list(filter(_has_text_form, flat))
    lines = []
    for index, block in enumerate(shown):
        opens = isinstance(block, Heading) or (isinstance(block, Text) and block.apart)
        if index and (opens or isinstance(shown[index - 1], Table | Columns | Graph)):
            lines.append(RichText())
        for segments in Segment.split_lines(console.render(_block(block, console))):
            lines.append(RichText.assemble(*((segment.text, segment.style or "") for segment in segments)))
            # rich pads its lines with spaces.
            lines[-1].rstrip()
    return lines


def _block(block: Block, console: Console) -> RenderableType:
    match block:
        case Heading():
            return RichText(visible(block.text), "bold")
        case Table():
            return Group(*_tables(block, console))
        case Graph():
            return _outline(block)
        case Columns():
            return _side_by_side([_stack(stack, console) for stack in block.stacks], console.width)
    assert isinstance(block, Text | Formula)
    return _inline(block)


def _inline(inline: Inline) -> RichText:
    if isinstance(inline, Text):
        style = _STYLES.get(inline.tone, "")
        return RichText.assemble(*map(_inline, inline.parts), style=style, overflow="fold")
    return RichText(visible(inline.marked() if isinstance(inline, Formula) else inline), overflow="fold")


def _outline(graph: Graph) -> RenderableType:
    path: list[RichTree] = []
    for depth, line in graph.lines():
        path[depth:] = [path[depth - 1].add(_inline(line)) if depth else RichTree(_inline(line))]
    return path[0] if path else RichText()


def _tables(table: Table, console: Console) -> Iterator[RenderableType]:
    """A table that, if too wide even with its cells wrapped, goes on below with its first column again."""
    sizes = [[console.measure(_inline(cell)) for cell in column] for column in table.columns]
    # Cells wrap between words, so a column needs its longest word.
    minimums = [max(size.minimum for size in column) for column in sizes]
    maximums = [max(size.maximum for size in column) for column in sizes]
    for number, group in enumerate(column_groups(minimums, console.width, gap=3)):
        if number:
            yield RichText()
        part = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=bool(table.header))
        room = console.width - 3 * (len(group) - 1)
        for index, width in column_widths(group, minimums, maximums, room).items():
            title = _inline(table.header[index]) if table.header else ""
            part.add_column(title, justify=_ALIGN[table.alignment(index)], overflow="fold", width=width)
        for row in table.rows:
            part.add_row(*(_inline(row[index]) for index in group))
        yield part


def _side_by_side(stacks: list[list[RichText]], room: int) -> RenderableType:
    """Stacks of lines beside each other where there is room, and under each other where not."""
    widths = [max((line.cell_len for line in stack), default=0) for stack in stacks]
    if sum(widths) + _GAP * (len(widths) - 1) > room:
        return Group(*(line for stack in stacks for line in stack))
    grid = RichTable.grid(padding=(0, _GAP, 0, 0))
    grid.add_row(*(Group(*stack) for stack in stacks))
    return grid
