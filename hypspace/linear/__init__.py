"""Linear separability with proofs, new variables that bring it about, and margins."""

from hypspace.linear.counting_rules import as_threshold
from hypspace.linear.separability import Separation, separate

__all__ = ["Separation", "as_threshold", "separate"]
