"""Feature makers: the modelling step that comes before any space is chosen."""

from hypspace.features.categorical import Merge, OneHot
from hypspace.features.defined import Define
from hypspace.features.making import make_features, original, refit
from hypspace.features.numeric import Bins, Rescale
from hypspace.features.selection import MostGain
from hypspace.features.text import TextFeatures

__all__ = [
    "Bins",
    "Define",
    "Merge",
    "MostGain",
    "OneHot",
    "Rescale",
    "TextFeatures",
    "make_features",
    "original",
    "refit",
]
