import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.sources import to_csv
from hypspace.teaching import lint
from hypspace.teaching.puzzle import parse
from tests.teaching.altering import assert_key_passes_and_altered_answers_fail

AND = "format = 1\ntitle = 'T'\nformula = 'a and b'\n"


@pytest.fixture
def puzzle(files):
    return hs.load_puzzle(files / "puzzles" / "more-kinds.toml")


def test_every_new_kind_is_posed_solved_marked_and_linted(puzzle):
    assert_key_passes_and_altered_answers_fail(puzzle)
    assert "Not computed" not in str(puzzle.solve())
    assert lint(puzzle)


@settings(max_examples=25)
@given(
    hst.truth_tables(hs.Domain.boolean(2)),
    st.integers(1, 9),
    st.sampled_from(["mistake", "positive", "negative"]),
    st.booleans(),
)
def test_the_perceptrons_weights_are_those_of_a_run_by_hand(data, after, zero, bias):
    weights, threshold, rate = [Fraction(0), Fraction(0)], Fraction(0), Fraction(1, 2)
    for step in range(after):
        x, y = data[step % 4].instance, 1 if data[step % 4].positive else -1
        score = weights[0] * x[0] + weights[1] * x[1] - threshold
        if y * score < 0 or (score == 0 and zero != ("positive" if y == 1 else "negative")):
            weights = [w + rate * y * value for w, value in zip(weights, x, strict=True)]
            threshold -= rate * y * bias
    keys = f"kind = 'perceptron'\nafter = {after}\nrate = 0.5\nzero = '{zero}'\nbias = {str(bias).lower()}"
    posed = parse(f"format = 1\ntitle = 't'\ntable = '''\n{to_csv(data)}'''\n[[questions]]\n{keys}")
    assert hs.mark(posed, 1, f"w1 = {weights[0]}, w2 = {weights[1]}, bias = {-threshold}")
    assert not hs.mark(posed, 1, f"w = ({weights[0]}, {weights[1]}), θ = {threshold + 1}")


@pytest.mark.parametrize("answer", ["√2/4", "1/(2√2)", r"$\frac{\sqrt{2}}{4}$", "γ = 0.5/sqrt(2) ≈ 0.354"])
def test_the_margin_of_and_is_a_quarter_of_the_root_of_two(puzzle, answer):
    assert hs.mark(puzzle, 2, answer)


def test_a_margin_in_doubtful_notation_is_not_understood_and_xor_has_none(puzzle):
    assert not hs.mark(puzzle, 2, "1/2√2").understood
    xor = parse(AND.replace("and", "xor") + "[[questions]]\nkind = 'margin'\nor_none = true")
    assert hs.mark(xor, 1, "none") and not hs.mark(xor, 1, "0.35")


def test_sample_sizes_and_dimensions_are_the_books():
    keys = hs.load_puzzle("enough-examples").solve().answers
    sizes = [str(math.ceil((math.log(size) + math.log(20)) * 10)) for size in (3**4 + 1, 2**16)]
    assert list(keys.values()) == [*sizes, "4", "5", "n + 1"]
    by_vc = parse(AND + "[[questions]]\nkind = 'pac'\nspace = 'threshold'\nbound = 'vc'")
    assert hs.mark(by_vc, 1, math.ceil((4 * math.log2(40) + 8 * 3 * math.log2(130)) * 10))


@pytest.mark.parametrize(
    "answer",
    ["m ≥ 75", "at least 75 examples", "m >= (ln 82 + ln(1/0.05))/0.1 = 74.02, so m = 75", "⌈74.02⌉ = 75"],
)
def test_a_sample_size_may_be_given_as_a_bound(answer):
    assert hs.mark("enough-examples", 1, answer)


def test_open_text_is_left_to_the_lecturer(puzzle):
    mark = hs.mark(puzzle, 5, "Because the nearest points lie on a diagonal.")
    assert (mark.right, mark.understood, mark.points, mark.needs_review) == (None, True, 0, True)
    assert not hs.mark(puzzle, 5, "").needs_review
    assert str(puzzle.question(5).key) == "The widest separator is slanted."
    assert "slanted" not in str(puzzle) + str(puzzle.to_dict())


def test_markdown_and_maths_count_only_under_their_key(puzzle):
    assert "*" not in str(puzzle.question(5).wording()) + str(puzzle.question(2).hints[0])
    plain = parse(puzzle.text.replace("markdown = true", ""))
    assert str(plain.question(5).wording()) == "Why is the margin *not* $1/2$?"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (AND + "[[questions]]\nkind = 'open'", "prompt is missing"),
        (
            AND + "[[questions]]\nkind = 'perceptron'\nstart = [1, 2]",
            "one number for each of a, b, the threshold",
        ),
        (AND + "[[questions]]\nkind = 'perceptron'\nrate = 0", "rate: give a number above 0"),
        (AND + "[[questions]]\nkind = 'perceptron'\nrate = 'fast'", "rate: .*fast"),
        (AND + "[[questions]]\nkind = 'perceptron'\nafter = 0", "after"),
        (AND + "[[questions]]\nkind = 'pac'\nspace = 'all'\nepsilon = 5", "epsilon: .*between 0 and 1"),
        (AND + "markdown = true\nstory = '$\\input{x}$'", "story: .*input"),
        (
            AND + "markdown = true\n[[questions]]\nkind = 'root'\nprompt = '$\\input{x}$'",
            "question 1: prompt",
        ),
    ],
)
def test_a_mistake_in_a_new_key_is_reported(text, message):
    with pytest.raises(hs.InputError, match=message):
        parse(text)
