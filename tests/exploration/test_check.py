import math
from fractions import Fraction
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.exploration import describe
from hypspace.logic.evaluation import InstanceSets
from tests.logic.plain import column, domains_with_rules, holds


@pytest.mark.slow
@given(st.data())
def test_the_measures_follow_from_trying_each_row(drawing):
    domain, rule = drawing.draw(domains_with_rules())
    data = drawing.draw(hst.datasets(domain))
    pairs = [(holds(rule, dict(zip(domain.names, row.instance, strict=True))), row.positive) for row in data]
    tp, fp, fn, tn = map(pairs.count, [(True, True), (True, False), (False, True), (False, False)])
    result = hs.check(rule, data)
    assert result.to_dict()["confusion"] == {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    assert result.precision == (Fraction(tp, tp + fp) if tp + fp else None)
    assert result.foil_gain == pytest.approx(tp and tp * math.log2(tp * len(data) / (tp + fp) / (tp + fn)))
    assert ("Coverage" in str(result)) == bool(pairs)


def test_the_margin_of_a_given_separator(cli):
    facts = cli("check", "-f", "x1 and x2", "--rule", "x1 + x2 >= 1.5", "--margin", "--json").json
    assert float(facts["margin"]["value"]) == pytest.approx(0.5 / math.sqrt(2), abs=1e-3)
    # The radius squared is 3, and (w, θ) has the squared length 4.25 and the least score 0.5.
    assert facts["mistake_bound"] == "51"


@given(domains_with_rules())
def test_true_instances_are_counted_with_no_table(drawn):
    domain, rule = drawn
    sets = InstanceSets(domain, [rule])
    assert sets.count(sets.meaning(rule)) == sum(column(rule, domain))


def test_a_formula_lists_its_true_rows():
    result = hs.describe("a xor b")
    assert (result.true_count, result.true_rows) == (2, [2, 3]) and "Σm(1, 2)" in str(result)
    with patch.object(describe, "TRIED_INSTANCES", 0):
        assert hs.describe("a or b").to_dict()["true_count"] == "3"


@pytest.mark.slow
def test_a_falsifying_example_prints_as_python_that_runs():
    seen = []

    @given(data=hst.datasets(min_size=1), rule=hst.formulas())
    @settings(database=None, report_multiple_bugs=False)
    def fails(data, rule):
        seen.append({"data": data, "rule": rule})
        assert not data.domain.has_numbers

    with pytest.raises(AssertionError) as caught:
        fails()
    [shown] = [each for each in caught.value.__notes__ if "fails(" in each]
    names = {name: getattr(hs, name) for name in hs.__all__} | {"Fraction": Fraction, "fails": dict}
    assert eval(shown[shown.index("fails(") :], names) == seen[-1]
