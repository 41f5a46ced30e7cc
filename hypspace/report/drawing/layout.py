"""Whole figures as scenes: a graph, a plot, or columns of them beside lines of text."""

from collections.abc import Iterator, Sequence

from hypspace.report.blocks import Block, Columns, Graph, Plot
from hypspace.report.drawing.graphs import draw_graph
from hypspace.report.drawing.plots import draw_plot
from hypspace.report.drawing.scene import Pen, Scene, Stroke, above, badge, beside, paragraph
from hypspace.report.style import DRAWN_ROWS, PAGE, SLIDE, Area
from hypspace.report.text import Formula, Text, Tone, and_more

# Lines of one formula or paragraph in a picture.
PARAGRAPH_LINES = 12
# The width of a paragraph, and the gap between two stacks.
_TEXT_WIDTH, _GAP = 400, 40


def draw(figure: Block, area: Area = SLIDE) -> Scene:
    """A figure on a white background, with a margin."""
    return _block(figure, area).framed(12)


def draw_pages(figure: Graph | Plot, area: Area) -> Iterator[Scene]:
    """A figure for paper. A graph much taller than a page is divided between its layers or rows."""
    scene = draw(figure, area)
    if area != PAGE or isinstance(figure, Plot) or scene.height < 1.45 * area[1]:
        yield scene
        return
    _, *shapes = scene.shapes
    boxes = [shape.bounds for shape in shapes if not isinstance(shape, Stroke)]
    ends = {box.bottom + 0.1 for box in boxes}
    gaps = [end for end in ends if not any(box.top < end < box.bottom for box in boxes)]
    top = 0.0
    while below := sorted(gap for gap in gaps if gap > top):
        bottom = max((gap for gap in below if gap < top + 0.85 * area[1]), default=below[0])
        # An invisible line keeps every part as wide as the whole.
        line = Stroke([(12, bottom), (scene.width - 12, bottom)], Pen(None))
        yield Scene([line, *(shape for shape in shapes if top < shape.bounds.bottom <= bottom)]).framed(12)
        top = bottom


def _block(block: Block, area: Area = SLIDE) -> Scene:
    match block:
        case Graph():
            return draw_graph(block, area)
        case Plot():
            return draw_plot(block)
        case Columns():
            return beside(map(_stack, block.stacks), _GAP, align=0)
    assert isinstance(block, Text | Formula), "a figure holds only graphs, plots and lines"
    tone = block.tone if isinstance(block, Text) else Tone.PLAIN
    words = paragraph(str(block).strip(), _TEXT_WIDTH, tone, anchor=0, most=PARAGRAPH_LINES)
    if isinstance(block, Text) or block.mark is None:
        return words
    # The badge is level with the first line.
    number = badge(block.mark)
    return Scene([*number.at(-number.width - 6, -9.5), *words.shapes])


def _stack(blocks: Sequence[Block]) -> Scene:
    shown = [*blocks[:DRAWN_ROWS], *and_more(len(blocks) - DRAWN_ROWS, "line", advice="")]
    return above(map(_block, shown), 9, align=0)
