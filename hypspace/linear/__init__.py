"""Linear separability with proofs, new variables that bring it about, and margins."""

from hypspace.linear.separability import separate
from hypspace.linear.threshold_functions import as_threshold
from hypspace.linear.verdict import Separation, separate_by_form
