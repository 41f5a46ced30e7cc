from hypothesis import given
from hypothesis import strategies as st

from hypspace import strategies as hst
from hypspace.sources import read_text
from hypspace.web.examples import after_click, after_step, examples_of, key_of
from hypspace.web.state import PANELS, State

NEXT = {frozenset(): {True}, frozenset({True}): {False}}


@given(hst.datasets(hst.domains(max_features=2)), st.data())
def test_clicks_cycle_labels_as_a_plain_dictionary_would(source, draw):
    state = State(step=draw.draw(st.none() | st.integers(0, 9)))
    labels = {instance: set() for instance in source.domain.instances()}
    for example in list(source)[: state.step]:
        labels[example.instance].add(example.positive)
    for instance in draw.draw(st.lists(st.sampled_from(list(labels)), max_size=8)):
        labels[instance] = NEXT.get(frozenset(labels[instance]), set())
        state = State.read(after_click(source, state, key_of(source.domain.encode([instance])[0])).query())
    data = examples_of(source, state)
    assert {(each.instance, each.positive) for each in data} == {(x, y) for x in labels for y in labels[x]}
    assert data.numbers.tolist() == sorted(set(data.numbers.tolist()))


def test_a_relabelled_row_keeps_its_number_and_a_new_one_comes_last():
    source = read_text("a,b,y\n0,0,0\n0,1,1\n1,0,1")
    data = examples_of(source, State(labels=("1.1-yes", "0.1-no", "0.0-open")))
    assert [(example.number, example.label) for example in data] == [(2, "0"), (3, "1"), (4, "1")]


def test_with_several_classes_a_click_means_one_against_the_rest():
    source = read_text("a,y\nu,red\nv,green\nw,blue", positive="red")
    assert [example.label for example in examples_of(source, State(labels=("0-no",)))] == [
        "not red",
        "green",
        "blue",
    ]


def test_steps_stop_at_both_ends():
    source, state, steps = read_text("a,y\n0,0\n1,1"), State(), []
    for move in ("next", "back", "back", "back", "next", "next", "first", "last"):
        state = after_step(source, state, move)
        steps.append(state.step)
    assert steps == [None, 1, 0, 0, 1, None, 0, None]


@given(st.text(), st.text(max_size=50), st.none() | st.integers(0, 99), st.sets(st.sampled_from(PANELS)))
def test_a_state_reads_back_from_its_address(table, rule, step, hide):
    state = State(table=table, rule=rule, step=step, hide=tuple(hide))
    assert State.read(state.query()) == state
