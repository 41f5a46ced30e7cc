"""Graphs: how nodes and edges look, where they are placed, and what is left out of one that is too large.

Trees are placed by the method of Reingold and Tilford (1981), and other graphs in layers by that of
Sugiyama, Tagawa and Toda (1981).
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import accumulate, compress, pairwise
from statistics import fmean

from hypspace.report.blocks import Edge, Graph, Node
from hypspace.report.drawing.scene import XY, Box, Pen, Scene, Shape, Stroke, above, badge, beside, paragraph
from hypspace.report.style import INK, PAGE, PANEL, PAPER, RULE, SMALL, TONES, Area, colour, tint
from hypspace.report.text import Tone

# Nodes in one picture of a graph. Files in .dot and .graphml hold them all.
DRAWN_NODES = 80
# Edges in one picture; laying out a dense lattice takes long, and shows little.
DRAWN_EDGES = 400

_NODE_WIDTH, _EDGE_WIDTH = 350, 130
_NARROW_WIDTH, _TREE_WIDTH = 125, 200
# The most that a graph may have to shrink to fit its area.
_LEGIBLE = 1.45
_EDGE_PEN = Pen(TONES[Tone.QUIET])
_FINE_PEN = Pen(tint(INK, 0.5), width=0.8)
_MANY = 40
# The gap between neighbours; in a tree, the room for a fork, under a label, and of an indent.
_GAP, _FORK, _STEM, _INDENT = 12.0, 24.0, 7.0, 26.0
_SWEEPS = 8
_NODE_PENS = {
    Tone.PLAIN: Pen(INK, tint(INK, 0.04)),
    Tone.STRONG: Pen(INK, tint(INK, 0.1), 2.4),
    Tone.QUIET: Pen(RULE, PAPER, dash=(2, 3)),
    Tone.POSITIVE: Pen(TONES[Tone.POSITIVE], tint(TONES[Tone.POSITIVE], 0.18), 2.2),
    Tone.NEGATIVE: Pen(TONES[Tone.NEGATIVE], PAPER, 1.5, (5, 3)),
}


def draw_graph(whole: Graph, area: Area) -> Scene:
    """A graph from the top down."""
    graph = _first_nodes(whole)
    scene = _tree(graph, area) if graph.outline and graph.nodes else _legible(graph, area)
    if len(graph.nodes) == len(whole.nodes):
        return scene
    note = f"Cut to the first {len(graph.nodes):,} of {len(whole.nodes):,} nodes"
    return _noted(scene, f"{note}." if area == PANEL else f"{note}; .dot and .graphml hold all.")


def _first_nodes(graph: Graph) -> Graph:
    """As much of a graph as stays readable, breadth first from the top. Nodes that lose children say so."""
    if len(graph.nodes) <= DRAWN_NODES and len(graph.edges) <= DRAWN_EDGES:
        return graph
    children, parents = graph.children(), defaultdict(list)
    for edge in graph.edges:
        parents[edge.target].append(edge.source)
    queue = [index for index in range(len(graph.nodes)) if not parents[index]] or [0]
    kept: dict[int, int] = {}
    edge_count = 0
    for index in queue:
        if index not in kept:
            edge_count += sum(other in kept for other in parents[index] + children[index])
            if len(kept) == DRAWN_NODES or edge_count > DRAWN_EDGES:
                break
            kept[index] = len(kept)
            queue += children[index]
    nodes = [graph.nodes[at] for at in kept]
    for at, new in kept.items():
        if lost := sum(child not in kept for child in children[at]):
            nodes[new] = replace(nodes[new], note=f"{nodes[new].note}\n… {lost:,} more below".strip())
    edges = [edge for edge in graph.edges if edge.source in kept and edge.target in kept]
    return replace(graph, nodes=nodes, edges=[Edge(kept[e.source], kept[e.target], e.label) for e in edges])


def _tree(graph: Graph, area: Area) -> Scene:
    """A tree much too wide for its area grows to the right, or on paper becomes an indented list."""
    boxes = [_node(node, _TREE_WIDTH) for node in graph.nodes]
    labels = {edge.target: _edge_label(edge) for edge in graph.edges if edge.label}
    scene = tidy_tree(graph, boxes, labels, down=True)
    if scene.width < 1.3 * area[0]:
        return scene
    sideways = tidy_tree(graph, boxes, labels, down=False)
    shrinkages = [max(each.width / area[0], each.height / area[1]) for each in (scene, sideways)]
    if area != PAGE or min(shrinkages) < _LEGIBLE:
        return scene if shrinkages[0] <= shrinkages[1] else sideways
    boxes = [_node(replace(node, note=""), _NODE_WIDTH) for node in graph.nodes]
    notes = [_note(node, _NODE_WIDTH) for node in graph.nodes]
    rows = [beside([labels.get(n, Scene()), box, notes[n]], 6) for n, box in enumerate(boxes)]
    return indented_tree(graph, rows)


def _legible(graph: Graph, area: Area) -> Scene:
    """A graph that is too wide gets narrow labels, then dots for its plain nodes, then numbers and a key."""
    most = _LEGIBLE * area[0]
    for width in (_NODE_WIDTH, _NARROW_WIDTH):
        scene = _layered(graph, [_node(node, width) for node in graph.nodes])
        if scene.width < most:
            return scene
    named = {index: node for index, node in enumerate(graph.nodes) if node != Node(node.label)}
    if not named or area == PANEL:
        return scene
    dot = Scene([Box(0, 0, 11, 11, 5.5, _NODE_PENS[Tone.PLAIN])])
    width = max(_NARROW_WIDTH, min(_NODE_WIDTH, int(area[0]) // len(named)))

    def with_dots(nodes: Mapping[int, Node]) -> Scene:
        boxes = [_node(nodes[n], width) if n in nodes else dot for n in range(len(graph.nodes))]
        return _layered(graph, boxes)

    scene = with_dots(named)
    if scene.width >= most:
        numbers = {index: str(number) for number, index in enumerate(named, 1)}
        key = [paragraph(f"{numbers[n]}: {named[n].label}", most * 0.9, anchor=0) for n in named]
        numbered = with_dots({index: replace(node, label=numbers[index]) for index, node in named.items()})
        scene = above([numbered, above(key, 5, align=0)], 18)
    dots = len(graph.nodes) - len(named)
    note = f"To fit, {dots} nodes are drawn as dots; .dot and .graphml hold their labels."
    return _noted(scene, note) if dots else scene


def _noted(scene: Scene, note: str) -> Scene:
    return above([scene, paragraph(note, max(scene.width, 400), Tone.QUIET)], 14)


def _layered(graph: Graph, nodes: Sequence[Scene]) -> Scene:
    """An edge's label is laid out as one more box, which the edge runs through."""
    boxes = list(nodes)
    links = []
    for edge in graph.edges:
        if edge.label:
            links += [(edge.source, len(boxes)), (len(boxes), edge.target)]
            boxes.append(_edge_label(edge))
        else:
            links.append((edge.source, edge.target))
    # Edges need height only where they fork or meet.
    chains = len(dict(links)) == len({target for _, target in links}) == len(links)
    crowded = len(links) > _MANY and not chains
    centres, paths = layered(boxes, links, 22 if chains else 56 if crowded else 40)
    shapes: list[Shape] = []
    for (_, target), path in zip(links, paths, strict=True):
        shapes.append(Stroke(path, _FINE_PEN if crowded else _EDGE_PEN))
        # Among many edges, arrowheads would hide the nodes, and every edge points down anyway.
        if target < len(graph.nodes) and not crowded:
            shapes.append(_arrowhead(path))
    for box, centre in zip(boxes, centres, strict=True):
        shapes += box.centred(*centre)
    return Scene(shapes)


def _edge_label(edge: Edge) -> Scene:
    return paragraph(edge.label, _EDGE_WIDTH, size=13).framed(2)


def _note(node: Node, width: float) -> Scene:
    return paragraph(node.note, width, Tone.QUIET, SMALL)


def _node(node: Node, width: float) -> Scene:
    tone = node.tone if node.tone in (Tone.STRONG, Tone.QUIET) else Tone.PLAIN
    label = paragraph(node.label, width, tone)
    pen = _NODE_PENS.get(node.tone, _NODE_PENS[Tone.PLAIN])
    if node.mark is not None:
        label, ink = beside([badge(node.mark), label], 6), colour(node.tone, node.mark)
        pen = Pen(ink, tint(ink, 0.18), 2.2)
    words = above([label, _note(node, width)], 2)
    return Scene([Box(0, 0, max(words.width + 14, 36), words.height + 10, 7, pen), *words.centred(0, 0)])


def _arrowhead(path: Sequence[XY]) -> Stroke:
    u, v = path[-1]
    x, y = next(point for point in reversed(path) if point[1] < v - 4)
    back = math.atan2(y - v, x - u)
    barbs = [(u + 8 * math.cos(back + turn), v + 8 * math.sin(back + turn)) for turn in (-0.35, 0.35)]
    return Stroke([(u, v), *barbs], Pen(None, _EDGE_PEN.stroke))


def tidy_tree(tree: Graph, boxes: Sequence[Scene], labels: Mapping[int, Scene], down: bool) -> Scene:
    """A tree of boxes, growing `down` or else to the right. `labels` has the words that lead to nodes.

    Subtrees stand as close as their outlines allow. Each parent is centred on its children, and each
    branch's label stands right before its child.
    """

    def length(scene: Scene) -> float:
        return scene.height if down else scene.width

    def position(across: float, along: float) -> XY:
        return (across, along) if down else (along, across)

    breadths = [
        max(part.width if down else part.height for part in (box, labels.get(node, box)))
        for node, box in enumerate(boxes)
    ]
    children, depths = tree.children(), tree.depths()
    middles = _spread(0, children, depths, breadths)
    lines: list[Shape] = []
    fronts: list[Shape] = []
    start = 0.0
    for depth in range(max(depths.values()) + 1):
        # A level is a band of labels, a band of boxes, and the gap in which branches fork.
        level = [node for node in depths if depths[node] == depth]
        top = start + max(length(labels[node]) + _STEM if node in labels else 0 for node in level)
        fork = top + max(length(boxes[node]) for node in level)
        end = fork + _FORK
        for node in level:
            middle = middles[node]
            fronts += boxes[node].centred(*position(middle, top + length(boxes[node]) / 2))
            if node in labels:
                fronts += labels[node].centred(*position(middle, start + length(labels[node]) / 2))
            if depth:
                lines.append(Stroke([position(middle, start), position(middle, top)], _EDGE_PEN))
            if children[node]:
                lines.append(Stroke([position(middle, top), position(middle, fork)], _EDGE_PEN))
            for goal in (middles[child] for child in children[node]):
                bends = [(middle, fork), (middle, end - 6), (goal, fork + 4), (goal, end)]
                lines.append(Stroke([position(*bend) for bend in bends], _EDGE_PEN, curved=True))
        start = end
    return Scene([*lines, *fronts])


def _spread(
    node: int, children: Sequence[Sequence[int]], depths: Mapping[int, int], breadths: Sequence[float]
) -> dict[int, float]:
    """Each node's offset across a subtree whose root is at 0."""
    offsets: dict[int, float] = {}
    for child in children[node]:
        own = _spread(child, children, depths, breadths)
        rivals = [(a, b) for a in offsets for b in own if depths[a] == depths[b]]
        overlaps = (offsets[a] - own[b] + (breadths[a] + breadths[b]) / 2 + _GAP for a, b in rivals)
        shift = max(overlaps, default=0)
        offsets |= {each: offset + shift for each, offset in own.items()}
    centre = (offsets[children[node][0]] + offsets[children[node][-1]]) / 2 if offsets else 0
    return {each: offset - centre for each, offset in offsets.items()} | {node: 0.0}


def indented_tree(tree: Graph, rows: Sequence[Scene]) -> Scene:
    """A row for each node, indented under its parent. No line spans two rows, so a page can end anywhere."""
    shapes: list[Shape] = []
    top = 0.0
    last_children = {children[-1] for children in tree.children() if children}
    # For each level above a node, whether a later sibling is still to come.
    open_levels: list[bool] = []
    for node, depth in tree.depths().items():
        if depth:
            open_levels[depth - 1 :] = [node not in last_children]
        bottom, left = top + rows[node].height + 5, _INDENT * depth
        middle = bottom - rows[node].height / 2
        xs = [_INDENT * level + _STEM for level in range(depth)]
        shapes += [Stroke([(x, top), (x, bottom)], _EDGE_PEN) for x in compress(xs, open_levels)]
        shapes += [Stroke([(x, top), (x, middle), (left, middle)], _EDGE_PEN) for x in xs[-1:]]
        shapes += rows[node].at(left, top + 5)
        top = bottom
    return Scene(shapes)


Neighbours = Mapping[int, Sequence[int]]


def layered(
    boxes: Sequence[Scene], edges: Sequence[tuple[int, int]], layer_gap: float
) -> tuple[list[XY], list[list[XY]]]:
    """The centre of each box, and for each edge its corners, from the top down.

    Nodes are put in layers, each layer is ordered so that few edges cross, and each node is then moved toward
    its neighbours. An edge that skips layers runs through a dummy node in each.
    """
    sources = {node: [source for source, target in edges if target == node] for node in range(len(boxes))}
    depths: dict[int, int] = {}
    for node in TopologicalSorter(sources).static_order():
        depths[node] = max((depths[source] + 1 for source in sources[node]), default=0)
    paths = []
    for source, target in edges:
        dummies = dict(enumerate(range(depths[source] + 1, depths[target]), len(depths)))
        depths |= dummies
        paths.append([source, *dummies, target])
    above, below = defaultdict(list), defaultdict(list)
    for upper, lower in (pair for path in paths for pair in pairwise(path)):
        above[lower].append(upper)
        below[upper].append(lower)
    layers = [[node for node in sorted(depths) if depths[node] == n] for n in sorted(set(depths.values()))]
    sized = [*boxes, *[Scene()] * (len(depths) - len(boxes))]

    _order(layers, above, below)
    xs = _coordinates(layers, above, below, [box.width for box in sized])
    heights = [max(sized[node].height for node in layer) for layer in layers]
    tops = list(accumulate((height + layer_gap for height in heights), initial=0.0))
    centres = [(xs[node], tops[depths[node]] + heights[depths[node]] / 2) for node in range(len(sized))]

    def port(node: int, toward: int) -> list[XY]:
        """An edge leaves a box on the side of its other end, and runs straight out of the box's layer."""
        (x, y), reach = centres[node], 0.35 * sized[node].width
        x += max(-reach, min(reach, (xs[toward] - x) / 4))
        sign = depths[toward] - depths[node]
        return [(x, y + sign * height / 2) for height in (sized[node].height, heights[depths[node]])]

    return centres[: len(boxes)], [
        [point for upper, lower in pairwise(path) for point in port(upper, lower) + port(lower, upper)[::-1]]
        for path in paths
    ]


def _order(layers: list[list[int]], above: Neighbours, below: Neighbours) -> None:
    """Sort each layer by the mean position of its neighbours, down and up in turn."""
    x = {node: (index + 0.5) / len(layer) for layer in layers for index, node in enumerate(layer)}
    for sweep in range(_SWEEPS):
        neighbours, step = (below, -1) if sweep % 2 else (above, 1)
        for layer in layers[::step]:
            layer.sort(key=lambda node: fmean(x[other] for other in neighbours[node] or [node]))
            x |= {node: (index + 0.5) / len(layer) for index, node in enumerate(layer)}


def _coordinates(
    layers: Sequence[Sequence[int]], above: Neighbours, below: Neighbours, widths: Sequence[float]
) -> dict[int, float]:
    """Move each node toward the mean of its neighbours, as far as the nodes beside it allow."""
    xs: dict[int, float] = defaultdict(float)
    for layer in [*layers, *layers[::-1]] * 3 * _SWEEPS:
        distances = [(widths[a] + widths[b]) / 2 + _GAP for a, b in pairwise(layer)]
        packed = list(accumulate(distances, initial=0.0))
        # Least squares under an order: nodes whose shifts would make them overlap share the mean shift.
        pools: list[list[float]] = []
        for node, x in zip(layer, packed, strict=True):
            pools.append([fmean([xs[other] for other in [*above[node], *below[node]] or [node]]) - x])
            while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
                pools[-2:] = [pools[-2] + pools[-1]]
        shifts = [mean for pool in pools for mean in [fmean(pool)] * len(pool)]
        xs.update({node: x + shift for node, x, shift in zip(layer, packed, shifts, strict=True)})
    return xs
