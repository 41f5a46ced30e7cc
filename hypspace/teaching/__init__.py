"""Puzzles: their questions, marking, variants and worksheets."""
