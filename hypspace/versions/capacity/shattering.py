"""Whether a space shatters some instances: gives them every labelling (Vapnik and Chervonenkis, 1971)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from hypspace.data import Dataset, Domain, Instance
from hypspace.logic.rules import Rule
from hypspace.versions.space import Space

Labels = tuple[bool, ...]


@dataclass(frozen=True, repr=False)
class Shattering:
    """True if the instances are shattered. If not, `missing` is the first labelling that no member gives."""

    space: Space
    domain: Domain
    instances: tuple[Instance, ...]
    missing: Labels | None

    @classmethod
    def of(cls, space: Space, domain: Domain, instances: Sequence[Instance]) -> "Shattering":
        """Try each labelling. This needs no list of the members."""
        absent = (labels for labels, data in _labelled(domain, instances) if not space.fit(data))
        return cls(space, domain, tuple(instances), next(absent, None))

    @property
    def reason(self) -> str:
        """The verdict as a sentence."""
        if self.missing is None:
            return f"{self.space.name} has a member for each of the {2 ** len(self.instances):,} labellings"
        said = {True: "accepts", False: "rejects"}
        groups: dict[bool, list[str]] = {label: [] for label in said if label in self.missing}
        for instance, label in zip(self.instances, self.missing, strict=True):
            groups[label].append(f"({self.domain.show(instance)})")
        demands = [f"{said[label]} {', '.join(shown)}" for label, shown in groups.items()]
        return f"no member of {self.space.name} {' and '.join(demands)}"

    def __bool__(self) -> bool:
        return self.missing is None

    def __repr__(self) -> str:
        return f"<{'shattered' if self else 'not shattered'}: {self.reason}>"


def labelling_rules(
    space: Space, domain: Domain, instances: Sequence[Instance]
) -> tuple[tuple[Labels, Rule], ...]:
    """A member for each labelling that some member gives."""
    witnesses = ((labels, space.fit(data).witness) for labels, data in _labelled(domain, instances))
    return tuple((labels, rule) for labels, rule in witnesses if rule is not None)


def _labelled(domain: Domain, instances: Sequence[Instance]) -> Iterator[tuple[Labels, Dataset]]:
    for labels in product((False, True), repeat=len(instances)):
        yield labels, Dataset.from_rows(domain, instances, labels)
