import pickle
from fractions import Fraction

import pytest

import hypspace as hs
from hypspace.data.dataset import OutOfDomain
from hypspace.limits import FILE_BYTES
from hypspace.sources import read_text, to_csv
from hypspace.sources.cells import TABLE_COLUMNS

TRAIN = "Day,Sky,Wind,Temp,Play\nD1,sunny,strong,20,yes\nD2,rainy,strong,10,no\nD3,sunny,strong,15,no\n"
PUZZLE = 'format = 1\nlabel = "out"\ntable = """\nout suit\n+ ♣\n- ♥\n"""\n'


@pytest.mark.parametrize(
    ("name", "examples", "positives", "instances"),
    [
        ("four-features", 7, 2, 16),
        ("enjoysport", 4, 3, 96),
        ("playtennis", 14, 9, 36),
        ("restaurant", 12, 6, 9216),
        ("cars", 7, 4, 144),
        ("xor", 4, 2, 4),
    ],
)
def test_the_classic_puzzles_have_their_books_sizes(name, examples, positives, instances):
    data = hs.load(name)
    assert (len(data), data.positive.sum(), data.domain.size) == (examples, positives, instances)
    assert pickle.loads(pickle.dumps(data)) == data


@pytest.mark.parametrize(("key", "space"), [("", None), ('space = "all"', "all"), ('space = ["a"]', ("a",))])
def test_a_puzzle_says_which_space_it_is_about(key, space):
    assert read_text(PUZZLE + key).reading.space == space


def test_a_puzzle_file_declares_values_and_hierarchies(tmp_path):
    path = tmp_path / "cards.toml"
    path.write_text(
        PUZZLE + '[values]\nsuit = ["♣", "♠", "♥"]\n[hierarchies.suit]\nblack = ["♣", "♠"]', "utf-8"
    )
    data = hs.load(path)
    assert hs.check("suit = black", data) and data.domain.size == 3
    assert (data.reading.source, data.reading.path) == ("cards.toml", path)


def test_a_puzzle_may_be_a_formula():
    assert read_text('format = 1\nformula = "x1 or x2"\nfeatures = 3') == hs.truth_table("x1 or x2", 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PUZZLE.replace("= 1", "= 2"), "format is 2, but"),
        (PUZZLE.replace("= 1", '= "1"'), "format must be a whole number"),
        (PUZZLE + "ignore = 1.5", "ignore must be a list"),
        (PUZZLE + "[values]\nsuit = 4", r"values\.suit must be"),
        (PUZZLE + 'formula = "a"', "either a table or a formula"),
        (PUZZLE + "oops", "not valid TOML"),
    ],
)
def test_a_bad_puzzle_is_refused_with_its_key(text, message):
    with pytest.raises(hs.InputError, match=message):
        read_text(text)


def test_a_file_goes_before_a_puzzle_of_its_name_and_pasted_text_is_neither(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "xor").write_text(TRAIN)
    assert len(hs.load("xor")) == 3
    with pytest.raises(hs.InputError, match="one column"):
        read_text("xor")


def test_a_truth_table_has_its_variables_in_natural_order_or_as_given():
    assert hs.truth_table("x10 and x2").domain.names == ("x2", "x10")
    assert hs.truth_table("a and not b", "b, a").positive.tolist() == [False, True, False, False]
    assert hs.truth_table("x or y").target.name not in ("x", "y")


@pytest.mark.parametrize(
    "text",
    [
        "Play,temp,Wind,Sky\nYES,12,strong,Rainy",
        "Sky,Wind,Temp,Play\n,-,°C,\nrainy,strong,12,yes",
        "D9,rainy,strong,12,yes",
        "rainy,strong,12,true",
        "Day;Sky;Wind;Temp;Play\nD1;rainy;strong;12,0;yes",
    ],
)
def test_a_test_file_gets_the_training_features_and_classes(text):
    train = read_text(TRAIN)
    test = hs.load(text.encode(), like=train)
    assert [(example.instance, example.label) for example in test] == [(("rainy", "strong", 12), "yes")]
    assert (test.domain["Sky"], test.target) == (train.domain["Sky"], train.target)


def test_a_test_file_with_no_labels_gives_unlabelled_instances():
    test = hs.load(b"D9,rainy,weak,12", like=read_text(TRAIN))
    assert (len(test), test.unlabelled) == (0, (("rainy", "other", 12),))


def test_values_outside_the_training_domain_are_reported(files):
    train = hs.load(files / "traps/empty-branch.csv")
    test = hs.load(files / "traps/empty-branch.query.csv", like=train)
    assert (test.unlabelled, test.reading.outside) == (
        (("north", "foam"), ("west", "wood")),
        (OutOfDomain(2, "zone", "west"),),
    )
    assert "zone=west in row 2" in repr(test)


def test_no_test_row_is_dropped_for_a_value_that_training_lacks():
    train = read_text("Sky,wet,Temp,Go\nsun,yes,3 cm,yes\nrain,no,5 cm,no")
    rows = b"Sky,wet,Temp,Go\nfog,yes,4 cm,yes\nsun,maybe,4 m,no\n,no,,no\nrain,no,5,no"
    test = hs.load(rows, like=hs.make_features(train, hs.Define("z := wet and Temp > 3")))
    assert [example.instance for example in test] == [
        ("fog", True, 4, True),
        ("sun", None, None, None),
        ("?", False, None, None),
        ("rain", False, 5, False),
    ]
    assert [(each.row, each.value) for each in test.reading.outside] == [
        (1, "fog"),
        (2, "maybe"),
        (2, "4 m"),
        (3, "?"),
        (3, "?"),
    ]


def test_dropping_training_rows_with_a_missing_value_drops_no_test_row():
    train = read_text("Sky,Temp,Go\nsun,3,yes\nrain,5,no\n?,4,no", missing="drop")
    rows = b"Sky,Temp,Go\n?,3,yes\nsun,3,yes\nrain,?,no"
    test = hs.load(rows, like=train)
    assert (len(train), len(test)) == (2, 3)
    assert test.reading.outside == (OutOfDomain(1, "Sky", "?"), OutOfDomain(3, "Temp", "?"))
    assert hs.grow_tree(train, test=test).to_dict()["test"]["unclassified"] == [1]
    assert [example.number for example in hs.load(rows, like=train, missing="drop")] == [2]


def test_a_test_file_adds_its_numbers_to_those_of_training():
    train = hs.load([{"x": number / 8, "y": number > 99} for number in range(300)])
    test = hs.load(b"x;y\n1/3;False\n0,125;False\n-2;True", like=train)
    assert [example.instance for example in test] == [(Fraction(1, 3),), (Fraction(1, 8),), (-2,)]
    assert list(test.domain["x"].values) == sorted({*train.domain["x"].values, Fraction(1, 3), -2})


def test_a_class_that_training_lacks_is_reported():
    test = hs.load(b"D9,rainy,strong,12,maybe", like=read_text(TRAIN))
    assert (test[0].label, test[0].positive) == ("maybe", False)
    assert "no training row has the class maybe" in repr(test)


def test_a_test_file_gets_the_text_features_of_the_training_rows():
    train = read_text("+ Ada Byron\n- Grace B. Hopper\n")
    test = hs.load(b"+ Emmy Noether\n- Kurt Goedel", like=train)
    assert test.domain == train.domain and hs.check("char1_is_vowel", test)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"Sky,Temp,Play\nsunny,3,no", "no column Wind"),
        (b"sunny,3", "2 columns"),
        (b"Sky,Wind,Temp,Out\nsunny,strong,3,no", "no Play"),
    ],
)
def test_a_test_file_with_other_columns_is_refused(text, message):
    with pytest.raises(hs.InputError, match=message):
        hs.load(text, like=read_text(TRAIN))


def test_a_test_file_needs_training_features():
    with pytest.raises(hs.InputError, match="no features"):
        hs.load(b"y\ntrue", like=hs.truth_table("true"))


def test_a_missing_value_joins_the_declared_ones_and_keeps_their_groups():
    keywords = {"values": {"suit": "♣,♠,♥"}, "hierarchies": {"suit": {"black": ["♣", "♠"]}}}
    data = read_text("suit,out\n,+\n♥,-\n?,+", **keywords)
    assert data.domain["suit"] == hs.CategoricalFeature("suit", "♣♠♥?", {"black": "♣♠"})
    assert [example.instance for example in data] == [("?",), ("♥",), ("?",)]


def test_no_cell_of_our_csv_is_a_formula():
    data = hs.load([{"=name": cell, "y": 1} for cell in ("=1+1", "+a", "-b", "@c", "-2", "+")])
    firsts = [line.split(",")[0].strip('"') for line in to_csv(data).splitlines()]
    assert firsts == ["'=name", "'=1+1", "'+a", "'-b", "'@c", "-2", "+"]


def test_written_csv_keeps_open_labels_and_spares_its_source(files, tmp_path):
    data = hs.load(files / "traps/dont-care.csv")
    hs.write_csv(data, tmp_path / "copy.csv")
    copy = hs.load(tmp_path / "copy.csv")
    assert copy == data
    with pytest.raises(hs.InputError, match="read from"):
        hs.write_csv(copy, tmp_path / "copy.csv")


@pytest.mark.parametrize(
    "content",
    [
        b"1," * TABLE_COLUMNS + b"1",
        b".i 40\n.o 1\n",
        b"a,y\n1e99999,1\n",
        b"1,1\n" * 999 + b"1," * 40_000,
    ],
    ids=["columns", "inputs", "digits", "cells"],
)
def test_a_table_past_a_limit_is_refused(content):
    with pytest.raises(hs.LimitError):
        hs.load(content)


def test_too_large_a_file_is_refused_unread(cli, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(FILE_BYTES + 1)
    run = cli("check", tmp_path / "huge.csv", "--rule", "true")
    assert run.status == 3 and "300 MB" in run.err


def test_the_flags_reach_the_reading_and_the_opening_line(cli):
    flags = ["--label", "Sky", "--positive", "rainy", "--ignore", "Wind", "--bins", "Temp=12,18"]
    run = cli(
        "check", "-", "--rule", 'Temp="<=12"', *flags, "--define", "idle := not Play", "--json", input=TRAIN
    )
    assert run.json["fits"]
    assert run.json["reading"]["features"] == ["Temp", "Play", "idle"]
    assert cli("check", "-", "--rule", "true", input=TRAIN).out.startswith("standard input: 3 examples")


def test_a_formula_takes_features_and_values(cli):
    run = cli(
        "check", "-f", "x > 2 and a", "--values", "x=0..4", "--features", "x,a,b", "--rule", "a", "--json"
    )
    assert (run.json["reading"]["examples"], len(run.json["counterexamples"])) == (20, 6)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give a SOURCE"),
        (["nowhere.csv"], "no file 'nowhere.csv'"),
        (["playtenis"], "did you mean 'playtennis'"),
        (["."], "it is a folder"),
        (["xor", "-f", "a"], "keep one"),
        (["xor", "--features", "2"], "drop --features"),
        (["xor", "--values", "x1"], "needs a column"),
        (["-f", "a", "--label", "a"], "leave it out"),
        (["-f", "a and b", "--features", "a"], "no feature 'b'"),
    ],
)
def test_a_bad_source_gets_one_paragraph_and_status_2(cli, words, message):
    run = cli("check", *words, "--rule", "true")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err
