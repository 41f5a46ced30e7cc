"""Limits on the tables that are read, and on the features that are made from them."""

# The size of a file, or of a workbook once it is unpacked.
FILE_BYTES = 300_000_000
# The size of a table: 100,000 rows by 100 columns are well inside.
TABLE_ROWS = 2_000_000
TABLE_COLUMNS = 50_000
TABLE_CELLS = 30_000_000
# The values in a declared range, such as 0..10.
RANGE_VALUES = 100_000
# Rows times features, once a feature maker has run.
MADE_CELLS = 100_000_000
# The inputs of a .pla file, which is read as its whole truth table.
PLA_INPUTS = 20
