"""Reading examples from files, data frames, formulas and puzzles."""

from hypspace.sources.formulas import truth_table
from hypspace.sources.loading import load, read_text

__all__ = ["load", "read_text", "truth_table"]
