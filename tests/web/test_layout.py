"""Every built-in puzzle can be projected: measured in Chromium, by resizing the window on each view."""

import re
from pathlib import Path

import pytest

import hypspace as hs
from hypspace.web.page import built_in_files, puzzle_topic, table_topic
from hypspace.web.state import State
from tests.web.serving import press, serving

pytestmark = pytest.mark.slow

SIZES = ((1024, 768), (1280, 720), (1920, 1080))
MEASURE = Path(__file__).with_name("measure.js").read_text(encoding="utf-8")


def faults(page, view, sizes=SIZES):
    found = []
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(requestAnimationFrame)")
        found += [f"{view} at {width}: {fault}" for fault in page.evaluate(MEASURE)]
    return found


@pytest.mark.parametrize("name", built_in_files())
def test_nothing_scrolls_overlaps_or_is_cut_and_no_text_is_under_14_px(page, address, name):
    questions = puzzle_topic(name).questions
    page.goto(f"{address}?puzzle={name}&rule=true")
    found = []
    for key in "wvts":
        press(page, key)
        found += faults(page, key)
    longest = max(questions, key=lambda question: len(f"{question.wording()}{question.form}"))
    state = State(name, question=questions.index(longest) + 1, answer="1", hints=1)
    page.goto(f"{address}?{state.query().replace('hide=none', '')}")
    assert found + faults(page, "question") == []


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("#legend { font-size: 13px }", "13.0 px"),
        ("#layout svg { width: 150px !important }", " px: layout text"),
        ("#legend { translate: 0 28px }", "overlaps"),
        ("#panel { max-height: 150px }", "cut below: layout"),
        ("#board { width: 200px }", "cut at the side"),
        ("main { min-height: 2000px }", "the page scrolls"),
    ],
)
def test_the_measure_finds_faults(page, address, style, fault):
    page.goto(f"{address}?panel=tree")
    page.add_style_tag(content=style)
    assert fault in str(page.evaluate(MEASURE))


@pytest.mark.parametrize("query", ["puzzle=xor&panel=separator", "puzzle=enjoysport&panel=lattice"])
def test_the_lectures_figures_are_drawn_and_not_summarised(page, address, query):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{address}?{query}")
    assert page.locator("#layout svg").is_visible()


def test_a_figure_that_is_too_large_is_summarised_and_can_be_zoomed(page, address):
    page.goto(f"{address}?puzzle=enjoysport&step=2&panel=lattice")
    assert not page.locator("#layout svg").is_visible()
    assert "<Sunny, Warm, ?, Strong, Warm, Same>" in page.locator(".summary").inner_text()
    press(page, "z")
    smallest = "texts => Math.min(...texts.map(t => t.getScreenCTM().a * t.getAttribute('font-size')))"
    size = page.locator("#zoom text").evaluate_all(smallest)
    press(page, "+")
    assert size < page.locator("#zoom text").evaluate_all(smallest)


def test_zoom_opens_on_all_of_a_lattice_with_every_label(page, address):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{address}?puzzle=enjoysport&step=3&panel=lattice")
    press(page, "z")
    box, words = page.locator("#zoom svg").bounding_box(), page.locator("#zoom text").all_text_contents()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 1280
    assert "".join(words).count("<") == 28 and "graphml" not in "".join(words)


def test_with_no_positive_class_the_one_tree_can_be_zoomed(page, address):
    table = "size,kind\n1.5,ant\n2.5,ant\n7.5,bee\n8.5,bee\n20.5,cow"
    page.goto(f"{address}?{State(table=table).query()}")
    press(page, "z")
    assert {"ant", "bee", "cow"} <= set(page.locator("#zoom text").all_text_contents())


@pytest.mark.parametrize("query", ["panel=tree", "puzzle=restaurant&question=1", "puzzle=rectangles"])
def test_a_phone_has_one_column(page, address, query):
    page.goto(f"{address}?{query}")
    # A wide table scrolls in its own box there, under its label column.
    assert not re.search("the page scrolls| px", str(faults(page, query, [(390, 800)])))
    examples, answers = (page.locator(side).bounding_box() for side in ("#examples", "#answers"))
    assert examples["y"] + examples["height"] <= answers["y"]


def test_long_names_leave_room_for_the_instances(page, address):
    names = ",".join(f"The rather long name of feature {number}" for number in range(4))
    table = f"{names},y\nTRUE,FALSE,TRUE,TRUE,approved\nFALSE,TRUE,FALSE,FALSE,rejected"
    page.goto(f"{address}?{State(table=table).query()}")
    assert faults(page, "long names") == []


def test_a_real_table_keeps_to_the_window(page, data_dir):
    votes = hs.load(data_dir / "uci/house-votes-84.data", label="first", positive="democrat")
    with serving(60, table_topic("votes", votes)) as address:
        page.goto(f"{address}?space=all")
        found = []
        for key in "wvts":
            press(page, key)
            # Sixteen features scroll between the row numbers and the labels.
            found += [fault for fault in faults(page, key) if " board " not in fault]
    assert found == []
