import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings

import hypspace as hs
from hypspace import (
    Dataset,
    Domain,
    InputError,
    NumericFeature,
    equivalent,
    limited,
    minimal_cnf,
    minimal_dnf,
)
from hypspace import strategies as hst
from hypspace.limits import showing_progress
from hypspace.logic.minimise import primes as limits
from hypspace.logic.minimise.normal_forms import prime_implicants
from hypspace.logic.rules import Mention
from tests.logic.plain import column, domains_with_rules, holds

SMALL = hst.domains(max_features=3)
# With no room to judge every term, tables are covered point by point and rules become diagrams.
ENGINES = pytest.mark.parametrize("enumerated", [10**6, 0], ids=["all-terms", "point-by-point"])


def all_terms(domain):
    """Every term, as its instances and its number of literals."""

    def choices(feature):
        values = feature.values
        if not isinstance(feature, NumericFeature):
            return [(values, 0), *(([value], 1) for value in values)]
        ends = [(low, high) for high in range(1, len(values) + 1) for low in range(high)]
        return [(values[low:high], (low > 0) + (high < len(values))) for low, high in ends]

    for picks in product(*map(choices, domain)):
        yield frozenset(product(*(values for values, _ in picks))), sum(cost for _, cost in picks)


def least_size(domain, positives, negatives):
    clean = [(held, cost) for held, cost in all_terms(domain) if not held & negatives]
    terms = [
        (held, cost) for held, cost in clean if not any(held < more and less <= cost for more, less in clean)
    ]

    @cache
    def least(left):
        sizes = [(least(left - held), cost) for held, cost in terms if left and min(left) in held]
        return min(((count + 1, literals + cost) for (count, literals), cost in sizes), default=(0, 0))

    return least(frozenset(positives))


def assert_minimal(forms, domain, labelled):
    sides = [{instance for instance, label in labelled if label == side} for side in (True, False)]
    for form, (covered, avoided) in zip(forms, (sides, sides[::-1]), strict=True):
        assert all(
            holds(form.rule, dict(zip(domain.names, at, strict=True))) == label for at, label in labelled
        )
        assert form.proven
        assert (form.terms, form.literals) == least_size(domain, covered, avoided)
        assert form.literals == sum(isinstance(part, Mention) for part in form.rule.walk())


@ENGINES
@given(hst.datasets(SMALL, max_size=14, allow_contradictions=False) | hst.truth_tables(Domain.boolean(4)))
@settings(max_examples=80)
def test_forms_of_examples_have_the_fewest_terms_and_then_literals(enumerated, data):
    with patch.object(limits, "ENUMERATED_TERMS", enumerated):
        forms = minimal_dnf(data), minimal_cnf(data)
    assert_minimal(forms, data.domain, [(example.instance, example.positive) for example in data])


@pytest.mark.slow
@ENGINES
@given(domains_with_rules(domains=SMALL))
@settings(max_examples=80)
def test_forms_of_rules_have_the_fewest_terms_and_then_literals(enumerated, drawn):
    domain, rule = drawn
    with patch.object(limits, "ENUMERATED_TERMS", enumerated):
        forms = minimal_dnf(rule, domain), minimal_cnf(rule, domain)
    assert_minimal(forms, domain, list(zip(domain.instances(), column(rule, domain), strict=True)))


@ENGINES
@given(hst.datasets(SMALL, max_size=10, allow_contradictions=False))
def test_the_prime_implicants_are_the_widest_terms_that_hold_only_positives(enumerated, data):
    positives, negatives = ({row.instance for row in data if row.positive == side} for side in (True, False))
    clean = {held for held, _ in all_terms(data.domain) if held & positives and not held & negatives}
    with patch.object(limits, "ENUMERATED_TERMS", enumerated):
        primes = prime_implicants(data)
    instances = list(data.domain.instances())
    found = [
        {at for at, yes in zip(instances, column(term, data.domain), strict=True) if yes} for term in primes
    ]
    assert Counter(map(frozenset, found)) == Counter(
        held for held in clean if not any(held < other for other in clean)
    )


@given(domains_with_rules())
def test_a_diagram_gives_the_same_prime_implicants_as_trying_every_term(drawn):
    domain, rule = drawn
    with patch.object(limits, "ENUMERATED_TERMS", 0):
        on_diagram = prime_implicants(rule, domain)
    assert on_diagram == prime_implicants(rule, domain)


def random_table(variables, seed):
    chance, domain = random.Random(seed), Domain.boolean(variables)
    return Dataset.from_rows(domain, domain.instances(), [chance.random() < 0.5 for _ in range(domain.size)])


@pytest.mark.parametrize("seed", range(3))
def test_both_searches_find_the_same_size_on_seven_variables(seed):
    data = random_table(7, seed)
    with patch.object(limits, "ENUMERATED_TERMS", 0):
        slow = minimal_dnf(data)
    quick = minimal_dnf(data)
    assert (slow.terms, slow.literals, slow.proven) == (quick.terms, quick.literals, True)


def test_a_random_function_of_ten_variables_is_proven():
    with limited(time_limit=120):
        assert minimal_dnf(random_table(10, 0)).proven


def test_forty_variables_need_no_truth_table():
    dnf = " or ".join(f"x{number} and y{number}" for number in range(20))
    form = minimal_dnf(f"{dnf} or x0 and y0 and x5")
    assert (form.terms, form.literals, form.proven) == (20, 40, True)
    assert equivalent(form.rule, dnf)


def test_the_cnf_of_a_multiplexer_has_a_clause_for_each_input():
    selectors = product(*([f"not s{bit}", f"s{bit}"] for bit in range(4)))
    form = minimal_cnf(" or ".join(f"{' and '.join(each)} and d{n}" for n, each in enumerate(selectors)))
    assert (form.terms, form.literals, form.proven) == (16, 80, True)


def test_the_clock_is_read_while_prime_implicants_are_written_out():
    reads = []
    writing = patch.object(limits.OnOffSets, "as_rule", side_effect=lambda _: reads.append("rule"))
    with writing, showing_progress(reads.append):
        prime_implicants("a xor b xor c")
    assert reads.count("rule") == 4 and ("rule", "rule") not in pairwise(reads)


def test_a_search_that_gives_up_is_still_right_and_says_so():
    data = random_table(6, 0)
    with patch.object(limits, "ENUMERATED_TERMS", 0), patch.object(limits, "PRIMES", 3):
        form = minimal_dnf(data)
    assert column(form.rule, data.domain) == data.positive.tolist()
    assert not form.proven
    assert form.bound <= minimal_dnf(data).terms <= form.terms
    assert "not proven minimal" in str(form.size_note())


def test_a_rule_keeps_its_own_cuts_on_a_number():
    domain = Domain([NumericFeature("x", range(11))])
    assert str(minimal_dnf("x < 2.5 or x < 4.5 or x > 7.5", domain)) == "x < 4.5 ∨ x > 7.5"


def test_contradictory_rows_are_named():
    with pytest.raises(InputError, match="rows 1 and 2"):
        minimal_dnf(Dataset.from_rows(Domain.boolean(1), ["0", "0"], [True, False]))


@pytest.mark.slow
def test_the_functions_of_four_variables_need_the_published_numbers_of_terms():
    domain = Domain.boolean(4)
    empty = Dataset.from_rows(domain, domain.instances(), [False] * 16)
    tables = (
        Dataset(domain, empty.target, empty.codes, labels, empty.numbers)
        for labels in product((0, 1), repeat=16)
    )
    needed = Counter(minimal_dnf(table).terms for table in tables)
    assert [needed[terms] for terms in range(9)] == [1, 81, 1804, 13472, 28904, 17032, 3704, 512, 26]


def test_many_decimal_values_are_refused_before_memory_grows_as_the_rows_squared():
    rows = 6_000
    values = list(map(Fraction, range(rows)))
    domain = hs.Domain(hs.NumericFeature.from_sorted(f"c{n}", values) for n in range(30))
    codes = np.tile(np.arange(rows)[:, None], 30)
    data = hs.Dataset(domain, hs.Target(), codes, np.arange(rows) % 2, np.arange(1, rows + 1))
    for name in ("parities", "1-dnf"):
        with pytest.raises(hs.LimitError, match=r"hs\.Bins"):
            hs.space(name).witness(data)
    with pytest.raises(hs.LimitError, match="cut it into bins"):
        hs.minimal_dnf(data)
