import math
import pickle
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.features import (
    Bins,
    Define,
    Merge,
    MostGain,
    OneHot,
    Rescale,
    TextFeatures,
    make_features,
    original,
    refit,
)

SENTENCES = [
    ["I don't know ___ to laugh or cry", "whether"],
    ["The ___ is cold and wet", "weather"],
    ["Ask her ___ to stay or go", "whether"],
    ["We had cold ___ in May", "weather"],
    ["It is not clear ___ it works or not", "whether"],
]
ROWS = st.lists(
    st.tuples(st.integers(2, 30), st.sampled_from(["Ann", "Bo Ek", "Ida", "Uwe Ott"]), st.booleans()),
    min_size=4,
    max_size=10,
)
MAKERS = [
    Bins("x1", 3),
    Bins("x1", 3, equal_width=True),
    Rescale(),
    OneHot(),
    Define("x1^2"),
    MostGain(1),
    TextFeatures("x2"),
    TextFeatures("x2", ["vowels", "words", "lengths"]),
]


def column(data, name):
    return [example.instance[data.domain.index(name)] for example in data]


def numbers(*values, **flags):
    return hs.load([[value, "yes"] for value in values], **flags)


@pytest.mark.parametrize("maker", MAKERS, ids=repr)
@given(rows=ROWS)
def test_a_maker_learns_nothing_from_the_test_rows(maker, rows):
    whole = make_features(hs.load(rows, header=False), maker)
    train, test = refit(whole.take(slice(3)), whole.take(slice(3, None)))
    alone = make_features(hs.load(rows[:3], header=False), maker)
    assert train.domain == test.domain
    assert train.domain.names == alone.domain.names
    assert list(train) == list(alone)
    assert pickle.loads(pickle.dumps(whole)) == whole


@given(st.lists(st.text("abeÉ ", max_size=7), min_size=2, max_size=6))
def test_each_text_feature_says_what_its_name_says(texts):
    texts = [" ".join(text.split()) or "a" for text in texts]
    data = hs.load([{"t": text, "y": 1} for text in texts], text="t=words,vowels,letters,contains,lengths")
    for name in data.domain.names:
        assert column(data, name) == [holds(name, text.lower()) for text in texts], name


def holds(name, text):
    match name.replace("last_char", "char0").split("_"):
        case ["word", word]:
            return word in text.split()
        case ["has", letter]:
            return letter in text
        case ["length", "is", "even"]:
            return len(text) % 2 == 0
        case ["length", "over", length]:
            return len(text) > int(length)
        case [place, "is", what]:
            place = int(place.removeprefix("char")) - 1
            return place < len(text) and text[place] in {"vowel": "aeé", "space": " "}.get(what, what)


def test_a_bag_of_words_tells_whether_from_weather():
    data = hs.load(SENTENCES, text="first", positive="whether")
    assert len(data) == 5
    assert hs.check("word_or", data) and hs.check("not word_cold", data)
    assert "word_laugh" in hs.load(SENTENCES, text="first=words").domain.names


def test_text_features_beside_others_carry_their_columns_name():
    data = hs.load([{"town": "Oslo", "big": 1, "y": 1}, {"town": "Bern", "big": 0, "y": 0}], text="town")
    assert data.domain.names[0] == "town_char1_is_vowel" and data.domain.names[-1] == "big"
    assert original(data).domain.names == ("town", "big")


def test_bins_hold_equal_counts_equal_widths_or_the_cuts_given():
    data = numbers(2, 3, 4, 5, 6, 20)
    assert column(make_features(data, Bins("x1", 3)), "x1") == ["<=3", "<=3", "3..5", "3..5", ">5", ">5"]
    assert column(make_features(data, Bins("x1", 2, equal_width=True)), "x1") == ["<=11"] * 5 + [">11"]
    assert column(make_features(data, Bins("x1", [2.5])), "x1") == ["<=2.5"] + [">2.5"] * 5
    assert column(make_features(numbers(2, 9, 9, 9), Bins("x1", 2)), "x1") == ["<=2", ">2", ">2", ">2"]
    assert column(make_features(numbers(2, "?", 9, missing_numbers=True), Bins("x1", 2)), "x1") == [
        "<=2",
        "?",
        ">2",
    ]


def test_rescaling_is_exact_and_lets_new_rows_leave_the_unit_range():
    fitted = Rescale().fit(numbers(2, 5))
    assert column(fitted.apply(numbers(3, 8)), "x1") == [Fraction(1, 3), 2]


def test_one_hot_and_merged_values_keep_the_concept():
    data = hs.load("playtennis")
    rule = "Outlook_Overcast or (Outlook_Sunny and Humidity_Normal) or (Outlook_Rain and Wind_Weak)"
    assert hs.check(rule, make_features(data, OneHot()))
    merged = make_features(data, Merge("Outlook", {"Dry": ["sunny", "Overcast"]}))
    assert column(merged, "Outlook") == [
        "Rain" if sky == "Rain" else "Dry" for sky in column(data, "Outlook")
    ]


def test_a_defined_feature_reaches_unlabelled_rows_too():
    data = make_features(hs.load([[2, "yes"], [-3, "?"]]), Define("square := x1^2"), Define("square > 5"))
    assert (data.domain.names, data[0].instance, data.unlabelled) == (
        ("x1", "square", "z1"),
        (2, 4, False),
        ((-3, 9, True),),
    )


def gain(data, name):
    def information(labels):
        return -sum(count * math.log2(count / len(labels)) for count in Counter(labels).values())

    values, labels = column(data, name), data.labels.tolist()
    parts = [[y for x, y in zip(values, labels, strict=True) if x == value] for value in set(values)]
    return round(information(labels) - sum(map(information, parts)), 9)


@given(
    hst.datasets(hst.domains(kinds=[hs.BooleanFeature, hs.CategoricalFeature]), min_size=1), st.integers(1, 5)
)
def test_no_feature_left_out_has_more_gain_than_one_kept(data, count):
    kept = make_features(data, MostGain(count)).domain.names
    best = sorted((gain(data, name) for name in data.domain.names), reverse=True)[:count]
    assert sorted((gain(data, name) for name in kept), reverse=True) == best


def test_a_tie_for_the_last_place_is_shown():
    assert "x2 kept for the most gain (x4 tied" in repr(make_features(hs.load("four-features"), MostGain(1)))


@pytest.mark.parametrize(
    ("maker", "message"),
    [
        (lambda: Bins("Outlook"), "not numeric"),
        (lambda: Bins("Outlook", 1), "cannot have 1 bins"),
        (lambda: OneHot("Outlok"), "did you mean"),
        (lambda: Merge("Wind", {"a": ["Weak"], "b": ["Weak"]}), "in both"),
        (lambda: Define("Wind := Outlook=Rain"), "already"),
        (lambda: TextFeatures("Wind", "verbs"), "no kind 'verbs'"),
        (lambda: MostGain(0), "whole number of 1 or more"),
    ],
)
def test_a_maker_that_cannot_work_says_why(maker, message):
    with pytest.raises(hs.InputError, match=message):
        make_features(hs.load("playtennis"), maker())


def test_the_flags_make_features_in_a_fixed_order(cli):
    flags = ["--one-hot", "x1", "--merge", "x1=warm:red,tan", "--rescale", "all", "--define", "twice := 2*x2"]
    run = cli(
        "check",
        "-",
        *flags,
        "--rule",
        "x1_warm and twice >= 0.5 and twice <= 1",
        "--json",
        input="red,10,no\ntan,20,yes\nblue,30,no\nred,30,yes",
    )
    assert run.json["reading"]["features"] == ["x1_warm", "x1_blue", "x2", "twice"]
    assert run.json["fits"]


@pytest.mark.parametrize("makers", [[OneHot("X")], [Bins("X", 2), OneHot("X")]])
def test_a_test_row_that_lacks_a_value_lacks_its_one_hot_features(makers):
    data = make_features(hs.load(b"X,y\n1,no\n2,no\n8,yes\n9,yes"), *makers)
    test = hs.load(b"X,y\n1,no\n?,yes\n9,yes", like=data, missing_numbers=True)
    assert test.domain == data.domain
    assert hs.grow_tree(data, test=test).to_dict()["test"]["unclassified"] == [2]


@pytest.mark.parametrize("positions", [0, 2.5, "3"])
def test_the_positions_of_a_text_are_a_whole_number(positions):
    with pytest.raises(hs.InputError, match="whole number from 1 to 1,000"):
        TextFeatures("name", positions=positions)
