from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.errors import InputError
from hypspace.sources import read_text
from hypspace.web.board import Clicks, key_of
from hypspace.web.state import ANSWERS, State

NEXT = {frozenset(): {True}, frozenset({True}): {False}}
SMALL_TABLES = hst.datasets(hst.domains(max_features=2))


def examples_of(source, state):
    return Clicks(source, state).examples()


def clicked(source, state, *instances):
    for instance in instances:
        state = State.read(Clicks(source, state).flipping(key_of(instance, source.domain)).query())
    return state


@given(SMALL_TABLES, st.data())
def test_clicks_cycle_labels_as_a_plain_dictionary_would_and_rows_keep_their_numbers(source, draw):
    state = State(step=draw.draw(st.none() | st.integers(0, 9)))
    own = {instance: set() for instance in source.domain.instances()}
    for example in list(source)[: state.step]:
        own[example.instance].add(example.positive)
    labels, numbered = dict(own), {example.number: example.instance for example in source}
    for x in draw.draw(st.lists(st.sampled_from(list(labels)), max_size=8)):
        is_back = labels[x] == {False} and len(own[x]) == 2
        labels[x] = own[x] if is_back else NEXT.get(frozenset(labels[x]), set())
        before = {each.number: each.instance for each in examples_of(source, state) if each.instance != x}
        state = clicked(source, state, x)
        after = {each.number: each.instance for each in examples_of(source, state)}
        assert before.items() <= after.items()
        assert all(numbered.get(number, instance) == instance for number, instance in after.items())
    data = examples_of(source, state)
    assert {(each.instance, each.positive) for each in data} == {(x, y) for x in labels for y in labels[x]}
    assert data.numbers.tolist() == sorted(set(data.numbers.tolist()))


@given(SMALL_TABLES, st.data())
def test_clicking_all_the_way_round_leaves_no_trace(source, draw):
    start = State(step=draw.draw(st.none() | st.integers(0, 9)))
    instance = draw.draw(st.sampled_from(list(source.domain.instances())))
    labels = {each.positive for each in list(source)[: start.step] if each.instance == instance}
    assert clicked(source, start, *[instance] * (4 if len(labels) == 2 else 3)) == start


def test_a_row_that_was_clicked_round_comes_in_at_its_step():
    source = hs.load("enjoysport")
    state = clicked(source, State(step=1), *[source[1].instance] * 3).stepped("next", len(source))
    assert hs.space("conjunctions").fit(examples_of(source, state)).count == 32


def test_a_relabelled_row_keeps_its_number_and_its_duplicates_and_a_new_one_comes_last():
    source = read_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n0,1,1")
    data = examples_of(source, State(labels=("1.1-yes", "0.1-no", "0.0-open")))
    assert [(each.number, each.label) for each in data] == [(2, "0"), (3, "1"), (4, "0"), (5, "1")]


def test_with_several_classes_a_click_means_one_against_the_rest():
    source = read_text("a,y\nu,red\nv,green\nw,blue", positive="red")
    state = clicked(source, State(), ("u",), *[("v",)] * 3)
    assert [example.label for example in examples_of(source, state)] == ["not red", "green", "blue"]


def test_a_new_number_joins_its_feature_until_it_is_clicked_away():
    source = read_text("x,y\n1.5,no\n4,yes\n7,yes")
    state = State.read(Clicks(source, State()).adding("-2.5", False).query())
    data = examples_of(source, state)
    assert [(each.number, *each.instance, each.label) for each in data][2:] == [
        (3, 7, "yes"),
        (4, -2.5, "no"),
    ]
    state = clicked(source, state, (Fraction(-5, 2),))
    assert examples_of(source, state) == source
    assert Clicks(source, state).board(source).cells[-1].instance == (-2.5,)


@pytest.mark.parametrize(("typed", "row"), [("1.5", 1), ("7", 3), ("9", 4)])
def test_adding_never_relabels_a_row(typed, row):
    source = read_text("x,y\n1.5,no\n4,yes\n7,yes")
    with pytest.raises(InputError, match=f"row {row} is this instance already"):
        Clicks(source, Clicks(source, State(step=1)).adding("9", False)).adding(typed, True)


def test_steps_stop_at_both_ends():
    source, state, steps = read_text("a,y\n0,0\n1,1"), State(), []
    for move in ("next", "back", "back", "back", "next", "next", "first", "last"):
        state = state.stepped(move, len(source))
        steps.append(state.step)
    assert steps == [None, 1, 0, 0, 1, None, 0, None]


@pytest.mark.parametrize("name", ["xor", "parity", "four-features", "committee", "cards", "rectangles"])
def test_a_grid_has_each_instance_once_under_its_own_values(name):
    source = hs.load(name)
    board = Clicks(source, State()).board(source)
    names = [feature.name for axis in (board.down, board.across) for feature in axis.features]
    headed = [dict(zip(names, y + x, strict=True)) for y in board.down.values for x in board.across.values]
    assert [cell.instance for cell in board.cells] == list(map(source.domain.instance, headed))
    assert len({cell.key for cell in board.cells}) == source.domain.size


def test_every_row_of_a_long_table_is_on_one_page():
    source = read_text("x,y\n" + "\n".join(f"{n / 2},{n % 2}" for n in range(1100)))
    pages = [Clicks(source, State()).board(source, row).cells for row in (None, 501, 1100)]
    assert [number for cells in pages for cell in cells for number in cell.rows] == list(range(1, 1101))


@given(st.text(), st.text(max_size=50), st.none() | st.integers(0, 99), st.sets(st.sampled_from(ANSWERS)))
def test_a_state_reads_back_from_its_address(table, rule, number, hide):
    state = State(table=table, rule=rule, step=number, question=number, hide=tuple(hide))
    assert State.read(state.query()) == state
