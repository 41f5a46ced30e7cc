"""Limits of decision trees."""

# Nodes of one tree, empty branches included.
TREE_NODES = 500_000
# Values times classes in the counts at one node.
TALLY_CELLS = 20_000_000
# Digits in the weight of a row that is split by fractions. They can double at each level.
WEIGHT_DIGITS = 20_000
# Levels of a tree that is written as one nested rule, so that the rule parses back.
RULE_LEVELS = 70
# Levels shown of a tree that is too large to draw whole. One with few leaves may be twice as deep.
DRAWN_LEVELS = 12

# Branches times rows in the table that the search for a best tree works on.
SEARCH_CELLS = 50_000_000
# Numbers held at once while the last levels of that search are solved in closed form.
CLOSED_FORM_CELLS = 8_000_000
# Levels that the search descends, which keeps it inside Python's recursion limit.
SEARCH_LEVELS = 200
# Memory for the sets of rows that a search, or a count of tied trees, remembers.
REMEMBERED_BYTES = 1_000_000_000
