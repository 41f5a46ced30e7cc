import io
import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace.features import original
from hypspace.sources import read_text
from hypspace.sources.formats.objects import read_workbook
from tests.sources.dialects import xlsx

ARFF = """@relation r
@attribute 'sky cover' {clear, "half, or so", full}  % from the roof
@attribute floor{1,2,3}
@attribute size numeric
@attribute class {no, yes, maybe}
@data
"""


def instances(data):
    return [example.instance for example in data]


def test_arff_keeps_its_declared_values_in_dense_and_sparse_rows():
    data = read_text(ARFF + "'half, or so', 2, 1.5, yes % checked\n{2 7}\nfull 3 2 no")
    assert data.domain["sky cover"].values == ("clear", "half, or so", "full")
    assert instances(data) == [("half, or so", "2", 1.5), ("clear", "1", 7), ("full", "3", 2)]
    assert data.target.classes == ("yes", "no", "maybe")


@given(
    st.lists(st.tuples(st.text("01-", min_size=3, max_size=3), st.sampled_from("01-~")), max_size=5),
    st.sampled_from(["f", "fd"]),
)
def test_a_pla_gives_what_its_cubes_say_of_each_input(cubes, kind):
    cubes = [("000", "1"), *(cube for cube in cubes if "1" in cube[0])]
    data = read_text(f".i 3\n.o 2\n.type {kind}\n" + "".join(f"{a} {b}1\n" for a, b in cubes), label=4)
    expected = {}
    for bits in itertools.product("01", repeat=3):
        said = {out for cube, out in cubes if all(c in (b, "-") for c, b in zip(cube, bits, strict=True))}
        if "-" not in said or kind == "f":
            expected[tuple(bit == "1" for bit in bits)] = "1" in said
    assert {example.instance: example.positive for example in data} == expected


def test_a_pla_that_lists_its_off_set_leaves_the_rest_open():
    data = read_text(".i 2\n.o 1\n.type fr\n1- 1\n00 0\n")
    assert (data.positive.tolist(), data.unlabelled) == ([False, True, True], ((False, True),))


@pytest.mark.parametrize(
    "text",
    [
        "out\tnote\tfloor\tsize\nd\tstring\tdiscrete\tc\nclass\tmeta\t\t\nyes\thi\t3\t1.5\nno\tho\t7\t2\n",
        "cD#out,mS#note,D#floor,size\nyes,hi,3,1.5\nno,ho,7,2\n",
    ],
)
def test_orange_headers_give_the_label_the_kinds_and_the_columns_to_leave_out(text):
    data = read_text(text)
    assert (data.target.name, instances(data)) == ("out", [("3", 1.5), ("7", 2)])


def test_rows_of_single_letters_are_no_orange_header():
    assert len(read_text("a,b,y\nc,d,s\nc,m,i\nc,d,s")) == 3


def test_markdown_drops_emphasis_and_reads_the_first_table_of_a_page():
    data = read_text("Text.\n\n**a** | y\n--- | ---\n`u` | 1\nv | 0\n\nMore.\n\n|b|y|\n|-|-|\n|w|1|")
    assert (data.domain.names, instances(data)) == (("a",), [("u",), ("v",)])
    assert "first of several tables" in repr(data)


def test_signs_before_names_are_badges_and_before_columns_a_table():
    badges = read_text("+ Ada Byron\n- Grace Hopper\n? Alan Turing\n")
    assert instances(original(badges)) == [("Ada Byron",), ("Grace Hopper",)]
    assert hs.check("char1_is_vowel", badges) and len(badges.unlabelled) == 1
    assert read_text("+ sunny warm\n- rainy warm\n+ sunny cold\n", label="first").domain.names == ("x1", "x2")


def test_a_workbook_is_read_from_its_first_table_or_the_sheet_named():
    book = xlsx([["Read me"]], [["a", "y"], [0.1 + 0.2, True], [2.0, False]], [["b", "y"], ["u", 1]])
    assert instances(hs.load(book)) == [(Fraction(3, 10),), (2,)]
    assert "sheet Week 2 of 3" in repr(hs.load(book))
    assert hs.load(book, sheet="week 3").domain.names == hs.load(book, sheet=3).domain.names == ("b",)
    with pytest.raises(hs.InputError, match="no sheet 'June'"):
        hs.load(book, sheet="June")


def changed_workbook(change):
    import openpyxl

    book, file = openpyxl.load_workbook(io.BytesIO(xlsx([["a", "y"], ["u", 1], ["", 0]]))), io.BytesIO()
    change(book.active)
    book.save(file)
    return file.getvalue()


def test_cells_merged_down_a_column_share_their_value():
    assert instances(hs.load(changed_workbook(lambda sheet: sheet.merge_cells("A2:A3")))) == [("u",), ("u",)]


def test_an_error_cell_is_missing_in_a_table_and_shown_in_the_grid():
    book = changed_workbook(lambda sheet: sheet.cell(3, 1, "#NAME?"))
    assert read_workbook(book, None)[0].row(2) == ["#NAME?", "0"]
    assert instances(hs.load(book)) == [("u",), ("?",)]


def test_a_workbook_gets_the_questions_that_a_text_would():
    with pytest.raises(hs.AmbiguousError, match="transpose"):
        hs.load(xlsx([["a", 0, 0, 1, 1], ["b", 0, 1, 0, 1], ["y", 0, 1, 1, 0]]))


def test_a_far_off_cell_is_refused_before_the_sheet_is_filled():
    with pytest.raises(hs.LimitError, match="cells"):
        hs.load(changed_workbook(lambda sheet: sheet.cell(1_000_000, 16_000, "x")))


def test_arrays_and_pairs_are_read_exactly():
    rows = np.array([[0.1, 0, 1], [0.7, 1, 0]], np.float32)
    assert instances(hs.load(rows)) == [(Fraction(1, 10), False), (Fraction(7, 10), True)]
    assert hs.load((rows[:, :2], rows[:, 2])) == hs.load(rows) == hs.load(([[0.1, 0], [0.7, 1]], [1, 0]))
    assert hs.load(np.array([["a", "y"], ["u", "yes"]])) == hs.load({"a": ["u"], "y": ["yes"]})


def test_frames_keep_their_gaps_and_categories():
    import pandas as pd
    import polars as pl

    frame = pd.DataFrame(
        {"a": ["None", None], "b": pd.Categorical([3, 5]), "c": pd.array([4, None]), "y": [1, 0]}
    )
    assert instances(hs.load(frame, missing_numbers=True)) == [("None", "3", 4), ("?", "5", None)]
    assert hs.load((frame[["a"]], frame["y"])) == hs.load(pl.LazyFrame({"a": ["None", None], "y": [1, 0]}))
    assert hs.load(pd.DataFrame([[1, 0, 1]])).domain.names == ("x1", "x2")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (ARFF.encode() + b"foggy,1,2,no", "line 7 has 'foggy' for sky cover"),
        (ARFF.encode() + b"full,1,big,no", "line 7 has 'big' for size"),
        (ARFF.encode() + b"full,1,no", "line 7 has 3 values for 4 attributes"),
        (ARFF.encode() + b"{9 full}", "line 7 is no sparse row"),
        (ARFF.encode(), "no examples"),
        (b"@relation r\n@attribute a relational\n", "line 2 has the type"),
        (b".i 2\n.o 1\n1x 1\n", "line 3 should have 2 of"),
        (b".i 2\n.o 1\n.type fr\n1- 1\n11 0\n", "11 is listed as both"),
        (b".i 2\n11 1\n", r"a line such as \.o"),
        (b"+ Ada Byron\n- Grace B. Hopper\nAlan Turing\n", "line 3 is no badge"),
        (b"PK\x03\x04 broken", "no workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "neither text nor a workbook"),
        (b'[{"a": 1}', "starts as JSON"),
        (42, "cannot read this int"),
        (np.zeros(3), "1 dimension"),
        ({"a": [1, 2], "y": [1]}, "equally long"),
        (([[1], [2]], [1]), "2 rows and 1 label"),
    ],
)
def test_a_broken_source_is_refused_with_its_cause(source, message):
    with pytest.raises(hs.InputError, match=message):
        hs.load(source)
