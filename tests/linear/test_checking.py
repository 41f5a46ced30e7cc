import pytest
from hypothesis import given

import hypspace as hs
from hypspace import strategies as hst
from hypspace.sources import to_csv
from hypspace.teaching.puzzle import parse
from tests.linear.plain import numeric
from tests.logic.plain import column

XOR = hs.truth_table("a xor b")


def marked(data, answer, kind, among=None):
    keys = f"kind = '{kind}'" + (f"\namong = '{among}'" if among else "")
    puzzle = parse(f"format = 1\ntitle = 't'\ntable = '''\n{to_csv(data)}'''\n[[questions]]\n{keys}")
    return hs.mark(puzzle, 1, answer)


@given(hst.truth_tables(hs.Domain.boolean(3)).filter(lambda data: 0 < data.positive.sum() < 8))
def test_our_own_evidence_passes(data):
    result = hs.separate(data, smallest=False)
    answer = str(result.rule)
    if not result:
        sides = result.certificate.positive, result.certificate.negative
        answer = " = ".join(" + ".join(f"{n}*row {row}" for row, n in side.items()) for side in sides)
    assert marked(data, answer, "separate")


@pytest.mark.parametrize(
    ("answer", "flaw"),
    [
        ("1/2*row 2 + 0.5*row 3 = row 1/2 + row 4/2", None),
        ("row 1 + row 4 = row 2 + row 3", None),
        ("row 2 + row 3 = row 4", "the number of rows: 2 for the positive rows, 1 for the negative"),
        (
            "row 2 + row 2 = row 1 + row 4",
            "the sums differ in a: 0 for the positive rows, 1 for the negative",
        ),
        ("row 1 + row 2 + row 3 = row 4", "row 1 is not positive"),
    ],
)
def test_a_certificate_is_judged_by_its_sums(answer, flaw):
    mark = marked(XOR, answer, "separate")
    assert (mark.right, mark.understood) == (flaw is None, True)
    assert (flaw or "") in mark.reason


@pytest.mark.parametrize("answer", ["0*row 2 = 0*row 1", "-1*row 2 + -1*row 3 = -1*row 1 + -1*row 4", " = "])
def test_a_certificate_needs_rows_that_are_taken_a_positive_number_of_times(answer):
    assert not marked(XOR, answer, "separate")


def test_new_variables_have_to_separate_and_to_be_of_the_kind_asked_for():
    assert marked(XOR, "a*b", "variables", "products")
    assert marked(XOR, "a and not b", "variables", "terms")
    assert "is not among" in marked(XOR, "a and not b", "variables", "products").reason
    assert "still not separable" in marked(XOR, "not a", "variables").reason
    band = numeric([-2, 0, 2], [0, 1, 0])
    assert marked(band, "x*x", "variables", "powers")
    assert not marked(band, "x^2", "variables", "products")


@pytest.mark.parametrize(
    "rule",
    [
        "true",
        "false",
        "not a",
        "a and (b and not Sky=Rain)",
        "a or not a or b",
        "not b or Sky in {Sun, Fog}",
        "at least 2 of {a, a, not b, Sky!=Fog, true, not not b}",
        "<true, ?, Sun>",
        "<∅>",
    ],
)
def test_a_counting_rule_shows_weights_with_its_own_meaning(rule):
    features = [
        hs.BooleanFeature("a"),
        hs.BooleanFeature("b"),
        hs.CategoricalFeature("Sky", ["Sun", "Rain", "Fog"]),
    ]
    domain = hs.Domain(features)
    weights = hs.parse_rule(str(hs.as_threshold(rule, domain)), domain)
    assert column(weights, domain) == column(hs.parse_rule(rule, domain), domain)


def test_a_long_conjunction_needs_no_truth_table():
    rule = hs.as_threshold(" and ".join(f"x{number}" for number in range(200)))
    assert (len(rule.terms), rule.bound) == (200, 200)


def test_other_rules_are_sent_to_separate():
    with pytest.raises(hs.InputError, match="use separate"):
        hs.as_threshold("(a or b) and c")


def test_the_command_needs_no_truth_table_for_a_rule_that_counts(cli):
    tests = ", ".join(f"not x{number}" for number in range(1, 41))
    found = cli("separate", "-f", f"at least 3 of {{{tests}}}", "--json").json
    assert (set(found["weights"].values()), found["threshold"], found["proven"]) == ({"-1"}, "-37", True)
    assert "no truth table is needed" in cli("separate", "-f", f"one of {{{tests}}}").out
    assert cli("separate", "-f", f"x1 xor one of {{{tests}}}").status == 3


@pytest.mark.parametrize(
    ("variable", "among", "belongs"),
    [
        ("(1-a)*(1-b)", "terms", True),
        ("not (a or b)", "terms", True),
        ("(1-a)*(1-b)", "products", False),
        ("a - a*(1-b)", "products", True),
        ("a + b >= 2", "products", True),
        ("2*a*b", "products", False),
        ("a or b", "terms", False),
        ("a - a", "terms", False),
    ],
)
def test_a_new_variable_is_judged_by_its_meaning(variable, among, belongs):
    flaw = marked(XOR, f"z := {variable}", "variables", among).reason
    assert ("is not among" not in flaw) == belongs


@pytest.mark.parametrize(("variable", "among"), [("(x+1)*(x-1) + 1", "powers"), ("x*(y+1) - x", "products")])
def test_a_polynomial_is_judged_by_its_values(variable, among):
    data = numeric([(-2, 2), (0, 1), (1, -3), (2, 2)], [0, 1, 1, 0])
    assert "is not among" not in marked(data, f"z := {variable}", "variables", among).reason
    assert "is not among" in marked(data, f"z := {variable} + x", "variables", among).reason
