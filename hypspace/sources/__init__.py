"""Reading examples from files, data frames, formulas and puzzles."""

from hypspace.sources.formulas import truth_table
from hypspace.sources.loading import load, read_text
from hypspace.sources.writing import to_csv, write_csv

__all__ = ["load", "read_text", "to_csv", "truth_table", "write_csv"]
