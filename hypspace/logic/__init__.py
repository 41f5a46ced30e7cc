"""The rule language: its nodes, and how they are parsed, printed, evaluated, compared and minimised."""

from hypspace.logic.arithmetic import Column, Definition, Indicator, Number, Raised, Sum, compare
from hypspace.logic.comparing import accepted_instance, equivalent, generality
from hypspace.logic.evaluation import InstanceSets, Truths, accepts, evaluate, measure, scaled_scores
from hypspace.logic.parsing import RuleLike, as_rule, parse_definition, read_rule, with_domain
from hypspace.logic.rules import FALSE, TRUE, And, Constant, If, Rule, Threshold, Var, all_of, any_of, literal
from hypspace.logic.spellings import plain_text, quoted, with_decimal_points, with_plain_signs
