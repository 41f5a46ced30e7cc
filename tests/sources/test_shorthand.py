"""Row numbers, counts, don't-cares, unusual numerals, and headers of two lines."""

import io
import itertools
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace.sources import read_text


def csv(*rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


@pytest.mark.parametrize("name", ["RID", "Tid", "nro", "S.No", "Sl. No.", "#", "Obs", "编号", "Patient"])
def test_a_row_number_is_left_out_unless_it_is_kept(name):
    text = csv([name, "a", "y"], [1, "u", 1], [2, "v", 0], [3, "u", 0])
    assert read_text(text).domain.names == ("a",)
    kept = read_text(text, keep=1)
    assert kept.domain.names == (name, "a")


def test_with_no_header_it_takes_ten_rows_to_tell_a_row_number():
    rows = [[number, "uv"[number % 2], number % 3 == 0] for number in range(1, 11)]
    assert len(read_text(csv(*rows)).domain) == 1
    assert (
        len(read_text(csv(*rows[:9]), as_is=True).domain)
        == len(read_text(csv(*rows), keep="first").domain)
        == 2
    )
    assert read_text(csv(*rows), ignore="x1").domain.names == ("x2",)


@given(st.lists(st.tuples(st.sampled_from("uvw"), st.sampled_from("+-"), st.integers(0, 3)), max_size=5))
def test_counts_give_what_the_repeated_rows_would(rows):
    rows = [("u", "+", 1), *rows]
    repeated = read_text(csv("ay", *([a, y] for a, y, n in rows for _ in range(n))), header=True)
    assert read_text(csv("ayn", *rows), counts="n", header=True) == repeated
    assert read_text(csv("nay", *([n, a, y] for a, y, n in rows)), counts=1, header=True) == repeated


def test_each_class_may_have_a_column_of_counts():
    data = read_text("a,yes,no\nu,2,0\nv,1,1", counts="yes,no")
    assert data == read_text("a,class\nu,yes\nu,yes\nv,yes\nv,no")


def test_test_rows_are_written_out_as_the_training_rows_were():
    train = read_text("a,b,y,n\nu,1.5,yes,2\nv,NA,no,1\nv,3,no,1", counts="n", na="NA", missing="drop")
    test = hs.load(io.StringIO("a,b,y,n\nv,(2),no.,3\nu,NA,yes,1\nu,1,yes.,1"), like=train)
    rows = [(*each.instance, each.label) for each in test]
    assert rows == [("v", -2, "no")] * 3 + [("u", None, "yes"), ("u", 1, "yes")]


@pytest.mark.parametrize(
    ("count", "error", "message"),
    [
        *((count, hs.InputError, "line 2 has the count") for count in ("-1", "1.5", "many", "?", "1.000")),
        ("0", hs.InputError, "every count is 0"),
        ("1e30", hs.LimitError, "rows"),
    ],
)
def test_a_bad_count_is_refused(count, error, message):
    with pytest.raises(error, match=message):
        read_text(f"a,y,n\nu,yes,{count}", counts="n", header=True)


@pytest.mark.parametrize("mark", "xXd-*")
def test_a_mark_among_truth_values_is_a_dont_care(files, mark):
    text = (files / "traps/x-dont-care.csv").read_text(encoding="utf-8").replace("x", mark)
    assert str(hs.minimal_dnf(read_text(text)).rule) == "p"


def test_x_stays_a_class_when_it_is_meant():
    assert read_text("a,y\nu,x\nv,0").target.classes == ("x", "0")
    assert read_text("a,y\n0,x\n1,0\n1,1", positive="x").target.classes == ("x", "0", "1")


@given(st.lists(st.tuples(st.text("01x", min_size=3, max_size=3), st.sampled_from("01")), max_size=4))
def test_a_row_with_x_among_its_inputs_stands_for_each_row_that_it_matches(cubes):
    cubes = [("01x", "1"), *cubes]
    expected = [
        (tuple(bit == "1" for bit in bits), label)
        for cube, label in cubes
        for bits in itertools.product("01", repeat=3)
        if all(sign in (bit, "x") for sign, bit in zip(cube, bits, strict=True))
    ]
    data = read_text(csv("abcf", *([*cube, label] for cube, label in cubes)))
    assert [(example.instance, example.label) for example in data] == expected


@pytest.mark.parametrize(
    ("cells", "values"),
    [("(3) 4", (-3, 4)), ("2.5- 1", (-2.5, 1)), ("１２．５ －３", (-3, 12.5)), ("–1 2", (-1, 2))],
)
def test_unusual_numerals_are_numbers(cells, values):
    assert read_text(csv("ay", *([cell, "yes"] for cell in cells.split()))).domain["a"].values == values


def test_a_closing_full_stop_is_no_part_of_a_class():
    assert read_text("a,y\nu,no.\nu,yes.\nu,yes").target.classes == ("no", "yes")
    assert read_text("a,y\nu,Mr.\nv,Mrs.").target.classes == ("Mr.", "Mrs.")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("in,in,out\nleft,right,lamp", ("left", "right", "lamp")),
        ("inputs,,output\np,q,f", ("p", "q", "f")),
        ("Air,Wind,Go\nTemp,Speed,Out", ("Air Temp", "Wind Speed", "Go Out")),
        ("mass,depth,go\n-,furlongs,-", ("mass", "depth", "go")),
        ("mass,depth,go\nkg,(m),yes/no", ("mass", "depth", "go")),
    ],
)
def test_a_second_line_of_the_header_gives_names_or_units(header, names):
    data = read_text(f"{header}\n2,3,0\n5,3,1\n4,7,1")
    assert (len(data), (*data.domain.names, data.target.name)) == (3, names)


DIGITS = st.sampled_from(
    ["0.1", "0.10", "0.10000000000000000001", "1e-1", "-0", "0", "1/3", "1e400", "2e400"]
)


@given(st.lists(DIGITS | st.decimals(allow_nan=False, allow_infinity=False, places=3).map(str), min_size=1))
def test_numbers_are_exact_and_in_order_even_if_floats_cannot_tell_them_apart(numerals):
    numerals = ["7.5", *numerals]
    data = read_text(csv("ay", *([numeral, "yes"] for numeral in numerals)), header=True)
    assert data.domain["a"].values == tuple(sorted(set(map(Fraction, numerals))))
    assert [example.instance[0] for example in data] == [*map(Fraction, numerals)]


@pytest.mark.parametrize("mark", ".,")
def test_a_table_of_many_different_words_reads_the_same_when_it_is_packed(monkeypatch, mark):
    import pickle

    rows = [
        [
            f"{row * 37 % 1009 / 7}",
            f"0.1{row % 600:020}",
            f"{row % 700}e-2",
            f"é{row % 900}",
            "long " * 9,
            "+",
        ]
        for row in range(1300)
    ]
    rows[1200][0], rows[1100][3], rows[1250] = "", "?", [*"abcdey"]
    text = csv("abcdey", *rows).replace(",", ";").replace(".", mark)
    plain = read_text(text, missing_numbers=True)
    monkeypatch.setattr("hypspace.sources.cells.MANY_WORDS", 50)
    packed = read_text(text, missing_numbers=True)
    assert type(packed.domain["a"].values) is not tuple
    assert packed[1298] == plain[1298]
    assert packed == plain == pickle.loads(pickle.dumps(packed))
    assert (hash(packed), packed.reading) == (hash(plain), plain.reading)
