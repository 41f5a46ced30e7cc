"""The blocks of a report: text, tables, graphs and plots. Renderers know these, and no machine learning."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from hypspace.report.text import Formula, Inline, Text, Tone

Point: TypeAlias = Sequence[float]


@dataclass(frozen=True)
class Node:
    """A box in a graph. `note` is a smaller second line; `mark` ties it to a formula."""

    label: str
    note: str = ""
    tone: Tone = Tone.PLAIN
    mark: int | None = None

    def marked(self) -> str:
        """The label before its mark, for formats without colour."""
        return self.label if self.mark is None else f"{self.label} [{self.mark}]"


@dataclass(frozen=True)
class Edge:
    """An edge between two nodes, given by their indices."""

    source: int
    target: int
    label: str = ""


@dataclass(frozen=True)
class Graph:
    """A directed graph, drawn from the top down. The terminal shows it only if it is an `outline`.

    An outline is a tree whose root is the first node. `name` is what `save` picks it by.
    """

    name: str
    alt: str
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    outline: bool = False

    def children(self) -> list[list[int]]:
        """For each node, the nodes that its edges lead to."""
        children: list[list[int]] = [[] for _ in self.nodes]
        for edge in self.edges:
            children[edge.source].append(edge.target)
        return children

    def depths(self) -> dict[int, int]:
        """The depth of each node of an outline, in the order in which it is read."""
        children, depths = self.children(), {}
        waiting = [(0, 0)] if self.nodes else []
        while waiting:
            node, depth = waiting.pop()
            depths[node] = depth
            waiting += [(child, depth + 1) for child in reversed(children[node])]
        return depths

    def lines(self) -> Iterator[tuple[int, Text]]:
        """An outline as indented lines: each node's depth, and the node after the branch that leads to it."""
        labels = {edge.target: f"{edge.label}: " for edge in self.edges if edge.label}
        for index, depth in self.depths().items():
            node = self.nodes[index]
            note = f"  {node.note}" if node.note else ""
            yield depth, Text(labels.get(index, ""), Text(node.marked(), tone=node.tone), note)


@dataclass(frozen=True)
class Points:
    """Markers, whose shape follows the tone. Ringed ones stand out, as support rows do."""

    at: Sequence[Point]
    tone: Tone = Tone.PLAIN
    legend: str = ""
    ringed: bool = False


@dataclass(frozen=True)
class Line:
    """A path through points. Lines with different marks differ in colour and dash."""

    through: Sequence[Point]
    tone: Tone = Tone.PLAIN
    legend: str = ""
    mark: int | None = None
    dashed: bool = False


@dataclass(frozen=True)
class Region:
    """A lightly filled polygon."""

    corners: Sequence[Point]
    tone: Tone = Tone.PLAIN
    legend: str = ""
    mark: int | None = None


@dataclass(frozen=True)
class Label:
    """Words centred on a point, or set `beside` it so as not to cover a marker."""

    at: Point
    text: str
    tone: Tone = Tone.PLAIN
    beside: bool = False


Layer: TypeAlias = Points | Line | Region | Label


@dataclass(frozen=True)
class Plot:
    """Layers over two or three named axes. `ticks` holds each axis's marked values and their names.

    `scale` multiplies the lengths of the axes, while text keeps its size.
    """

    name: str
    alt: str
    axes: Sequence[str]
    layers: Sequence[Layer]
    title: str = ""
    ticks: Sequence[Sequence[tuple[float, str]]] = ()
    equal_scales: bool = False
    log_y: bool = False
    scale: float = 1.0


@dataclass(frozen=True)
class Heading:
    """The title of a section, which in print may start a `new_page`."""

    text: str
    new_page: bool = False


@dataclass(frozen=True)
class Table:
    """Rows of cells. `align` has an `l`, `c` or `r` for each column; those past its end are `l`."""

    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    align: str = ""

    @property
    def columns(self) -> list[tuple[Inline, ...]]:
        """The cells of each column, with its heading if it has one."""
        return list(zip(*filter(None, [self.header]), *self.rows, strict=True))

    def alignment(self, column: int) -> str:
        """The `l`, `c` or `r` of a column."""
        return self.align[column : column + 1] or "l"

    def only(self, columns: Sequence[int]) -> "Table":
        """The table with these columns alone."""
        header, *rows = ([row[n] for n in columns if row] for row in [self.header, *self.rows])
        return Table(header, rows, "".join(map(self.alignment, columns)))


@dataclass(frozen=True)
class Columns:
    """Stacks of blocks, side by side. With a `name` they are one figure, of graphs, plots and lines."""

    stacks: Sequence[Sequence["Block"]]
    name: str = ""
    alt: str = ""


@dataclass(frozen=True)
class AnswerSpace:
    """A question, with so many `lines` of room under it for the answer. In print they share a page."""

    question: Sequence[Text]
    lines: int = 1

    @property
    def blocks(self) -> list["Block"]:
        """The question and one blank, for the formats that have no pages."""
        return [*self.question, Text(f"Answer: {'_' * 48}")]


Block: TypeAlias = Heading | Text | Formula | Table | Graph | Plot | Columns | AnswerSpace
Figure: TypeAlias = Graph | Plot | Columns


@dataclass(frozen=True)
class Document:
    """Blocks under a title: all that a renderer needs to know of a report."""

    title: str
    blocks: tuple[Block, ...]

    def figures(self) -> dict[str, Figure]:
        """The figures that `save` can pick, in order. A name used again gets a number: `tree`, `tree-2`."""
        named: dict[str, Figure] = {}
        uses: Counter[str] = Counter()
        for block in walk(self.blocks):
            if isinstance(block, Figure) and block.name:
                uses[block.name] += 1
                named[block.name if uses[block.name] == 1 else f"{block.name}-{uses[block.name]}"] = block
        return named


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block, with those inside columns after their container."""
    for block in blocks:
        yield block
        if isinstance(block, Columns):
            for stack in block.stacks:
                yield from walk(stack)
