"""Whatever is given, the outcome is a dataset, a rule, or one of our own errors."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace.sources import to_csv
from tests.sources.dialects import xlsx

SEEDS = [
    b"Title\n\nid;a;b;y\n1;1,5;u;yes\n2;2,5;?;no\n3;4;'v';\n",
    b'a,b,y\n"p, q",0,+\nr,1,-\n',
    b"0 1 1\n1 1 -\n1 0 0\n",
    b"@relation r\n@attribute 'a b' {u,v}\n@attribute n real\n@attribute y {0,1}\n@data\nu,1,0\n{1 2,2 1}\n",
    b".i 2\n.o 2\n.ilb a b\n.type fr\n1- 10\n00 0-\n.e\n",
    b"a\tb\ty\nu v\tc\td\n\tmeta\tclass\nu\t1\tp\nv\t2\tq\n",
    b"D#a,C#b,cD#y\nu,1,p\nv,2,q\n",
    b"| a | y |\n|---|---|\n| u | 1 |\n| v | 0 |\n",
    b"+ Ada Byron\n- Grace B. Hopper\n",
    b'[{"a": 1.5, "y": true}, {"a": 2, "y": null}]',
    b'format = 1\nlabel = 1\ntable = """\ny a\n1 u\n"""\n[values]\na = "u,v"\n[hierarchies.a]\ng = ["u"]\n',
    b'format = 1\nformula = "a xor x > 1"\nfeatures = ["a", "x"]\n[values]\nx = "0..3"\n',
]
PIECES = [bytes([sign]) for sign in b"\n\t ,;|\"'?-#%{}[].=019a\xff\0"] + [b"", b"\n\n", b"1e9999", b"1/0"]
COLUMNS = st.sampled_from(["first", "last", "a", "y", "2", "x1", "all", ""])
FLAGS = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(["label", "ignore", "categorical", "text"], COLUMNS),
        "header": st.booleans(),
        "missing": st.just("drop"),
        "missing_numbers": st.just(True),
        "positive": st.sampled_from(["1", "yes", "p"]),
        "values": st.dictionaries(COLUMNS, st.sampled_from(["0..4", "u,v", "0,1"]), max_size=1),
    },
)


@st.composite
def damaged(draw, seeds):
    content = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 0, 1, 1, 2, 7, 50]))
        content = content[:start] + draw(st.sampled_from(PIECES)) + content[end:]
    return content


CONTENTS = (
    damaged(SEEDS) | st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join)
)


def is_read_or_refused(content, flags, like=None):
    try:
        data = hs.load(content, like=like, **flags)
    except hs.HypspaceError as error:
        assert str(error)
    else:
        assert repr(data) and to_csv(data)
        return data


@settings(max_examples=200)
@given(CONTENTS, st.just({}) | FLAGS)
def test_any_bytes_are_read_or_refused(content, flags):
    is_read_or_refused(content, flags)


@pytest.mark.slow
@settings(max_examples=3000)
@given(CONTENTS, st.just({}) | FLAGS, CONTENTS)
def test_any_bytes_are_read_or_refused_as_a_test_file_too(content, flags, further):
    if (data := is_read_or_refused(content, flags)) is not None:
        is_read_or_refused(content, {}, like=data)
        is_read_or_refused(further, {}, like=data)


@given(st.data())
def test_a_damaged_workbook_is_read_or_refused(data):
    content = bytearray(xlsx([["a", "y"], [1.5, "no"]]))
    content[data.draw(st.integers(4, 4000))] ^= 0xFF
    is_read_or_refused(bytes(content), {})


TOKENS = (
    "x1 x2 Sky Sunny = != ( ) { } , < > ? and or not xor -> if then else at least of in case "
    ': := ^ * / + - 0 2 1e999 " class'
)


@settings(max_examples=200)
@given(st.text(max_size=20) | st.lists(st.sampled_from(TOKENS.split()), max_size=8).map(" ".join))
def test_any_text_is_a_rule_or_refused(text):
    with suppress(hs.HypspaceError):
        assert hs.check(text, hs.truth_table(text))
    with suppress(hs.HypspaceError):
        assert hs.check(text, hs.load("xor")).to_dict()
