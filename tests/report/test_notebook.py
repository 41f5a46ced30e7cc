import pytest
from IPython.core.formatters import DisplayFormatter

import hypspace as hs
from hypspace.logic.rules import Var, any_of
from hypspace.report import Columns, Report, Result, Table, Text
from hypspace.report.html import NOTEBOOK_SIZE
from tests.report.samples import Page, everywhere, plot


def displayed(thing):
    return DisplayFormatter().format(thing)[0]


def test_a_result_displays_its_report_with_mathjax_kept_off():
    html = displayed(hs.check("x4", hs.load("four-features")))["text/html"]
    assert " is wrong on 1 of 7 examples" in Page(html).texts
    assert "tex2jax_ignore" in html


def test_figures_are_displayed():
    assert displayed(everywhere("$$$"))["text/html"].count("<svg") == 2


@pytest.mark.parametrize(
    ("blocks", "note"),
    [
        ([Table(["n"], [["1"]] * 50_000)], "49,960 more rows"),
        ([Table(["n"] * 5_000, [["1"] * 5_000])], "4,960 more columns"),
        ([Text("x" * 1_000_000)], "998,000 more characters"),
        ([Text("x" * 1_000)] * 5_000, "more parts"),
        ([Columns([[plot("p")] * 5] * 2)] * 250, "more parts"),
    ],
)
def test_a_huge_report_is_cut_and_says_so(blocks, note):
    shown = displayed(Report("", tuple(blocks)))
    assert len(shown["text/html"]) < 1.1 * NOTEBOOK_SIZE and note in shown["text/html"]
    assert len(shown["text/plain"]) < 3_000


def test_a_report_that_fails_shows_the_reason_and_does_not_raise():
    class Slow(Result):
        title, facts = "", dict

        def blocks(self):
            raise hs.LimitError("too <many>")

    assert Page(Slow()._repr_html_()).texts == ["This Slow could not be shown: too <many>"]


def test_a_dataset_displays_its_first_rows():
    texts = Page(displayed(hs.truth_table("a and b and c and d and e"))["text/html"]).texts
    assert "… and 12 more rows" in texts


def test_a_rule_is_typeset_unless_mathjax_would_garble_it_or_it_is_long():
    assert displayed(hs.parse_rule("x1 and not x2"))["text/latex"] == r"$x_{1} \wedge \neg x_{2}$"
    for rule in (Var("50%_a"), any_of([Var(f"x{n}") for n in range(500)])):
        assert list(displayed(rule)) == ["text/plain"]
