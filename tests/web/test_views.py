"""What single views say, without a server or a browser."""

import re
import subprocess
import sys
from html import unescape
from urllib.parse import urlencode

import pytest

import hypspace as hs
from hypspace.sources import read_text
from hypspace.teaching.puzzle import parse
from hypspace.web.page import Page, puzzle_topic, table_topic
from hypspace.web.state import ANSWERS, PANELS, State
from tests.report.samples import Page as Parsed

VIEWS = Page(puzzle_topic("four-features"), 60)


def html_of(views=VIEWS, **query):
    return views.render(urlencode(query))[1]


def text_of(views=VIEWS, **query):
    return " ".join("".join(Parsed(html_of(views, **query)).texts).split())


def test_a_power_of_two_too_long_for_the_strip_stays_exact():
    assert "2^30 fit" in text_of(table="a,b,c,d,e,y\n0,0,0,0,0,0\n1,1,1,1,1,1")


def test_the_strip_has_every_verdict_whichever_panel_is_shown():
    text = text_of(panel="tree")
    assert all(words in text for words in ("512 fit", "1 left", "3 leaves", "Separable"))


def test_a_karnaugh_map_is_headed_by_the_tables_own_words():
    html = html_of(table="rain,wind,go\nYes,No,stay\nNo,No,walk", positive="walk")
    assert re.findall(r'<th scope="(?:col|row)">(\w+)', html) == ["No", "Yes", "No", "Yes"]
    assert '<option value="walk" selected>' in html and "go is stay" in html


def test_an_empty_version_space_shows_its_closest_rule():
    text = text_of(puzzle="xor", space="disjunctions", panel="lattice")
    assert "empty at row 4" in text and "The closest rule makes 1 error" in text


def test_a_space_that_cannot_be_counted_shows_one_hypothesis_and_no_rule_is_said_to_be_below():
    assert "One of them" in text_of(puzzle="restaurant", space="threshold", panel="lattice")
    assert "below" not in text_of(puzzle="restaurant")


def test_a_constant_separator_is_explained():
    query = {"table": "a,b,y\n0,0,1\n0,1,0", "labels": "0.0-no"}
    assert "No example is positive, so a constant rule is enough" in text_of(**query, panel="separator")
    assert not re.search(r"0 >= 1(?! \(never true\))", text_of(**query))


def test_the_rule_box_reads_other_notations():
    assert "¬x2 ∧ x4 fits" in text_of(rule="x2' && x4").replace("is consistent with", "fits")


def test_an_error_points_at_the_letter_that_it_is_about():
    assert '<span class="code">\n  x1 ∧ ) x2\n       ^</span>' in html_of(rule="x1 ∧ ) x2")


def test_advice_on_a_pasted_table_names_the_pages_fields():
    table = "x,y\nu,no\n?,yes\nv,yes"
    assert "“Missing values” = drop" in text_of(table=table)


@pytest.mark.slow
def test_no_pasted_table_is_answered_with_a_flag(files):
    for path in sorted((files / "traps").glob("*.csv")):
        for panel in PANELS:
            text = text_of(table=path.read_text(encoding="utf-8"), panel=panel)
            assert not re.search(r"--[a-z]{2}|`versions`", text), path.name


def buttons_of(html):
    """The address that each button of a doubt leads to, less the table."""
    forms = re.findall(r"<form>(.*?)<button class=.choice.>(.*?)<", html, re.DOTALL)
    return [dict(re.findall(r'name="(\w+)" value="(.*?)"', unescape(inputs))) for inputs, _ in forms]


def test_every_choice_about_a_pasted_table_has_a_button_that_settles_it(files):
    asked = 0
    for path in sorted((files / "defaults").glob("*.csv")):
        table = path.read_text(encoding="utf-8", errors="replace")
        try:
            read_text(table)
        except hs.AmbiguousError as error:
            asked += 1
            buttons = buttons_of(html_of(table=table))
            assert len(buttons) == sum(bool(each.options) for doubt in error.doubts for each in doubt.choices)
            for fields in buttons:
                status, html = VIEWS.render(urlencode({"table": table, "hide": "_".join(ANSWERS), **fields}))
                assert status == 200 and fields not in buttons_of(html), (path.name, fields)
        except hs.InputError:
            pass
    assert asked > 3


def test_with_no_positive_class_each_class_is_answered_and_one_can_be_picked():
    table = "size,kind\n1.5,ant\n2.5,ant\n7.5,bee\n8.5,bee\n20.5,cow"
    assert buttons_of(html_of(table=table)) == [{"positive": name} for name in ("ant", "bee", "cow")]
    assert "size <= 2.5" in text_of(table=table) and "size <= 2.5" not in text_of(table=table, hide="spaces")
    served = Page(table_topic("animals", read_text(table)), 60)
    assert "Which class is positive?" in text_of(served)
    assert "Votes of boxes" in text_of(served, positive="bee", labels="(5)-open")


def test_the_counter_counts_added_rows_and_they_get_numbers_that_no_row_had():
    table = {"table": "x,y\n1.5,no\n2.5,yes\n?,yes", "missing": "drop"}
    assert "4 of 4 rows" in text_of(**table, labels="(7)-yes", add="9")
    assert re.findall(r'<tr class="\w+"><td>(\d+)', html_of(**table, add="9")) == ["1", "2", "4"]


def test_a_puzzle_starts_on_its_own_space_whose_rules_keep_their_names():
    text = text_of(puzzle="number-game", panel="lattice")
    assert "3 of 32 hypotheses left" in text and "powers of 2" in text


def test_a_bookmark_that_was_cut_short_says_so():
    whole = State(table="a,y\n0,0\n1,1\n1,0").query()
    assert VIEWS.render(whole)[0] == 200 and "cut short" in VIEWS.render(whole.rpartition("%0A")[0])[1]


def test_an_order_on_numbers_that_are_read_as_names_is_a_set_of_them():
    assert "Length in {3, 4}" in text_of(puzzle="dolphins", rule="Length <= 4")


def test_a_question_comes_with_what_its_worksheet_states():
    text = text_of(puzzle="cards", question=1)
    assert "face is {J, Q, K}" in text and "A value-set rule allows" in text
    own = parse(
        'format = 1\ntitle = "T"\npositive = "red"\ntable = "a,b,y\\n0,0,red\\n0,1,green\\n1,1,blue"\n'
        '[[questions]]\nid = "2b"\npoints = 3\nkind = "count"\nspace = ["not b", "a xor b"]'
    )
    text = text_of(Page(own, 60), question=1)
    assert "Question 2b 3 points" in text and "a xor b" in text.replace("⊕", "xor")
    assert all(example.label in text for example in own.data)


def test_nothing_on_the_page_answers_a_question():
    html = html_of(puzzle="whether-weather", question=3, rule="has_or")
    assert not re.search("±|is wrong on|Not separable|data-watch", html)
    assert html_of(question=1, hide="none").count("data-watch") == 4
    assert "data-watch" not in html_of(question=1, hide="none", do="ask:next")


def test_a_revealed_panel_is_about_the_questions_rows_and_space():
    count = puzzle_topic("cards").questions[1].key
    assert f"{count} left" in text_of(puzzle="cards", question=2, hide="none", step=0)


def test_a_mark_shows_the_reading_and_the_likely_mistake():
    text = text_of(puzzle="playtennis", question=1, answer="H = 0.652")
    assert "Wrong" in text and "natural logarithm" in text and "Read as: 0.652" in text


def test_an_answer_that_is_not_understood_is_not_called_wrong_and_brings_no_hint():
    text = text_of(question=1, answer="about 12 or so")
    assert "Not understood" in text and "Wrong" not in text and "Hint:" not in text


def test_hints_never_run_on_into_the_answer():
    hints = len(puzzle_topic("four-features").questions[0].hints)
    assert "Answer: 65" not in text_of(question=1, hints=hints, do="ask:hint")
    assert "Answer: " in text_of(question=1, do="ask:answer")


@pytest.mark.slow
def test_the_page_needs_no_server_and_its_links_are_relative():
    code = "import sys, hypspace.web.page; sys.exit('starlette' in sys.modules or 'uvicorn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert not re.search(r'(href|src|action)="(/|http)', html_of())
