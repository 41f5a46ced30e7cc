"""Variants for a class."""

import hypspace as hs
from hypspace.teaching.making import different_variants
from tests.benchmarks.harness import Race, benchmark


@benchmark("puzzles: 100 variants with exactly one m-of-n rule")
def variants():
    return Race(lambda: different_variants(hs.new_puzzle(space="m-of-n", fit=1, rows=7), 100), None, 5)
