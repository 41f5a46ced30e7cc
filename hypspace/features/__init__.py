"""Feature makers: the modelling step that comes before any space is chosen."""

from hypspace.features.makers import Bins, Define, Merge, MostGain, OneHot, Rescale, TextFeatures
from hypspace.features.making import make_features, original, refit
