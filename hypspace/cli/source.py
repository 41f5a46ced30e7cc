"""SOURCE and the reading flags, the same in every command."""

import re
from dataclasses import KW_ONLY, Field, dataclass, field, fields, make_dataclass
from typing import Annotated, Any

from typer import Argument

import hypspace as hs
from hypspace import sources
from hypspace.cli.running import Flag
from hypspace.errors import InputError
from hypspace.sources.options import Options, assignments


def _annotation(option: "Field[Any]") -> Any:
    declared, name = option.metadata, option.name
    names = f"--{name}/--no-{name}" if declared.get("has_opposite") else ""
    kind = declared["typed"] | None
    return Annotated[kind, Flag(declared["help"], declared.get("metavar"), names)]


# The annotation of each reading option's flag, by its name.
READING_FLAGS = {each.name: _annotation(each) for each in fields(Options) if "help" in each.metadata}
_ReadingFlags: Any = make_dataclass(
    "_ReadingFlags",
    [(name, annotation, field(default=None, kw_only=True)) for name, annotation in READING_FLAGS.items()],
    frozen=True,
)


@dataclass(frozen=True)
class Source(_ReadingFlags):
    """What to read, how to read it, and which features to make of it."""

    source: Annotated[
        str | None, Argument(metavar="SOURCE", help="A file, a puzzle's name, or - for standard input.")
    ] = None
    formula: Annotated[str | None, Flag("Use this formula's truth table.", "RULE", names="-f --formula")] = (
        None
    )
    features: Annotated[str | None, Flag("With no table: x1 to xN, or names with commas.", "N|NAMES")] = None
    _: KW_ONLY
    define: Annotated[
        list[str] | None, Flag("Add a feature: a rule, or a sum such as x^2.", "'NAME := RULE'")
    ] = None
    bins: Annotated[
        list[str] | None, Flag("Cut numbers into N ranges, or at cuts: 'Temp=70,80'.", "COL=N|CUTS")
    ] = None
    merge: Annotated[
        list[str] | None, Flag("Give some values one name: 'Outlook=Dry:Sunny,Overcast'.", "COL=NEW:OLD,…")
    ] = None
    one_hot: Annotated[list[str] | None, Flag("Make a Boolean feature of each value.", "COL|all")] = None
    rescale: Annotated[list[str] | None, Flag("Bring numbers to the range 0 to 1.", "COL|all")] = None
    most_gain: Annotated[int | None, Flag("Keep the K features of most gain.", "K")] = None

    def load(self, *, missing_numbers: bool = False) -> "hs.Dataset":
        """The examples. Only trees ask to keep rows with missing numbers."""
        if self.formula is not None:
            return hs.truth_table(self.formula, self.features, **self.options())
        if self.source is None:
            raise InputError("give a SOURCE: a file, a puzzle such as four-features, or -f FORMULA")
        data = hs.load(self.source, missing_numbers=missing_numbers, **self.options())
        return hs.make_features(data, *self._makers())

    def domain(self) -> "hs.Domain":
        """The features alone: of `--features`, of a formula (with no truth table), or of the examples."""
        if self.source is not None:
            return self.load(missing_numbers=True).domain
        if self.formula is None and self.features is None and not self.values:
            raise InputError(
                "give the features: --features N, --values x=1..8, a file, a puzzle's name, or -f FORMULA"
            )
        return sources.declared_domain(self.formula, self.features, Options.of(self.options()))

    def rule(self) -> "hs.Rule | None":
        """The formula given with `-f`, bound to `domain()`."""
        return None if self.formula is None else hs.parse_rule(self.formula, self.domain())

    def options(self) -> dict[str, Any]:
        """The keywords for `load`. Flags that do not go together are refused."""
        if self.source is None and self._makers():
            raise InputError(
                "flags that make features, such as --define, change a table; give a file or a puzzle's name"
            )
        if self.source is not None and self.formula is not None:
            raise InputError(f"both {self.source} and -f are given; keep one")
        if self.source is not None and self.features is not None:
            raise InputError(
                "a table has its own features; drop --features, and use --ignore to leave some out"
            )
        return {name: getattr(self, name) for name in READING_FLAGS}

    def _makers(self) -> list[Any]:
        """The feature makers, in the order of their flags above."""
        makers: list[Any] = [hs.Define(definition) for definition in self.define or ()]
        for column, bins in assignments("bins", self.bins or (), "Temp=3").items():
            counted = re.fullmatch(r"[0-9]{1,9}", bins)
            makers.append(hs.Bins(column, int(bins) if counted else bins.replace(",", " ").split()))
        makers += map(_merger, self.merge or ())
        for maker, columns in ((hs.OneHot, self.one_hot), (hs.Rescale, self.rescale)):
            if columns:
                makers.append(maker() if "all" in columns else maker(*columns))
        return makers if self.most_gain is None else [*makers, hs.MostGain(self.most_gain)]


def _merger(given: str) -> "hs.Merge":
    if not (parts := re.fullmatch(r"([^=]+)=([^:]+):(.+)", given)):
        raise InputError(
            f"--merge {given} needs an = and a colon; write it as --merge Outlook=Dry:Sunny,Overcast"
        )
    return hs.Merge(parts[1].strip(), {parts[2].strip(): [value.strip() for value in parts[3].split(",")]})
