import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import BooleanFeature, CategoricalFeature, Domain, InputError, LimitError, NumericFeature
from hypspace import strategies as hst
from hypspace.logic.parsing import parse_definition, read_rule
from hypspace.logic.stored import as_stored
from tests.logic.plain import column, domains_with_rules

FOUR = Domain.boolean(4)
WEATHER = Domain(
    [
        CategoricalFeature("Sky", ["Sunny", "Cloudy", "Rainy"], {"dry": ["Sunny", "Cloudy"]}),
        CategoricalFeature("Price", ["$", "$$", "0-10", ">60"]),
        BooleanFeature("Fri/Sat", ("No", "Yes")),
        NumericFeature("x", range(9)),
    ]
)


def same(first, second, domain):
    return column(read_rule(first, domain).rule, domain) == column(hs.parse_rule(second, domain), domain)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("A'B + AB'", "A xor B"),
        ("(a*b)+c", "a and b or c"),
        ("P'R + PQ", "not P and R or P and Q"),
        ("xy + x'z", "x and y or not x and z"),
        ("(A + B)(A' + C)", "(A or B) and (not A or C)"),
        ("(AB)' + C''", "not (A and B) or C"),
        ("SA + S'B", "if S then A else B"),
        ("rain*wind + hot'", "rain and wind or not hot"),
        ("hot + dry", "hot or dry"),
        ("~a*b + a.~b", "a xor b"),
        ("A + B ⊕ C", "A or (B xor C)"),
        ("a && !b || c", "a and not b or c"),
        ("rain AND NOT wind", "rain and not wind"),
        ("a => b <=> c", "(a -> b) <-> c"),
        ("a ⇒ b ⇔ c ≡ d", "a -> b <-> c <-> d"),
        ("a implies b iff c", "a -> b <-> c"),
        ("a nand b nor c", "not (not (a and b) or c)"),
        ("a xnor b", "a <-> b"),
        (r"a /\ b \/ c", "a and b or c"),
        ("a or True and FALSE", "a"),
        ("Sky == 'Sunny' && a", "Sky=Sunny and a"),
        ("Sky ∈ {Sunny, Rainy} ∧ Sky ∉ {Cloudy}", "Sky in {Sunny, Rainy} and Sky != Cloudy"),
        ("f(a, b, c) = Σm(1, 3, 6)", "not a and c or a and b and not c"),
        ("F = A'B", "not A and B"),
        ("Σm(4, 5)", "x1 and not x2 and (x3 or not x3)"),
        ("ΠM(0, 3)", "x1 xor x2"),
        (
            r"$\neg x_1 \land (x_{2} \lor \bar{x}_3) \to \top \oplus x_1$",
            "not x1 and (x2 or not x3) -> not x1",
        ),
        (r"\overline{\overline{A} B} + \overline C", "A or not B or not C"),
        ("Ā + x̄1", "not A or not x1"),
        ("a ? b ? c : d : e", "if a then (if b then c else d) else e"),
        ("b if a else d if c else e", "if a then b else if c then d else e"),
        ("XOR(a, b, c) or majority(a, b, c)", "a or b or c"),
    ],
)
def test_other_notations_need_no_table(text, plain):
    parsed = read_rule(text)
    assert hs.equivalent(parsed.rule, plain)
    assert set(parsed.rule.features) >= set(hs.parse_rule(plain).features)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("x2'x4", "not x2 and x4"),
        ("X1x_3 + x₂ x_{4}", "x1 and x3 or x2 and x4"),
        ("x3(x1 + x2)", "x3 and (x1 or x2)"),
        (r"\bar{x}_1\bar{x}_2 x_3 + x_1 \overline{x_2 x_3}", "!x1 & !x2 & x3 | x1 & !(x2 & x3)"),
        ("y = 2x1 + 0.5 x2 - 2(x3 AND x4) ≥ 1", "2*x1 + x2/2 - 2*(x3 & x4) >= 1"),
        ("x1 + x2 - 2x1x2 >= 1", "x1 xor x2"),
        ("¬x1 + ¬x2 + x3' >= 2", "at least 2 of {!x1, !x2, !x3}"),
        ("(x1 + x2 >= 2) + (x3 + x4 >= 2)", "x1 & x2 | x3 & x4"),
        (r"\frac{1}{2} x_1 + x_2 \geq 1.5", "x1 and x2"),
        ("sign(x1 + x3 - 1.5)", "x1 and x3"),
        ("h(x) = 2-of-3 {x1, X3, x4}", "at least 2 of {x1, x3, x4}"),
        ("At least 2 of ['x1', 'x3', 'x4']", "at least 2 of {x1, x3, x4}"),
        ("2 of (x1, x3', x4)", "at least 2 of {x1, not x3, x4}"),
        ("x1 is 1 and x2 is not 1 and x3 <> 0", "x1 and not x2 and x3"),
        ("x1 == x2", "x1 <-> x2"),
        ("['?', '0', '?', '1']", "not x2 and x4"),
        ("(*, 0, *, 1)", "not x2 and x4"),
        ("⟨ϕ, ϕ, ϕ, ϕ⟩", "false"),
        (r"\sum m(1, 3)", "!x1 & !x2 & x4"),
        ("{'x2': {0: {'x4': {0: 0, 1: 1}}, 1: 0}}", "not x2 and x4"),
        ("if x2 == 1:\n  return 0\nelif x4:\n  return True\nelse:\n  return 0", "not x2 and x4"),
        ("if x2: return 0\nif x4: return 1\nreturn 0", "not x2 and x4"),
        ("[None, 0, -, 1]", "not x2 and x4"),
        ("[None, None, None, None]", "false"),
        ("`x4 and not x2`", "not x2 and x4"),
        ("lambda x1, x2: x4*(1 - x2)", "not x2 and x4"),
        ("x1x3 v x2x3", "(x1 or x2) and x3"),
        ("(x1 + x2 + x3) % 2 == 0", "not (x1 xor x2 xor x3)"),
        ("sum([x1, x2]) mod 2", "x1 xor x2"),
        ("at least two of x1, not x3 and x4", "at least 2 of {x1, not x3, x4}"),
        ("2 or more of {x1, x3, x4}", "at least 2 of {x1, x3, x4}"),
        ("IF x1 THEN - ELSE +", "not x1"),
    ],
)
def test_other_notations_over_boolean_features(text, plain):
    assert same(text, plain, FOUR)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("sky = sunny AND Fri/Sat", 'Sky=Sunny and "Fri/Sat"'),
        ("Price=$$ || Price=>60 || Price == 0-10", 'Price != "$"'),
        ("<dry, $$, ?, ?>", 'Sky=dry and Price="$$"'),
        ("[{Sunny, Rainy}, *, Yes, [2, 5]]", 'Sky != Cloudy and "Fri/Sat" and 2 <= x <= 5'),
        (r"$\langle \text{Sunny}, ?, ?, 3 \rangle$", "Sky=Sunny and x=3"),
        ("['0', '0', '-', '-']", "false"),
        ("{'Sky': 'Sunny', 'x': 3}", "Sky=Sunny and x=3"),
        ("Sky not in [“Sunny”, ‘Rainy’]", "Sky=Cloudy"),
        ("Sky = {Sunny, Rainy}", "Sky != Cloudy"),
        ("Sunny ∨ Rainy", "Sky != Cloudy"),
        ("(Sunny ? ? 3)", "Sky=Sunny and x=3"),
        ("x in [4, 6]", "4 <= x <= 6"),
        ("x in (3, 4)", "3 <= x <= 4"),
        ("x² =< 4 or x**2 > 49", "x <= 2 or x = 8"),
        ("case sky{sunny: Yes, cloudy: no, rainy: X > 2}", "Sky=Sunny or Sky=Rainy and x > 2"),
    ],
)
def test_other_notations_over_named_values(text, plain):
    assert same(text, plain, WEATHER)


@pytest.mark.parametrize(
    ("text", "culprit"),
    [
        ("a && && b", "&& b"),
        ("A'B +  ", ""),
        ("a nand b nand c", "nand c"),
        ("a und b", "und"),
        ("P(x) && Q(x)", "("),
        ("x1 + x2 => 1", "=>"),
        ("x1 + x2 == 1", "=="),
        ("f(a, b) = Σm(1, 4)", "4"),
        ("a && b ^ c", "^"),
        ("AB CD", "CD"),
        ("if p then q", ""),
    ],
)
def test_the_caret_points_into_the_text_as_typed(text, culprit):
    with pytest.raises(InputError) as caught:
        hs.parse_rule(text)
    _, line, caret = str(caught.value).splitlines()
    assert line == "  " + text.rstrip()
    assert len(caret) - 3 == (text.index(culprit) if culprit else len(text.rstrip()))


@pytest.mark.parametrize(
    ("text", "before", "culprit"),
    [
        (r"$\neg x_{1} \land \foo x_2$", "¬ x1 ∧ ", r"\foo x2"),
        ("x₁² AND AND x₂", "x₁^2 AND ", "AND x₂"),
        ("“a b” ⇒ ⇒ c", '"a b" → ', "→ c"),
    ],
)
def test_an_error_shows_latex_and_unicode_in_plain_signs(text, before, culprit):
    with pytest.raises(InputError) as caught:
        hs.parse_rule(text)
    assert str(caught.value).splitlines()[1:] == [f"  {before}{culprit}", f"  {' ' * len(before)}^"]


@pytest.mark.parametrize(
    "text", ["x5 = 1", "x9 = x1", "x1x5", "more than 2 of {x1, x2}", "2-of-3 {x1, x2}", "x1 2"]
)
def test_what_could_be_misread_is_refused(text):
    with pytest.raises(InputError):
        hs.parse_rule(text, FOUR)


@pytest.mark.parametrize(
    "text", ["a" + "'" * 999, "[" * 5000, "a ? b : " * 999 + "c", r"\bar{" * 400 + "a" + "}" * 400], ids=len
)
def test_deep_nesting_is_refused_in_every_notation(text):
    with pytest.raises((LimitError, InputError)):
        hs.parse_rule(text)


def test_a_product_of_intervals_is_a_box():
    plane = Domain([NumericFeature("x", range(9)), NumericFeature("y", range(9))])
    assert same("[3,8]×[2, 7]", "3 <= x <= 8 and 2 <= y <= 7", plane)


def test_a_feature_keeps_its_name_whatever_else_the_word_could_mean():
    domain = Domain.boolean(["P", "Q", "PQ", "True", "nand", "AND"])
    rule = hs.parse_rule("PQ && True && nand && AND && P'", domain)
    assert rule.features == ("PQ", "True", "nand", "AND", "P")
    assert hs.parse_rule(str(rule), domain) == rule


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("g = a or b", "a ∨ b"),
        ("y = rain and not wind", "rain ∧ ¬wind"),
        ("S = A'B + AB'", "(¬A ∧ B) ∨ (A ∧ ¬B)"),
        ("w = 2*a - 3*b + 1 > 0", "2*a - 3*b > -1"),
        ('"g" = a or b', "g=a ∨ b"),
        ("g = t or s", "t ∨ s"),
        ("T = rain' + wind", "¬rain ∨ wind"),
        ("A[1] == B[1]", '"A[1]" ↔ "B[1]"'),
        ("x1x2 or x3", "(x1 ∧ x2) ∨ x3"),
        ("a <- b", "b → a"),
        ("a <- b & c", "b ∧ c → a"),
        ("x <-1", "x < -1"),
        ("2*a <- b", "2*a + b < 0"),
        ("~a + b >= 1", "(¬a) + b >= 1"),
        ("not a + b >= 1", "¬(a + b >= 1)"),
        ("~x <= 3", "¬(x <= 3)"),
        ("x <= 6 ^ 3", "x <= 216"),
        ("x <= 6 ^ y >= 3", "x <= 6 ∧ y >= 3"),
        ("4 <= x <= 6 ^ 3 <= y <= 5", "4 <= x <= 6 ∧ 3 <= y <= 5"),
        ("(a and b) = (b and a)", "a ∧ b ↔ b ∧ a"),
        ("~(a & b) == (~a | ~b)", "¬(a ∧ b) ↔ ¬a ∨ ¬b"),
        ("(a or b) != (c)", "(a ∨ b) ⊕ c"),
        ("a == !b", "a ↔ ¬b"),
        ("sum = a ⊕ b ⊕ c;", "a ⊕ b ⊕ c"),
        ("at most 1 of a, b, c", "¬at least 2 of {a, b, c}"),
        ("exactly one of {a, b}", "at least 1 of {a, b} ∧ ¬at least 2 of {a, b}"),
        ("a == b", "a ↔ b"),
        ("Op[1] & ~Op[0]", '"Op[1]" ∧ ¬"Op[0]"'),
        ('"AB" | "AC"', "AB ∨ AC"),
        ("m[1] | d[2]", '"m[1]" ∨ "d[2]"'),
        ("grade = A and age > 3", "grade=A ∧ age > 3"),
        ("BP or HR", "BP ∨ HR"),
        ("AGE or BMI", "AGE ∨ BMI"),
        ("HOT & DRY", "HOT ∧ DRY"),
        ("Sky=Sunny or b", "Sky=Sunny ∨ b"),
        ("x=a or x=b", "x=a ∨ x=b"),
        ("z=red and size=big", "z=red ∧ size=big"),
        ("y = 1 and a", "y=1 ∧ a"),
        ("Class=First and Case", "Class=First ∧ Case"),
    ],
)
def test_a_text_with_one_sensible_reading_gets_it(text, printed):
    assert str(hs.parse_rule(text)) == printed


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("AB | AC", ["(A ∧ B) ∨ (A ∧ C)", "AB ∨ AC"]),
        ("p = q", ["p ↔ q", "p=q"]),
        ("S = A xor B", ["A ⊕ B", "S=A ⊕ B", "S ↔ A ⊕ B"]),
        ("wet = rain or hose", ["rain ∨ hose", "wet=rain ∨ hose", "wet ↔ rain ∨ hose"]),
        ("a & b = c", ["a ∧ (b ↔ c)", "a ∧ b=c", "a ∧ b ↔ c"]),
        ("x <= 2^3 <= y", ["x <= 2 ∧ y >= 3", "x <= 8 ∧ y >= 8"]),
        ("(p -> q) = (not p) or q", ["(p → q ↔ ¬p) ∨ q", "p → q ↔ ¬p ∨ q"]),
    ],
)
def test_a_text_with_several_readings_gets_a_question_whose_choices_settle_it(text, readings):
    with pytest.raises(hs.AmbiguousError) as caught:
        hs.parse_rule(text)
    assert [str(hs.parse_rule(**choice)) for choice in caught.value.choices] == readings


def test_a_value_that_two_features_have_gets_a_question():
    with pytest.raises(hs.AmbiguousError, match="Which feature is Warm") as caught:
        hs.check("Sunny and Warm", hs.load("enjoysport"))
    assert caught.value.choices == [{"rule": "Sunny and AirTemp=Warm"}, {"rule": "Sunny and Water=Warm"}]


def test_named_values_that_are_numbers_can_be_compared():
    domain = Domain([CategoricalFeature("Length", "345"), CategoricalFeature("Sky", ["Sunny", "Rainy"])])
    assert str(hs.parse_rule("Length <= 4", domain)) == "Length in {3, 4}"
    assert str(hs.parse_rule("3 < Length <= 5", domain)) == "Length in {4, 5}"
    assert same("Length + 2*(Sky=Sunny) >= 6", "Sky=Sunny and Length != 3", domain)
    with pytest.raises(InputError, match=r"as in Sky in \{Sunny, Rainy\}"):
        hs.parse_rule("Sky <= 4", domain)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("AB | AC", "AB ∨ AC"),
        ("g = a or b", "g=a ∨ b"),
        ("a <- b", "a + b < 0"),
        ("4 <= x <= 6 ^ 3 <= y", "x >= 4 ∧ x <= 216 ∧ y >= 216"),
        ("~a + b >= 1", "¬(a + b >= 1)"),
        ("c = x1 + ab'", "c=x1 ∨ (a ∧ ¬b)"),
        ("f(a, b) = a'b", "¬a ∧ b"),
        ("x₁'x₂ + AB", "(¬x1 ∧ x2) ∨ (A ∧ B)"),
        (r"\neg x_3 xor x_1", "¬x3 ⊕ x1"),
        ("f = a v c", "f=a ∨ c"),
        ("y = (x)*y'", "x ∧ ¬y"),
        ("S = a' + b'", "S!=a ∨ ¬b"),
        ("w = 2*a + b > 0", "(w=2)*a + b > 0"),
        ("g=z = true v w", 'z="true" ∨ w'),
        ("out = a ^ (b == b) v d -> b", "(out=a ∧ b=b) ∨ d → b"),
        ("T=not d", 'T="not" ∧ d'),
        ("c size != big", "c ∧ size!=big"),
        ("z = true && d", "true ∧ d"),
        ("z = true & d", 'z="true" ∧ d'),
        ("out = (x₁ | c)", "x1 ∨ c"),
        ("x₁ | c", "x₁ ∨ c"),
        ("c ? a : x₁", "if c then a else x1"),
        ("g + x1x2 or x <= 2", "g ∨ (x1 ∧ x2) ∨ x <= 2"),
        ("z = 1 or b*a + bz", "z=1 ∨ (b ∧ a) ∨ (b ∧ z)"),
        ("Sky in {Sunny} v a", "Sky in {Sunny} ∧ v ∧ a"),
        ("sum = 0 if a & b, 1 otherwise", "¬(a ∧ b)"),
        ("m=2, {a, b, c}", "at least 2 of {a, b, c}"),
        ("IF a THEN 0 ELSE b", "if a then false else b"),
        ("'True' && a", "true ∧ a"),
        ("not not not 2a + b > 1", "¬¬¬(2*a + b > 1)"),
    ],
)
def test_a_stored_puzzles_text_keeps_its_reading(text, printed):
    assert str(read_rule(as_stored(text)).rule) == printed


def test_a_stored_comparison_of_two_features_is_one_operand():
    assert str(read_rule(as_stored("x1 = x2 + x3", FOUR), FOUR).rule) == "(x1 ↔ x2) ∨ x3"


@pytest.mark.parametrize(
    ("text", "true_rows", "dont_cares"), [("m[1]", [2], 0), ("m[3]", [4], 0), ("m[1, 2] + d[0]", [2, 3], 1)]
)
def test_a_stored_list_of_one_minterm_is_no_name_with_an_index(text, true_rows, dont_cares):
    table = hs.truth_table(as_stored(text))
    assert ([row.number for row in table if row.positive], len(table.unlabelled)) == (true_rows, dont_cares)


@pytest.mark.parametrize(
    "text", ["a[1] | b", "-(0)", "~1*0", "not (a) = (b)", "f = a + f", "if a then b else c ? d : e"]
)
def test_a_stored_text_whose_first_reading_nobody_meant_is_refused(text):
    with pytest.raises(InputError, match="two readings"):
        as_stored(text)


def test_stored_text_that_parsed_in_the_first_release_keeps_its_meaning(files):
    """The file holds texts, each with the rule that hypspace 0.1 printed for it."""
    cases = json.loads((files / "released-rules.json").read_text(encoding="utf-8"))
    assert len(cases["alone"]) > 200
    for key, domain in (("alone", None), ("over", Domain.boolean(cases["features"]))):
        # Names such as AND and x² now print in quotes.
        read = {
            text: str(read_rule(as_stored(text, domain), domain).rule).replace('"', "") for text in cases[key]
        }
        assert read == {text: printed.replace('"', "") for text, printed in cases[key].items()}


@given(domains_with_rules())
def test_the_latex_of_a_rule_reads_back(drawn):
    domain, rule = drawn
    assert column(read_rule(rule.formula().latex, domain).rule, domain) == column(rule, domain)


@given(hst.truth_tables(Domain.boolean("ABC")))
def test_a_function_reads_the_same_as_minterms_and_as_a_sum_of_products(table):
    rows = [row.number - 1 for row in table if row.positive]
    products = [
        "".join(name + "'" * (not row >> 2 - bit & 1) for bit, name in enumerate("ABC")) for row in rows
    ]
    for text in (f"Σm({', '.join(map(str, rows))})", " + ".join(products) or "0"):
        assert column(hs.parse_rule(text, table.domain), table.domain) == table.positive.tolist()


PIECES = [*"()[]{}<>,:=?'\"*+-.^$_\\ ¬²", "x1", "X2", "Sky", "Sunny", "x", "1", "2", "Σm", "d", r"\bar", "&&"]
PIECES += [
    f" {word} "
    for word in [
        "if",
        "then",
        "else",
        "return",
        "in",
        "is",
        "not",
        "of",
        "case",
        "class",
        "nand",
        "at",
        "least",
        "y",
    ]
]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), st.sampled_from([None, FOUR, WEATHER]))
@settings(max_examples=300)
def test_any_text_gives_a_rule_or_a_message(text, domain):
    try:
        rule = read_rule(text, domain).rule
    except hs.HypspaceError as error:
        assert str(error) and "{typed}" not in str(error)
    else:
        assert isinstance(rule, hs.Rule)


def test_definitions_take_the_other_notations():
    written = ["z1 = x1*x2", "$z = x_1 x_2$", "x1x2", "z:=x1' + x2", "(1-x1)(1-x2)"]
    assert [str(parse_definition(text, FOUR)) for text in written] == [
        "z1 := x1*x2",
        "z := x1*x2",
        "z := x1*x2",
        "z := ¬x1 ∨ x2",
        "z := (1 - x1)*(1 - x2)",
    ]


def test_a_nested_dict_or_a_list_is_taken_wherever_a_rule_is():
    tennis, sport = hs.load("playtennis"), hs.load("enjoysport")
    rain, sunny = {"Wind": {"Strong": "No", "Weak": "Yes"}}, {"Humidity": {"High": "No", "Normal": "Yes"}}
    tree = {"Outlook": {np.str_("Overcast"): "Yes", "Rain": rain, "Sunny": sunny}}
    assert hs.check(tree, tennis)
    assert hs.minimal_dnf(tree, tennis.domain).terms == 3
    assert hs.equivalent(tree, hs.grow_tree(tennis).to_dict()["rule"], tennis.domain)
    assert np.array(["Sunny", "?", "?", "?", "?", "?"]) in hs.space("conjunctions").fit(sport)
    assert hs.equivalent(["0"] * 6, "false", sport.domain)
    with pytest.raises(InputError, match="needs a table or a domain"):
        hs.parse_rule(["Sunny", "?"])
    assert "Sunny: false" in str(hs.check({"Outlook": {"Overcast": "Yes", "Rain": rain}}, tennis).rule)


def test_leaves_are_read_as_the_tables_classes():
    domain, target = Domain.boolean(2), hs.Target("y", ("soft", "hard", "none"), "soft")
    data = hs.Dataset.from_rows(domain, ["00", "01", "10"], ["none", "hard", "soft"], target)
    assert hs.check("if x1 then soft else if x2 then hard else none", data)
    assert hs.check({"x1": {1: "soft", 0: {"x2": {0: "none", 1: "hard"}}}}, data)
    inverted = hs.Dataset.from_rows(domain, ["00", "10"], ["No", "Yes"], hs.Target("y", ("No", "Yes"), "No"))
    assert hs.check("if x1 then Yes else No", inverted)


def test_every_command_reads_the_same_notation(cli):
    assert cli("formula", "-f", "a or not a", "--equals", "True", "--json").json["equal"]
    assert cli("formula", "-f", "Σm(1,3,5)", "--equals", "A'C + B'C", "--json").json["equal"]
    assert cli("formula", "-f", "x1'x2", "--equals", "Σm(1)", "--json").json["equal"]
    assert cli("check", "xor", "--rule", "x1'x2 + x1x2'", "--json").json["fits"]
    for words in (["formula"], ["separate"], ["check", "--rule", "AB"]):
        assert "-f 'A & B | A & C'" in cli(*words, "-f", "AB | AC").err.replace('"', "'")


def test_dont_cares_are_left_out_of_the_truth_table(cli):
    facts = cli("formula", "-f", "f(a,b) = Σm(1,3) + d(2)", "--equals", "a + b", "--json").json
    assert (facts["reading"]["examples"], facts["equal"]) == (3, True)
    assert facts["minimal_dnf"]["true"]["rule"] == "b"
    assert hs.truth_table("Σm(1) + d(4)").unlabelled == ((True, False, False),)
    assert hs.truth_table("a'b + d(2)").unlabelled == ((True, False),)
    assert "don't-cares" in cli("check", "xor", "--rule", "Σm(1) + d(2)").err


GRID = Domain([NumericFeature("x", range(9)), NumericFeature("y", range(9))])


@pytest.mark.parametrize(
    ("text", "plain", "domain"),
    [
        ("-x2 & x4", "not x2 and x4", FOUR),
        ("?0?1", "not x2 and x4", FOUR),
        ("? 0 ? 1", "not x2 and x4", FOUR),
        ("x1=?, x2=0, x3=?, x4=1", "not x2 and x4", FOUR),
        ("y = 0 if x1 and x2, 1 otherwise", "not (x1 and x2)", FOUR),
        ("(x1^x2) v ~x3", "x1 and x2 or not x3", FOUR),
        ("all of {x1, x3}", "x1 and x3", FOUR),
        ("m=2, n=3, {x1, x3, x4}", "at least 2 of {x1, x3, x4}", FOUR),
        ("ｘ１ ＆ x2", "x1 and x2", FOUR),
        ("Sky = Sunny or Rainy and x > 3", "Sky in {Sunny, Rainy} and x > 3", WEATHER),
        ("x = 3 or 4", "3 <= x <= 4", WEATHER),
        ("x <= 2,5", "x <= 2", WEATHER),
        ("(4, 3) to (6, 5)", "4 <= x <= 6 and 3 <= y <= 5", GRID),
        ("x between 4 and 6 and y in 3..5", "4 <= x <= 6 and 3 <= y <= 5", GRID),
    ],
)
def test_what_students_type_as_an_answer_is_a_rule_everywhere(text, plain, domain):
    assert same(text, plain, domain)
