"""The richer spaces, straight from their definitions.

Each function here maps every member, as the set of instances that it accepts, to its fewest tests.
"""

from functools import cache, reduce
from itertools import combinations, combinations_with_replacement, product
from operator import xor

from hypspace import NumericFeature


def _where(domain, place, values):
    return frozenset(instance for instance in domain.instances() if instance[place] in values)


def _tests(domain):
    return [
        _where(domain, place, [value]) for place, feature in enumerate(domain) for value in feature.values
    ]


def _subsets(items, most):
    return [subset for size in range(min(most, len(items)) + 1) for subset in combinations(items, size)]


def _cheapest(pairs):
    costs = {}
    for function, cost in pairs:
        costs[function] = min(cost, costs.get(function, cost))
    return costs


def _terms(domain, width):
    everything = frozenset(domain.instances())
    return _cheapest(
        (everything.intersection(*tests), len(tests)) for tests in _subsets(_tests(domain), width)
    )


def _closure(start, pieces, join):
    """Join pieces on until nothing is new or cheaper."""
    known = start
    while True:
        grown = [
            (join(piece, old), cost + more) for old, cost in known.items() for piece, more in pieces.items()
        ]
        known, before = _cheapest([*known.items(), *grown]), known
        if known == before:
            return known


def _constants(domain):
    return {frozenset(): 0, frozenset(domain.instances()): 0}


@cache
def term_dnf(domain, k):
    terms = _terms(domain, len(domain))
    chosen = _subsets(list(terms), k)
    return _cheapest((frozenset().union(*some), sum(map(terms.get, some))) for some in chosen)


@cache
def dnf(domain, k):
    return _closure(_constants(domain), _terms(domain, k), frozenset.union)


@cache
def cnf(domain, k):
    clauses = _cheapest((frozenset().union(*tests), len(tests)) for tests in _subsets(_tests(domain), k))
    return _closure(_constants(domain), clauses, frozenset.intersection)


@cache
def decision_lists(domain, k):
    steps = {(term, verdict): cost for term, cost in _terms(domain, k).items() for verdict in (True, False)}
    return _closure(
        _constants(domain), steps, lambda step, rest: rest | step[0] if step[1] else rest - step[0]
    )


@cache
def trees(domain, k):
    splits = []
    for place, feature in enumerate(domain):
        values = feature.values
        if isinstance(feature, NumericFeature):
            ways = [(values[:cut], values[cut:]) for cut in range(1, len(values))]
        else:
            ways = [[[value] for value in values]]
        splits += [[_where(domain, place, part) for part in way] for way in ways]

    @cache
    def on(region, depth):
        found = [(frozenset(), 0), (region, 0)]
        for split in splits if depth else ():
            for parts in product(*(on(region & branch, depth - 1).items() for branch in split)):
                found.append((frozenset().union(*dict(parts)), 1 + sum(cost for _, cost in parts)))
        return _cheapest(found)

    return on(frozenset(domain.instances()), k)


@cache
def parities(domain):
    tests = _tests(domain)
    return _cheapest(
        (reduce(xor, some, start), len(some))
        for some in _subsets(tests, len(tests))
        for start in _constants(domain)
    )


@cache
def monotone(domain):
    instances = list(domain.instances())
    above = {low: {high for high in instances if all(map(bool.__le__, low, high))} for low in instances}
    chosen = _subsets(instances, len(instances))
    return _cheapest((frozenset().union(*map(above.get, some)), sum(map(sum, some))) for some in chosen)


@cache
def boxes(domain):
    sides = []
    for feature in domain:
        values = feature.values
        if isinstance(feature, NumericFeature):
            ends = combinations_with_replacement(values, 2)
            sides.append([[value for value in values if low <= value <= high] for low, high in ends])
        else:
            sides.append([values, *([value] for value in values)])
    sizes = [len(feature.values) for feature in domain]
    found = [
        (frozenset(product(*box)), sum(map(int.__lt__, map(len, box), sizes))) for box in product(*sides)
    ]
    return _cheapest([(frozenset(), 0), *found])
