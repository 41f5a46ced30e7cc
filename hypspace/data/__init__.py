"""Features, the domain that they span, and labelled examples from it."""

from hypspace.data.dataset import Dataset, DatasetResult, Example, Reading, Target, require_dataset
from hypspace.data.domain import Codes, Count, Dependency, Domain, Instance, Power, power, require_domain
from hypspace.data.features import (
    MISSING,
    BooleanFeature,
    CategoricalFeature,
    Feature,
    NumericFeature,
    Value,
    parse_number,
)
