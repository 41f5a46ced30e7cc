import pytest
from hypothesis import given

import hypspace as hs
from hypspace import strategies as hst
from hypspace.report import Columns, Line, Plot, Points, Region
from hypspace.report.blocks import walk
from tests.linear.plain import numeric


def plots(data, **options):
    blocks = walk(hs.separate(data, **options).blocks())
    return {block.name: block for block in blocks if isinstance(block, Plot | Columns)}


def layer(plot, kind, legend):
    return next(each for each in plot.layers if isinstance(each, kind) and each.legend.startswith(legend))


def test_the_diagonals_of_xor_meet_in_the_middle():
    assert layer(plots(hs.truth_table("a xor b"))["certificate"], Points, "the mean").at == [(0.5, 0.5)]


def test_the_plane_in_the_cube_runs_between_the_classes():
    corners = layer(plots(hs.truth_table("at least 2 of {a, b, c}"))["separator"], Region, "w·x").corners
    assert [sum(corner) for corner in corners] == [1.5] * 6
    sides = [sum((p - q) ** 2 for p, q in zip(corners[k - 1], corners[k], strict=True)) for k in range(6)]
    assert sides == [0.5] * 6


def test_xor_is_lifted_to_three_dimensions():
    found = plots(hs.truth_table("a xor b"), blow_up="products")
    assert list(found) == ["blow-up", "before", "after"]
    assert list(found["after"].axes) == ["a", "b", "z1 := a ∧ b"]


def test_a_line_is_bent_into_a_parabola():
    after = plots(numeric([-2, -1, 0, 1, 2], [0, 1, 1, 1, 0]), add="x^2")["after"]
    assert all(y == pytest.approx(x * x) for x, y in after.layers[0].through)
    assert {y for _, y in layer(after, Line, "w·x").through} == {2.5}


def test_the_margin_rings_its_support():
    plot = plots(hs.truth_table("a and b"), margin=True)["margin"]
    assert set(layer(plot, Points, "support").at) == {(0, 1), (1, 0), (1, 1)}
    assert {sum(end) for end in layer(plot, Line, "widest").through} == {1.5}


def test_four_columns_are_not_drawn():
    assert not plots(hs.truth_table("a and b and c and d"))


@given(hst.datasets(hst.domains(max_features=3)))
def test_every_point_has_a_coordinate_for_each_axis(data):
    for plot in plots(data, margin=True, smallest=False).values():
        for each in plot.layers:
            spots = (
                each.at
                if isinstance(each, Points)
                else getattr(each, "through", getattr(each, "corners", []))
            )
            assert all(len(spot) == len(plot.axes) for spot in spots)
