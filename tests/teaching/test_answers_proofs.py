"""The readers for formulas in n, inequalities and new examples."""

import math

import pytest

import hypspace as hs
from hypspace.teaching.answers.formulas import first_difference, read_formula
from hypspace.teaching.answers.instances import read_examples, read_labelled
from hypspace.teaching.answers.weights import read_inequalities, read_separator

SPELLINGS = [
    (
        lambda n: 3**n + 1,
        ["3^n + 1", "1+3**N", "|H| = 3ⁿ+1", "$3^{n}+1$ hypotheses", "3*3^(n-1) + 1 = 3^n + 1"],
    ),
    (
        lambda n: 3**n,
        ["Sum(2**i*binomial(n, i), (i, 0, n))", r"\sum_{k=0}^{n} \binom{n}{k} 2^k", "pow(3, n)"],
    ),
    (
        lambda n: 2**2**n,
        ["2^(2^n)", "2**2**n", "2^{2^{n}}", "2^2^n", "2 to the power of 2^n", "2^(2ⁿ)", "4^(2^(n-1))"],
    ),
    (lambda n: n * 2 ** (n - 1), ["n·2^(n-1)", "n2^{n-1}", "n 2ⁿ⁻¹", "n x 2^n / 2", r"\frac{n 2^n}{2}"]),
    (lambda n: 2 * n * 3 ** (n - 1), ["2n·3^(n-1)", "2n3^(n-1)"]),
    (lambda n: n + 1, ["n+1", "d = n + 1", "VC(H) = 1 + n", "VC dimension: n+1", "n + 1 for all n"]),
    (lambda n: math.comb(n, 2), ["C(n,2)", "n choose 2", "n(n-1)/2", r"{n \choose 2}", "(n² - n)/2"]),
    (math.factorial, ["n!", "factorial(n)"]),
    (
        lambda n: n.bit_length() - 1,
        [
            "floor(log2(n))",
            "floor(log(n)/log(2))",
            r"\lfloor \log_2 n \rfloor",
            "⌊log₂ n⌋",
            "floor(log(n, 2))",
        ],
    ),
]


@pytest.mark.parametrize(("function", "texts"), SPELLINGS, ids=[texts[0] for _, texts in SPELLINGS])
def test_each_spelling_of_a_formula_has_its_values(function, texts):
    for text in texts:
        formula = read_formula(text)
        assert [formula.at(n) for n in range(1, 10)] == list(map(function, range(1, 10))), text
        assert first_difference(formula, read_formula(texts[0])) is None, text
        assert first_difference(formula, read_formula(str(formula))) is None, text


@pytest.mark.parametrize(
    ("first", "second", "n"),
    [
        ("2n", "2^n", 3),
        ("n", "n + C(n, 70)", 71),
        ("n", "n + floor(n/5000)", 5001),
        ("n", "n(n-1)/(n-1)", 1),
        ("2^2^n", "4^n", 3),
        ("3^n", "3^n + 0.0000001", 1),
    ],
)
def test_formulas_that_agree_only_at_first_differ(first, second, n):
    assert first_difference(read_formula(first), read_formula(second)) == n


@pytest.mark.parametrize(
    "text",
    ["", "3^k", "2^2n", "n +", "exponential", "__import__('os')", "2^n = 3^n", "O(n)", "n + " * 99 + "1"],
)
def test_what_is_no_clear_formula_in_n_is_not_understood(text):
    with pytest.raises(hs.InputError):
        read_formula(text)


@pytest.mark.parametrize("text", ["9^9^9^n", "n!!!!!", "Sum(1, (i, 0, 10^n^9))"])
def test_a_tower_is_refused_at_once(text):
    with pytest.raises(hs.LimitError):
        first_difference(read_formula(text), read_formula(text))


@pytest.mark.parametrize("weighted_sum", ["(1, 2)·x", "w = (1, 2) x", "w1 = 1, w2 = 2, w·x"])
@pytest.mark.parametrize("comparison", [">= 3", "- 3 >= 0", ">= θ, θ = 3", "+ b >= 0, b = -3"])
def test_any_comparison_follows_any_weighted_sum(weighted_sum, comparison):
    assert str(read_separator(f"{weighted_sum} {comparison}", hs.load("xor"))) == "x1 + 2*x2 >= 3"


# Each is weights, the coefficient of θ, the constant and the comparison.
XOR_PROOF = {((0, 0), 1, 0, ">"), ((1, 0), -1, 0, ">="), ((0, 1), -1, 0, ">="), ((-1, -1), 1, 0, ">")}


@pytest.mark.parametrize(
    "text",
    [
        "θ > 0; w1 >= θ; w2 >= θ; w1 + w2 < θ",
        "0 < theta, w_1 ≥ theta, w_2 ≥ theta and w_1 + w_2 < theta, a contradiction",
        "00: 0 < t\n01: w2 >= t\n10: w1 >= t\n11: w1 + w2 < t\nContradiction!",
        "(0,0) -> b < 0; (0,1) -> w2 + b >= 0; (1,0) -> w1 + b >= 0; (1,1) -> w1 + w2 + b < 0",
        "0*w1 + 0*w2 + w0 < 0; 0·w1 + 1·w2 + w0 >= 0; 1w1 + 0w2 + w0 >= 0; w1 + w2 + w0 < 0",
        r"$\theta > 0$, $w_1 \geq \theta$, $w_{2} \geq \theta$, $w_1 + w_2 < \theta$",
        "θ > 0, w1, w2 >= θ, so w1 + w2 >= 2θ > θ, but w1 + w2 < θ. This is impossible.",
        "1. T > 0 (row 1)\n2. w_x2 >= T (row 2)\n3. w(x1) >= T\n4. w1 + w2 < T",
        "0<t; w1>=t; w2>=t; w1+w2<t so 2t <= w1+w2 < t, contradiction",
        "0 < θ <= w1; w1 + w2 < θ <= w2",
        "- θ > 0\n- w1 ≥ θ\n- w2 ≥ θ\n- w1 + w2 < θ",
        "- θ < 0\nw1 ≥ θ\nw2 ≥ θ\nw1 + w2 < θ",
        "a) θ > 0\nb) w1 ≥ θ\nc) w2 ≥ θ\nd) w1 + w2 < θ",
        "0 < θ ∧ w1 ≥ θ ∧ w2 ≥ θ & w1 + w2 < θ",
    ],
)
def test_each_spelling_of_the_proof_for_xor_gives_its_four_inequalities(text):
    found = read_inequalities(text, hs.load("xor"))
    assert {(each.weights, each.threshold, each.constant, each.comparison) for each in found} == XOR_PROOF


@pytest.mark.parametrize(
    "text", ["w1*w2 > θ", "w3 > θ", "x1 + x2 >= 1", "it is obvious", "w1 = 1; θ > 0", "contradiction"]
)
def test_what_is_no_list_of_inequalities_is_not_understood(text):
    with pytest.raises(hs.InputError):
        read_inequalities(text, hs.load("xor"))


@pytest.mark.parametrize(
    "text",
    [
        "0101 +",
        "0101+",
        "01011",
        "0101: 1",
        "0101 1",
        "+0101",
        "add 0101 as positive",
        "(0, 1, 0, 1) -> +",
        "0,1,0,1,1",
        "x1=0, x2=1, x3=0, x4=1, y=1",
        "0101 (positive)",
        "positive example: 0101",
    ],
)
def test_each_spelling_of_a_new_example_is_read(text):
    assert read_labelled(text, hs.load("four-features")) == (((False, True, False, True), "1"),)


def test_several_new_examples_are_read_with_the_tables_classes():
    data = hs.load("four-features")
    for text in ("0101 +; 1100 -", "0101 +, 1100 -", "0101 +\n1100 -", "add 0101 + and 1100 -"):
        assert [label for _, label in read_labelled(text, data)] == ["1", "0"]
    [(instance, label)] = read_labelled("(Sunny, Hot, High, Weak) yes", hs.load("playtennis"))
    assert (instance[0], label) == ("Sunny", "Yes")
    assert read_examples("flip row 3", data) == read_examples("remove 3", data) == (3,)
    with pytest.raises(hs.InputError, match="no label"):
        read_labelled("0101", data)
