"""Explore hypothesis spaces exactly, with the reasons for every answer.

Names load on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "errors": ["HypspaceError", "InputError", "LimitError"],
    "limits": ["limited"],
    "report": ["Report"],
    "data": ["BooleanFeature", "CategoricalFeature", "Dataset", "Domain", "NumericFeature", "Target"],
    "logic.rules": ["Rule"],
    "logic.parsing": ["parse_rule"],
    "logic.sympy_bridge": ["from_sympy"],
    "logic.equivalence": ["equivalent"],
    "logic.checking": ["check"],
    "logic.minimal": ["minimal_cnf", "minimal_dnf"],
    "linear": ["as_threshold", "separate"],
    "trees": ["grow_tree", "tree_from_networkx"],
    "sources": ["load", "truth_table", "write_csv"],
    "versions": ["Space", "VersionSpace"],
    "spaces": ["space"],
    "spaces.measures": ["capacity", "shatters"],
    "learning.description": ["describe"],
    "learning.ladder": ["explore"],
    "learning.learners": ["learn"],
    "learning.comparing": ["compare"],
    "learning.curves": ["learning_curve"],
    "learning.selection": ["select"],
    "learning.overfitting": ["overfitting"],
    "learning.badges": ["badges"],
    "teaching": ["load_puzzle", "mark", "mark_class", "new_puzzle", "worksheets"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'hypspace' has no attribute {name!r}")
    return getattr(import_module(f"hypspace.{_HOME_OF[name]}"), name)
