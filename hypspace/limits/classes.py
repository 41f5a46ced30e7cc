"""Limits of the spaces that are built up from smaller members, and of `capacity`."""

# Candidate truth tables that one round of building a space may hold, in 64-bit words.
BUILT_WORDS = 12_000_000
# Terms or clauses times examples, when a k-DNF, k-CNF or decision list is fitted without listing.
TERM_CELLS = 2_000_000_000
# Features of `monotone` whose functions are listed: the seventh Dedekind number has 13 digits.
MONOTONE_FEATURES = 6

# Members times instances in the table that `capacity` searches.
CAPACITY_CELLS = 100_000_000
# Renamings of instances kept to shorten a search. Any part of them is sound.
RENAMINGS = 4_000
# Sets of instances times members, for one value of the growth function.
GROWTH_WORK = 300_000_000
# The most instances in a shattered set whose labellings are each shown with a rule.
LABELLED_INSTANCES = 4

# Rows of a truth table that Hypothesis draws label by label.
DRAWN_TABLE_ROWS = 1_024
