"""Puzzles: their questions, marking, variants and worksheets."""

from hypspace.teaching.grading import mark
from hypspace.teaching.linting import lint
from hypspace.teaching.making import course, different_variants, new_puzzle
from hypspace.teaching.playing import Game
from hypspace.teaching.puzzle import Puzzle, load_puzzle
from hypspace.teaching.sheets import Sheet, worksheets
