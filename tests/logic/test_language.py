import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import (
    BooleanFeature,
    CategoricalFeature,
    Domain,
    HypspaceError,
    InputError,
    LimitError,
    NumericFeature,
    parse_rule,
)
from hypspace.logic.evaluation import evaluate
from hypspace.logic.names import product_letters
from hypspace.logic.parsing import parse_definition
from hypspace.logic.rules import Equals, Var
from tests.logic.plain import column, domains_with_rules

WEATHER = Domain(
    [
        CategoricalFeature("Sky", ["Sunny", "Cloudy", "Rainy", "?"], {"dry": ["Sunny", "Cloudy"]}),
        BooleanFeature("Windy", ("no", "yes")),
        NumericFeature("x", range(11)),
    ]
)


@pytest.mark.slow
@given(domains_with_rules())
@settings(max_examples=150)
def test_evaluation_agrees_with_one_instance_at_a_time(drawn):
    domain, rule = drawn
    assert evaluate(rule, domain, domain.all_codes()).tolist() == column(rule, domain)


@pytest.mark.slow
@given(domains_with_rules())
@settings(max_examples=150)
def test_a_rule_prints_as_text_that_parses_back_to_the_same_function(drawn):
    domain, rule = drawn
    assert column(parse_rule(str(rule), domain), domain) == column(rule, domain)
    assert pickle.loads(pickle.dumps(rule)) == rule


@given(st.text(min_size=1), st.lists(st.text(), min_size=2, max_size=3, unique=True))
@settings(max_examples=150)
def test_any_name_and_value_survive_printing(name, values):
    domain = Domain([CategoricalFeature(name, values)])
    for value in values:
        assert parse_rule(str(Equals(name, value)), domain) == Equals(name, value)
    assert parse_rule(str(Var(name)), Domain.boolean([name])) == Var(name)
    # With no table, a name such as x1x2 is a product.
    assert product_letters(name, ()) or parse_rule(str(Var(name))) == Var(name)


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("not a and b", "(not a) and b"),
        ("a or b and c", "a or (b and c)"),
        ("a xor b and c", "a xor (b and c)"),
        ("a or b xor c", "a or (b xor c)"),
        ("a or b -> c", "(a or b) -> c"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("a -> b <-> c", "(a -> b) <-> c"),
        ("if a then b else c or d", "if a then b else (c or d)"),
        ("not a + b >= 1", "not (a + b >= 1)"),
        ("~a & !b | ¬c ∧ d", "((not a) and (not b)) or ((not c) and d)"),
        ("a ⊕ b → c ↔ d ∨ a", "((a xor b) -> c) <-> (d or a)"),
        ("one of {a, not b}", "at least 1 of {a, not b}"),
    ],
)
def test_signs_bind_in_the_documented_order(text, bracketed):
    assert parse_rule(text) == parse_rule(bracketed)


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("Sky=Sunny", 22),
        ("Sky!=Rainy", 66),
        ('Sky="?"', 22),
        ("Sky in {Sunny, Rainy}", 44),
        ("Sky=dry", 44),
        ("Windy=yes", 44),
        ("3 <= x <= 8", 48),
        ("x^2 <= 4", 24),
        ("x - 10*Windy >= 0", 48),
        ("<Sunny, ?, 3>", 2),
        ("<∅>", 0),
        ('case Sky {Sunny: Windy, Cloudy: true, Rainy: false, "?": x > 9}', 35),
    ],
)
def test_each_kind_of_test_accepts_the_instances_counted_by_hand(text, accepted):
    assert sum(column(parse_rule(text, WEATHER), WEATHER)) == accepted


def test_names_that_sympy_reserves_are_ordinary():
    assert parse_rule("S or E and I").features == ("S", "E", "I")


def test_a_new_variable_is_a_rule_or_a_quantity():
    assert str(parse_definition("z2 := x^2", WEATHER)) == "z2 := x^2"
    assert str(parse_definition("Windy & x>3", WEATHER, "z1")) == "z1 := Windy ∧ x > 3"


def test_a_rule_can_be_called_on_a_mapping():
    rule = parse_rule("Sky=Sunny and x > 2.5 and not Windy")
    assert rule({"Sky": "Sunny", "x": 3, "Windy": False})
    assert not rule({"Sky": "Foggy", "x": 3, "Windy": False})


@pytest.mark.parametrize(
    ("text", "position", "reason"),
    [
        ("a ^ b", 2, r"and \(&\) for AND, or xor"),
        ("a and or b", 6, "put a literal before it"),
        ("a and", 5, "missing at its end"),
        ("(a and b", 8, r"closing \) is missing"),
        ("rain wind", 5, "'wind' was not expected"),
        ("Sky='Sunny", 4, "close the quote"),
        ("a - b", 0, "a number, not a test"),
        ("", 0, "it is empty"),
    ],
)
def test_a_rule_that_does_not_parse_gets_a_caret_under_the_place(text, position, reason):
    with pytest.raises(InputError, match=reason) as caught:
        parse_rule(text)
    assert str(caught.value).splitlines()[-1] == " " * (position + 2) + "^"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Skye=Sunny", "did you mean 'Sky'"),
        ("Sky=Suny", "did you mean 'Sunny'"),
        ("Sky", "not Boolean"),
        ("<Sunny, ?>", "a value or . for each of Sky, Windy, x"),
        ("case Sky {Sunny: true}", "no branch for Cloudy"),
    ],
)
def test_a_rule_that_does_not_suit_the_domain_says_why(text, reason):
    with pytest.raises(InputError, match=reason):
        parse_rule(text, WEATHER)


@pytest.mark.parametrize(
    "text",
    [
        "not " * 5000 + "a",
        "(a and " * 5000 + "a" + ")" * 5000,
        "a or " * 300_000 + "a",
        "x^999 > 1",
        "9^9^9 > x",
    ],
    ids=["negations", "brackets", "length", "degree", "tower"],
)
def test_a_rule_past_a_limit_is_refused(text):
    with pytest.raises(LimitError):
        parse_rule(text)


WORDS = [
    *"()<>{},:=^*/+-?¬∧∨ ",
    "Sky",
    "Windy",
    "x",
    "Sunny",
    "2",
    "0",
    " and ",
    " if ",
    " then ",
    " else ",
    ">=",
]


@given(st.lists(st.sampled_from(WORDS), max_size=9).map("".join))
@settings(max_examples=300)
def test_any_string_of_signs_is_a_rule_that_prints_or_one_of_our_errors(text):
    try:
        rule = parse_rule(text, WEATHER)
        truths = evaluate(rule, WEATHER, WEATHER.all_codes()).tolist()
    except HypspaceError:
        return
    assert column(parse_rule(str(rule), WEATHER), WEATHER) == truths


@pytest.mark.parametrize(
    "spelling", [("No", "Yes"), ("0", "1"), ("f", "t"), ("false", "true"), ("FALSE", "TRUE")]
)
def test_a_vector_spells_truth_as_its_table_does(spelling):
    domain = hs.Domain([hs.CategoricalFeature("Sky", ["sun", "rain"]), hs.BooleanFeature("Windy", spelling)])
    members = list(hs.space("conjunctions").over(domain))
    assert {f"<sun, {word}>" for word in spelling} < set(map(str, members))
    assert [hs.parse_rule(str(rule), domain) for rule in members] == members


@given(domains_with_rules())
@settings(max_examples=50)
def test_a_rule_can_be_called_on_the_librarys_own_instances(drawn):
    domain, rule = drawn
    assert list(map(rule, domain.instances())) == column(rule, domain)


def test_a_rule_can_be_called_on_an_example_and_says_what_a_bare_tuple_lacks():
    tennis = hs.load("playtennis")
    assert sum(parse_rule("Outlook=overcast")(example.instance) for example in tennis) == 4
    with pytest.raises(InputError, match="which feature has which value"):
        parse_rule("a and b")((1, 1))


def test_an_empty_set_accepts_no_instance():
    assert parse_rule("Sky in {}")({"Sky": "Sunny"}) is False
