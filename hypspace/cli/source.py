"""SOURCE and the reading flags, the same in every command."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Argument

if TYPE_CHECKING:
    from hypspace.data import Dataset, Domain
    from hypspace.logic.rules import Rule


@dataclass(frozen=True)
class Source:
    """What to read, and how."""

    source: Annotated[str | None, Argument(metavar="SOURCE", help="A file, a puzzle's name, or -.")] = None

    def load(self, *, missing_numbers: bool = False) -> "Dataset":
        """The examples. Only trees ask to keep rows with missing numbers."""
        raise NotImplementedError

    def domain(self) -> "Domain":
        """The features alone: of `--features`, of a formula (with no truth table), or of the examples."""
        raise NotImplementedError

    def rule(self) -> "Rule | None":
        """The formula given with `-f`, bound to `domain()`."""
        raise NotImplementedError
