"""The contract of a hypothesis space, and its version spaces. The names here are those that spaces use."""

from hypspace.versions.closest import ClosestRule
from hypspace.versions.engines.base import Counted, Engine
from hypspace.versions.engines.listed import TruthTables, pack
from hypspace.versions.hypotheses import ClosedForm
from hypspace.versions.space import KSpace, Space, VersionSpace
