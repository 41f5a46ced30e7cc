"""Minimal DNFs beside sympy's SOPform."""

import random

import hypspace as hs
from tests.benchmarks.harness import Race, benchmark


def random_tables(variables, count):
    chance, domain = random.Random(0), hs.Domain.boolean(variables)
    labels = ([chance.random() < 0.5 for _ in range(domain.size)] for _ in range(count))
    return [hs.Dataset.from_rows(domain, domain.instances(), each) for each in labels]


@benchmark("formula: minimal DNFs of 5 random functions of 8 variables")
def eight_variables():
    import sympy

    tables = random_tables(8, 5)
    symbols = sympy.symbols(tables[0].domain.names)
    ours = []

    def minimise():
        ours[:] = map(hs.minimal_dnf, tables)

    def peer():
        for table, form in zip(tables, ours, strict=True):
            theirs = sympy.SOPform(symbols, table.codes[table.positive].tolist())
            assert form.proven and form.terms <= len(theirs.args)

    return Race(minimise, peer, goal=1 / 20, peer_name="SOPform", repeats=2)


@benchmark("formula: 5 random functions of 10 variables, proven")
def ten_variables():
    tables = random_tables(10, 5)

    def prove():
        assert all(hs.minimal_dnf(table).proven for table in tables)

    return Race(prove, None, goal=10)
