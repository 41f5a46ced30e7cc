"""Evidence checked from the definitions, in fractions. Nothing here comes from the solver."""

import itertools
from fractions import Fraction

from hypspace import CategoricalFeature, Dataset, Domain, NumericFeature, parse_rule
from hypspace.logic.parsing import parse_definition
from hypspace.logic.rules import Rule
from tests.logic.plain import amount, holds


def numeric(points, labels):
    """Examples from numbers or tuples of numbers."""
    points = [point if isinstance(point, tuple | list) else (point,) for point in points]
    columns = zip("xyzuvw", zip(*points, strict=True), strict=False)
    return Dataset.from_rows(Domain(NumericFeature(*column) for column in columns), points, map(bool, labels))


def comparison(bits):
    """Is x > y, for two numbers of some bits? The points on either side of the boundary."""
    rows, labels = [[0] * 2 * bits], [False]
    for top in range(bits):
        power, below = [int(bit == top) for bit in range(bits)], [int(bit < top) for bit in range(bits)]
        rows += [power + below, below + power, power + power]
        labels += [True, False, False]
    return Dataset.from_rows(Domain.boolean(2 * bits), rows, labels)


def points(data, variables=()):
    """For each row's number, its columns by name and whether it is positive."""
    bodies = [parse_definition(text, data.domain) for text in variables]
    rows = {}
    for example in data:
        at, columns = dict(zip(data.domain.names, example.instance, strict=True)), {}
        for feature in data.domain:
            if isinstance(feature, CategoricalFeature):
                columns |= {f"{feature.name}={value}": at[feature.name] == value for value in feature.values}
            else:
                columns[feature.name] = at[feature.name]
        for each in bodies:
            columns[each.name] = (holds if isinstance(each.body, Rule) else amount)(each.body, at)
        rows[example.number] = columns, example.positive
    return rows


def assert_evidence(facts, data):
    """The JSON of a verdict holds weights that fit, or a certificate that adds up."""
    rows = points(data, facts["new_variables"])
    if facts["separable"]:
        assert facts["certificate"] is None
        assert_separates(facts, rows)
        rule = parse_rule(facts["rule"], data.domain)
        for example in itertools.islice(data, 200):
            assert (
                holds(rule, dict(zip(data.domain.names, example.instance, strict=True))) == example.positive
            )
    else:
        assert facts["weights"] is None
        assert_balances(facts["certificate"], rows)
    given = len(facts["new_variables"]) - len(facts["steps"])
    for place, step in enumerate(facts["steps"], given):
        assert_balances(step["certificate"], points(data, facts["new_variables"][:place]))
        first, second = sums(step["certificate"], points(data, [step["variable"]]))
        assert first != second


def assert_separates(facts, rows):
    weights = {name: int(weight) for name, weight in facts["weights"].items() if weight != "0"}
    threshold = Fraction(facts["threshold"])
    for columns, positive in rows.values():
        assert (sum(weight * columns[name] for name, weight in weights.items()) >= threshold) == positive


def assert_balances(certificate, rows):
    first, second = sums(certificate, rows)
    assert first == second


def sums(certificate, rows):
    """For each side, the number of its rows and its column sums."""
    totals = []
    for side in ("positive", "negative"):
        taken = [(int(times), *rows[int(row)]) for row, times in certificate[side].items()]
        assert taken
        assert all(times > 0 and positive == (side == "positive") for times, _, positive in taken)
        lines = [[times, *(times * value for value in columns.values())] for times, columns, _ in taken]
        totals.append([sum(column) for column in zip(*lines, strict=True)])
    return totals


def vectors(length, total):
    """Every integer vector with some total absolute value."""
    if not length:
        yield from [()] * (total == 0)
        return
    for first in range(-total, total + 1):
        yield from ((first, *rest) for rest in vectors(length - 1, total - abs(first)))


def least_total(data, most):
    """The least total absolute weight that separates, if it is at most `most`."""
    rows = [(list(columns.values()), positive) for columns, positive in points(data).values()]
    for total in range(most + 1):
        for vector in vectors(len(rows[0][0]), total):
            scores = [
                (sum(w * x for w, x in zip(vector, row, strict=True)), positive) for row, positive in rows
            ]
            if all(high > low for high, up in scores if up for low, down in scores if not down):
                return total
    return None
