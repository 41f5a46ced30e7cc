"""Reading examples from files, data frames, formulas and puzzles."""
