"""Homework for a class: from the roster to the gradebook."""

from hypspace.homework.assigning import assign
from hypspace.homework.assignment import is_assignment, load_assignment
from hypspace.homework.gradebook import mark_class
from hypspace.teaching.grading import Marks

__all__ = ["Marks", "assign", "is_assignment", "load_assignment", "mark_class"]
