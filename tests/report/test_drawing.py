import io
import math
from itertools import combinations, pairwise

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops

from hypspace.report import Columns, Edge, Graph, Label, Line, Node, Plot, Points, Text, Tone
from hypspace.report.drawing.canvas import to_pdf, to_png
from hypspace.report.drawing.graphs import DRAWN_NODES, layered
from hypspace.report.drawing.layout import draw
from hypspace.report.drawing.plots import Frame
from hypspace.report.drawing.scene import Box, Pen, Scene, TextLine, text_width, wrap
from hypspace.report.drawing.writers import to_dot, to_svg
from hypspace.report.style import MARKS, TONES
from tests.report.glyph_widths import table
from tests.report.samples import collisions, everywhere, plot, tree

labels = st.text("WMi il∧", max_size=40)


@st.composite
def graphs(draw):
    nodes = draw(st.lists(st.builds(Node, labels, labels, st.sampled_from(Tone)), min_size=1, max_size=10))
    edges = [Edge(draw(st.integers(0, child - 1)), child, draw(labels)) for child in range(1, len(nodes))]
    return Graph("graph", "", nodes, edges, outline=draw(st.booleans()))


def texts(figure):
    return [shape.text for shape in draw(figure).shapes if isinstance(shape, TextLine)]


@given(graphs())
def test_no_words_of_a_graph_overlap(graph):
    assert collisions(draw(graph)) == []


@given(st.text("Wi ∧", max_size=80), st.integers(30, 300))
def test_wrapping_loses_nothing_but_spaces(text, max_width):
    lines = wrap(text, max_width, max_lines=100)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(text_width(line) <= 1.6 * max_width for line in lines)


def test_a_label_that_is_cut_ends_in_an_ellipsis():
    assert wrap("word " * 100, 100, max_lines=2) == ["word word", "word word …"]


def test_the_branches_of_a_tree_keep_their_order():
    names = [f"leaf{number}" for number in (3, 1, 4, 2)]
    graph = Graph("g", "", [Node("root"), *map(Node, names)], [Edge(0, n, "v") for n in range(1, 5)], True)
    xs = {shape.text: shape.x for shape in draw(graph).shapes if isinstance(shape, TextLine)}
    assert sorted(names, key=xs.get) == names


def test_a_large_graph_is_cut_and_says_so_but_its_dot_file_is_whole():
    nodes = [Node(f"node {index}") for index in range(1023)]
    graph = Graph("g", "", nodes, [Edge((child - 1) // 2, child) for child in range(1, 1023)], True)
    shown = texts(graph)
    assert sum(text.startswith("node") for text in shown) == DRAWN_NODES
    assert f"first {DRAWN_NODES} of 1,023 nodes" in shown[-1]
    assert "… 2 more below" in shown
    assert to_dot(graph).count("->") == 1022


def test_a_lattice_too_wide_to_read_keeps_the_labels_that_stand_out():
    nodes = [Node("top", "S", Tone.STRONG), *(Node(f"a long member, number {n}") for n in range(30))]
    graph = Graph("g", "", nodes, [Edge(0, n) for n in range(1, 31)])
    assert texts(graph)[:2] == ["top", "S"] and "30 nodes are drawn as dots" in texts(graph)[2]
    assert draw(graph).width < 900


def test_a_long_stack_in_a_figure_counts_the_lines_left_out():
    assert texts(Columns([[Text(str(n)) for n in range(100)]]))[-1] == "… and 60 more lines"


@given(
    st.lists(st.tuples(*[st.floats(-1e300, 1e300)] * 3), max_size=6), st.sampled_from([2, 3]), st.booleans()
)
def test_any_points_make_a_plot_of_a_sensible_size(points, axes, equal):
    layers = [Points([point[:axes] for point in points])]
    scene = draw(Plot("p", "", ["a", "b", "c"][:axes], layers, equal_scales=equal))
    assert 0 < scene.width < 2500 and 0 < scene.height < 2500
    assert collisions(scene) == []


def test_a_marker_stands_over_the_tick_of_its_value():
    shapes = draw(Plot("p", "", ["x", ""], [Points([(-2, 0), (1, 0), (2, 0)], Tone.POSITIVE)])).shapes[1:]
    ticks = {shape.text: shape.x for shape in shapes if isinstance(shape, TextLine)}
    markers = [shape.x for shape in shapes if isinstance(shape, Box)]
    assert markers == pytest.approx([ticks["−2"], ticks["1"], ticks["2"]])


def test_equal_scales_keep_a_right_angle():
    frame = Frame(Plot("p", "", ["x", "y"], [Line([(0, 0), (9, 2)])], equal_scales=True))
    origin = frame.position((0, 0))
    assert math.dist(origin, frame.position((1, 0))) == pytest.approx(
        math.dist(origin, frame.position((0, 1)))
    )


def test_a_plane_hides_the_points_behind_it():
    wall = [(0, 1, 0), (2, 1, 0), (2, 1, 2), (0, 1, 2)]
    frame = Frame(Plot("p", "", ["x", "y", "z"], [Points([(0, 0, 0), (2, 2, 2)])]))
    for corners in (wall, wall[::-1]):
        assert (frame.hides(corners, (1, 2, 1)), frame.hides(corners, (1, 0, 1))) == (True, False)


def test_a_logarithmic_axis_holds_zero_and_counts_too_large_for_a_float():
    figure = Plot("p", "", ["x", "y"], [Line([(0, 10**400), (1, 5), (2, 0)])], log_y=True)
    assert "10⁴⁰⁰" in texts(figure)
    assert {"0", "1", "10"} <= set(texts(Plot("p", "", ["", "y"], [Line([(0, 10), (1, 0)])], log_y=True)))


def test_labels_beside_close_points_keep_apart():
    points = [(0, 0), (5, 5), (5.1, 5), (5, 5.1), (10, 10)]
    layers = [Points(points), *(Label(point, f"row {n}", beside=True) for n, point in enumerate(points))]
    assert collisions(draw(Plot("p", "", ["x", "y"], layers))) == []


def test_a_plot_grows_to_keep_centred_labels_apart():
    layers = [Label((x, 0), "32,768 to 32,768") for x in range(6)]
    assert collisions(draw(Plot("p", "", ["x", "y"], layers))) == []


def test_positive_and_negative_differ_in_more_than_colour():
    def marker(tone):
        shape = draw(Plot("p", "", ["", ""], [Points([(0, 0)], tone)])).shapes[-1]
        return shape.radius > 0, shape.pen.fill == shape.pen.stroke

    assert (marker(Tone.POSITIVE), marker(Tone.NEGATIVE)) == ((True, True), (False, False))


@pytest.mark.parametrize("colour", [*TONES.values(), *MARKS])
def test_every_colour_has_the_contrast_that_text_needs_on_white(colour):
    parts = [((part / 255 + 0.055) / 1.055) ** 2.4 for part in bytes.fromhex(colour[1:])]
    luminance = 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]
    assert 1.05 / (luminance + 0.05) >= 4.5


def test_the_ink_of_a_png_fills_the_room_that_was_measured_and_no_more():
    image = Image.open(io.BytesIO(to_png(Columns([[Text("Wide ∧ ¬illicit " * 3)]])))).convert("L")
    left, _, right, _ = ImageChops.invert(image).getbbox()
    assert (left, image.width - right) == pytest.approx((12 * 160 / 72,) * 2, abs=8)


def test_a_line_that_ends_where_it_began_is_painted_all_the_way_round():
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    pictures = {to_png(Plot("p", "", ["", ""], [Line(path)])) for path in (square, [*square, square[0]])}
    assert len(pictures) == 2


def test_pictures_are_the_same_each_time_whatever_the_matplotlib_settings():
    figure = everywhere("a").blocks[0]
    first = to_png(figure), to_pdf(tree("a")), to_svg(plot("a"))
    with matplotlib.rc_context({"text.usetex": True, "font.family": "serif", "savefig.facecolor": "black"}):
        assert (to_png(figure), to_pdf(tree("a")), to_svg(plot("a"))) == first


def test_the_table_of_glyph_widths_is_that_of_the_font_in_matplotlib():
    for weight, runs in table().items():
        for first, widths in runs.items():
            glyphs = [chr(int(first, 16) + index) for index in range(len(widths))]
            assert [text_width(glyph, 2048, weight == "bold") for glyph in glyphs] == widths


def test_an_accent_adds_no_width_and_an_unknown_glyph_is_wide():
    assert text_width("ệ") == text_width("e\u0301") == text_width("e") < text_width("W") < text_width("猫")


@given(st.lists(st.tuples(st.integers(11, 200), st.integers(11, 90)), min_size=2, max_size=9), st.data())
def test_in_a_layered_drawing_edges_run_down_and_nothing_runs_through_a_box(sizes, data):
    edges = data.draw(st.lists(st.sampled_from(list(combinations(range(len(sizes)), 2))), unique=True))
    centres, paths = layered([Scene([Box(0, 0, *size, 0, Pen())]) for size in sizes], edges, 40)
    boxes = [Box(*centre, *size).bounds for centre, size in zip(centres, sizes, strict=True)]
    assert not any(one.overlap(other) for one, other in combinations(boxes, 2))
    for (source, target), path in zip(edges, paths, strict=True):
        assert (path[0][1], path[-1][1]) == pytest.approx((boxes[source].bottom, boxes[target].top))
        for (x, y), (u, v) in pairwise(path):
            middle = Box((x + u) / 2, (y + v) / 2, 1, 1e-6).bounds
            others = (box for node, box in enumerate(boxes) if node not in (source, target))
            assert v >= y - 1e-9 and not any(middle.overlap(box) for box in others)


def test_edges_that_need_not_cross_do_not():
    centres, _ = layered([Scene([Box(0, 0, 20, 20, 0, Pen())])] * 6, [(0, 5), (1, 3), (2, 4)], 40)
    assert [centres[node][0] for node in (5, 3, 4)] == pytest.approx([x for x, _ in centres[:3]])


@pytest.mark.parametrize(("highest", "lowest_tick"), [(100, "0"), (10**6, "1")])
def test_on_a_logarithmic_axis_only_the_place_of_zero_is_called_zero(highest, lowest_tick):
    counts = Plot("counts", "", ["rows", "left"], [Line([(0, highest), (1, 0)])], log_y=True)
    assert Frame(counts).axes[1].ticks[0][1] == lowest_tick
