# The command line reaches a few internal names through these packages, which then load on first use too.
from . import homework as homework
from . import teaching as teaching
from .data import BooleanFeature, CategoricalFeature, Dataset, Domain, NumericFeature, Target
from .errors import AmbiguousError, HypspaceError, InputError, LimitError
from .exploration.check import check
from .exploration.describe import describe
from .exploration.explore import explore
from .features import Bins, Define, Merge, MostGain, OneHot, Rescale, TextFeatures, make_features
from .homework import assign, load_assignment, mark_class
from .learning.evaluation.compare import badges, compare, learning_curve, select
from .learning.evaluation.overfitting import overfitting
from .learning.learners import learn
from .limits import limited
from .linear import as_threshold, separate
from .logic.comparing import equivalent, generality
from .logic.minimise.normal_forms import minimal_cnf, minimal_dnf
from .logic.parsing import parse_rule
from .logic.rules import Rule, literal
from .logic.sympy_bridge import from_sympy
from .report import Report
from .sources import load, truth_table, write_csv
from .spaces import space
from .spaces.measures import capacity, catalogue, inclusions, shatters, version_space
from .teaching import load_puzzle, mark, new_puzzle, worksheets
from .teaching.verify.api import verify
from .trees import grow_tree, tree_from_networkx
from .versions import Space, VersionSpace
from .web.site.publishing import publish

__version__: str
__all__ = [
    "AmbiguousError",
    "Bins",
    "BooleanFeature",
    "CategoricalFeature",
    "Dataset",
    "Define",
    "Domain",
    "HypspaceError",
    "InputError",
    "LimitError",
    "Merge",
    "MostGain",
    "NumericFeature",
    "OneHot",
    "Report",
    "Rescale",
    "Rule",
    "Space",
    "Target",
    "TextFeatures",
    "VersionSpace",
    "as_threshold",
    "assign",
    "badges",
    "capacity",
    "catalogue",
    "check",
    "compare",
    "describe",
    "equivalent",
    "explore",
    "from_sympy",
    "generality",
    "grow_tree",
    "inclusions",
    "learn",
    "learning_curve",
    "limited",
    "literal",
    "load",
    "load_assignment",
    "load_puzzle",
    "make_features",
    "mark",
    "mark_class",
    "minimal_cnf",
    "minimal_dnf",
    "new_puzzle",
    "overfitting",
    "parse_rule",
    "publish",
    "select",
    "separate",
    "shatters",
    "space",
    "tree_from_networkx",
    "truth_table",
    "verify",
    "version_space",
    "worksheets",
    "write_csv",
]
