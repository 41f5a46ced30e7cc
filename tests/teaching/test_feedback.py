"""Known mistakes and partial credit. The numbers for PlayTennis and EnjoySport were worked out by hand."""

from functools import cache

import pytest

import hypspace as hs
from hypspace.teaching import lint
from hypspace.teaching.puzzle import parse

loaded = cache(hs.load_puzzle)
G = "<Sunny,?,?,?,?,?>; <?,Warm,?,?,?,?>"


@pytest.mark.parametrize(
    ("puzzle", "question", "answer", "mistake"),
    [
        ("playtennis", 1, "0.652", "natural logarithms"),
        ("playtennis", 1, "0.283", "decimal logarithms"),
        ("playtennis", 1, "-0.940", "wrong sign"),
        ("playtennis", 1, "0.5", None),
        ("playtennis", 1, "0.9", "rounded"),
        ("restaurant", 1, "0.5", "rounded"),
        ("linear-and", 3, "3^n", "empty concept left out"),
        ("enough-examples", 5, "n", "no bias"),
        ("playtennis", 2, "0.892", "remainder"),
        ("playtennis", 2, "0.108", "one minus the remainder"),
        ("playtennis", 2, "-0.871", "unweighted sum"),
        ("playtennis", 2, "0.034", "natural logarithms or unweighted mean"),
        ("playtennis", 4, "0.940", "root's entropy"),
        ("playtennis", 3, "Temperature", "lowest gain chosen"),
        ("playtennis", 3, "Wind", None),
        ("playtennis", 5, "case Temperature {Hot: No, Mild: Yes, Cool: Yes}", "lowest gain chosen"),
        ("enjoysport", 1, "5120", "spellings counted"),
        ("enjoysport", 1, "972", "empty concept left out"),
        ("enjoysport", 5, "5", None),
        ("enjoysport", 5, "973", "whole space"),
        ("four-features", 1, "9", "instances counted"),
        ("four-features", 1, "16", "2^n functions"),
        ("four-features", 1, "32", "2·2^n functions"),
        ("enjoysport", 3, G, "S and G swapped"),
        ("enjoysport", 4, "<Sunny, Warm, ?, Strong, ?, ?>", "S and G swapped"),
        ("enjoysport", 4, f"{G}; <?,?,?,?,?,Same>", "G not pruned"),
        (
            "enjoysport",
            4,
            f"{G}; Sky=Cloudy; Humidity=Normal; Wind=Weak; Water=Cool; Forecast=Same",
            "G not pruned",
        ),
        ("enjoysport", 4, f"{G}; Water=Cool", "G not pruned"),
        ("enjoysport", 4, f"{G}; <Sunny,Warm,?,?,?,?>", "not maximal"),
        ("cars", 4, "none", "collapse missed"),
        ("enjoysport", 7, "4 to 2", "votes swapped"),
        ("linear-and", 1, "w = (1, 0, 1, 0, 1), b = 3", "sign of the bias"),
        ("linear-and", 1, "x1 + x3 + x5 > 3", "> for >="),
        ("linear-and", 1, "x1 + x3 + x5 >= 0", "no bias"),
        ("unequal-weights", 3, "(x1 or x2) and x3", "CNF for DNF"),
        ("unequal-weights", 3, "not x3 or not x1 and not x2", "other class"),
        ("learning-and", 1, "w = (1, 1), θ = 1", None),
        ("learning-and", 2, "w = (2, 1), b = 1", "sign of the bias"),
        ("learning-and", 3, "0.707", "width"),
        ("enough-examples", 1, "74", "rounded down"),
        ("enough-examples", 1, "107", "binary logarithms"),
    ],
)
def test_a_wrong_answer_that_a_known_mistake_gives_is_named_for_it(puzzle, question, answer, mistake):
    mark = hs.mark(loaded(puzzle), question, answer)
    assert (mark.right, mark.understood, mark.mistake) == (False, True, mistake)


def with_partial(name):
    text = loaded(name).text.replace("[[questions]]\n", "[[questions]]\npartial = true\npoints = 12\n")
    return parse(text)


def test_a_question_for_a_rule_has_no_collapse_to_miss():
    puzzle = parse(loaded("cars").text + "[[questions]]\nid = 'last'\nkind = 'rule'\nor_none = true")
    assert hs.mark(puzzle, "last", "<Japan, ?, ?, ?, Economy>").mistake is None


def test_the_boundary_before_a_collapse_is_a_missed_collapse():
    puzzle = parse(loaded("cars").text + "[[questions]]\nid = 'last'\nkind = 'specific'\nor_none = true")
    assert hs.mark(puzzle, "last", "<Japan, ?, ?, ?, Economy>").mistake == "collapse missed"


@pytest.mark.parametrize(
    ("puzzle", "question", "answer", "points"),
    [
        ("enjoysport", 2, G, 8),
        ("enjoysport", 2, "Sky=Sunny; <Sunny,?,?,?,?,?>", 4),
        ("enjoysport", 2, f"{G}; Wind=Weak", 4),
        ("enjoysport", 4, "; ".join(map(str, hs.space("conjunctions").fit(hs.load("enjoysport")))), 0),
        ("enjoysport", 7, "2 to 5", 6),
        ("enjoysport", 7, "4 to 2", 0),
        # Of the key's 8 nodes, only the root and the leaf for Overcast are right.
        ("playtennis", 5, "case Outlook {Sunny: No, Overcast: Yes, Rain: Yes}", 3),
        ("playtennis", 5, "case Outlook {Sunny: Humidity=Normal, Overcast: Yes, Rain: Wind=Strong}", 9),
        ("playtennis", 5, "if Humidity=High then No else Yes", 0),
        ("xor", 4, "if x1 then not x2 else if x1 then true else x2", 9),
        ("parity", 1, "x1'x2'x3 + x1'x2x3' + x1x2'x3'", 9),
        ("two-of-three", 2, "x1x3 + x1x5 + x3x5 + x1x3x5", 6),
        ("two-of-three", 2, "true", 0),
        ("two-of-three", 2, "x1x3x5 + x1'x3x5 + x1x3'x5 + x1x3x5'", 0),
        ("shatter-a-square", 1, "true; false; x1", 9),
    ],
)
def test_partial_credit_follows_the_manual_and_needs_its_key(puzzle, question, answer, points):
    mark = hs.mark(with_partial(puzzle), question, answer)
    assert (mark.right, mark.understood, mark.points) == (False, True, points)
    assert str(mark.line()).startswith(f"Partly right ({points:g} point" if points else "Wrong")
    assert hs.mark(loaded(puzzle), question, answer).points == 0


def test_lint_says_where_partial_has_no_effect():
    warnings = lint(with_partial("no-free-lunch")).warnings
    assert [each.question for each in warnings if "no partial credit" in each.text] == ["1", "3", "4", "5"]


@pytest.mark.parametrize(
    ("questions", "leaked", "place"),
    [
        (
            "kind = 'smallest-tree'\n[[questions]]\nkind = 'dnf'\nrule = 'if a then b else false'",
            "1",
            "2's wording",
        ),
        ("kind = 'dnf'\nrule = 'b and a'", "1", "its own wording"),
        ("kind = 'separate'\nhints = ['Try a sum such as 2*a + 2*b >= 3.']", "1", "its own hint 1"),
        (
            "kind = 'count'\nspace = 'all'\nprompt = 'How many? Give a number, such as 1.'",
            "1",
            "its own wording",
        ),
        (
            "kind = 'root'\n[[questions]]\nkind = 'separate'\nprompt = 'Is a + b >= 2 right?'",
            "2",
            "its own wording",
        ),
    ],
)
def test_lint_finds_a_right_answer_in_what_the_student_is_shown(questions, leaked, place):
    text = f"format = 1\ntitle = 'T'\nformula = 'a and b'\n[[questions]]\n{questions}\n"
    found = [each for each in lint(parse(text)).warnings if each.kind == "leak"]
    assert [(each.question, place in each.text) for each in found] == [(leaked, True)]


def test_advice_on_variants_is_shown_but_does_not_fail_a_puzzle():
    report = lint(hs.new_puzzle(space="conjunctions", fit=4, rows=6))
    assert report and "same-answer" in {each.kind for each in report.warnings}
    assert "none intended" in repr(report)
