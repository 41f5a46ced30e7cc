"""Orders of generality and their Hasse diagrams: of the hypotheses that fit, and of whole spaces."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Domain, power
from hypspace.limits import Part, check_time
from hypspace.logic import Constant, Rule, accepts
from hypspace.report import Block, Edge, Graph, Heading, Inline, Node, Result, Table, Text, Tone, plural
from hypspace.report.result import Record, facts_of
from hypspace.versions.engines.base import collected
from hypspace.versions.engines.listed import row_keys
from hypspace.versions.hypotheses import HypothesisClass

# Most failures show among a space's first hypotheses, which takes no list of either space.
_FIRST_TRIED = 30


def hasse_edges(order: NDArray[np.bool_]) -> tuple[tuple[int, int], ...]:
    """The pairs of a partial order, lower first, without those that a longer path implies."""
    # Only whether a sum is zero matters, so floats are exact here, and much faster.
    below = (order & ~np.eye(len(order), dtype=bool)).astype(np.float32)
    return tuple((lower, upper) for lower, upper in np.argwhere((below > 0) & (below @ below == 0)).tolist())


@dataclass(frozen=True)
class Lattice:
    """Rules, and an edge from each to those just more general. S has no edge in, and G none out."""

    members: tuple[Rule, ...]
    edges: tuple[tuple[int, int], ...]

    def to_networkx(self) -> Any:
        """A `DiGraph` whose nodes are the rules, each with the truth values `specific` and `general`."""
        import networkx

        graph = networkx.DiGraph()
        for rule, (specific, general) in zip(self.members, self._ends(), strict=True):
            graph.add_node(rule, specific=specific, general=general)
        graph.add_edges_from((self.members[low], self.members[high]) for low, high in self.edges)
        return graph

    def figure(self, names: Mapping[Rule, str]) -> Graph:
        """S at the top and G at the bottom, as Mitchell draws them."""
        notes = {(True, True): "S and G", (True, False): "S", (False, True): "G", (False, False): ""}
        nodes = [
            Node(names.get(rule) or str(rule), notes[ends], Tone.STRONG if any(ends) else Tone.PLAIN)
            for rule, ends in zip(self.members, self._ends(), strict=True)
        ]
        alt = "The hypotheses that fit, from the most specific (S) at the top to the most general (G)."
        return Graph("lattice", alt, nodes, [Edge(*edge) for edge in self.edges])

    def _ends(self) -> list[tuple[bool, bool]]:
        lows, highs = {low for low, _ in self.edges}, {high for _, high in self.edges}
        return [(index not in highs, index not in lows) for index in range(len(self.members))]


@dataclass(frozen=True)
class Inclusion(Record):
    """Whether `space` lies `within` the `other`. If not, `witness` is a simplest hypothesis that shows it.

    Books differ on the constants. So if the witness is one, `besides_constants` is a simplest that is not.
    """

    space: str
    other: str
    within: bool | None
    witness: Rule | None = None
    besides_constants: Rule | None = None


@dataclass(frozen=True, repr=False)
class Inclusions(Result):
    """An `Inclusion` for each ordered pair of some spaces. One that hit a limit has None for `within`."""

    title = "Which space lies within which?"

    spaces: tuple[str, ...]
    domain: Domain
    inclusions: tuple[Inclusion, ...]
    parts: Mapping[str, Part[Any]] = field(compare=False)

    @classmethod
    def of(cls, spaces: Sequence[HypothesisClass], domain: Domain) -> "Inclusions":
        """Compare each space with each other one."""
        compared = [_Compared(space.on(domain), domain) for space in spaces]
        found, parts = [], {}
        for index, (one, other) in enumerate(permutations(compared, 2)):
            names = one.space.name, other.space.name
            failures = collected(f"comparing {' with '.join(names)}", partial(one.outside, other), share=0.5)
            if failures.known:
                witness, *later = failures.known
                besides = next((rule for rule in later if rule.features), None)
                found.append(Inclusion(*names, False, witness, besides))
            else:
                found.append(Inclusion(*names, None if failures.error else True))
            parts[f"inclusions[{index}].{'besides_constants' if failures.known else 'within'}"] = failures
        return cls(tuple(space.name for space in spaces), domain, tuple(found), parts)

    def to_networkx(self) -> Any:
        """The Hasse diagram as a `DiGraph` of names, with edges towards the larger space.

        Spaces with the same hypotheses are one node. It has the first name, and all of them under `spaces`.
        """
        import networkx

        groups, edges = self._diagram()
        graph = networkx.DiGraph()
        graph.add_nodes_from((group[0], {"spaces": group}) for group in groups)
        graph.add_edges_from((groups[low][0], groups[high][0]) for low, high in edges)
        return graph

    def _diagram(self) -> tuple[list[tuple[str, ...]], tuple[tuple[int, int], ...]]:
        """The groups of spaces that are the same, and the edges between those."""
        within = {(each.space, each.other) for each in self.inclusions if each.within}
        within |= {(name, name) for name in self.spaces}
        same = (tuple(b for b in self.spaces if {(a, b), (b, a)} <= within) for a in self.spaces)
        groups = list(dict.fromkeys(same))
        return groups, hasse_edges(np.array([[(a[0], b[0]) in within for b in groups] for a in groups]))

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"Which space lies within which, on {plural(len(self.domain), 'feature')}")
        rows: list[list[Inline]] = []
        for each in self.inclusions:
            shown: Inline = each.witness.formula() if each.witness else ""
            if each.besides_constants:
                shown = Text(shown, "; besides the constants, ", each.besides_constants.formula())
            rows.append([each.space, _VERDICTS[each.within], each.other, shown])
        yield Table(["space", "", "other", "a simplest hypothesis that the other lacks"], rows)
        groups, edges = self._diagram()
        nodes = [Node(" = ".join(group)) for group in groups]
        alt = "The spaces, each above the largest ones that lie within it."
        yield Graph("inclusions", alt, nodes, [Edge(high, low) for low, high in edges])

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "inclusions")


_VERDICTS = {
    True: Text("is within", tone=Tone.POSITIVE),
    False: Text("is not within", tone=Tone.NEGATIVE),
    None: Text("may be within", tone=Tone.QUIET),
}


class _Compared:
    """A space, with what is worked out once for all its pairs."""

    def __init__(self, space: HypothesisClass, domain: Domain) -> None:
        self.space, self.domain = space, domain
        self.listing = Part(f"listing {space.name}", partial(space.listing, domain), share=0.5)
        self.is_everything = Part("counting", lambda: space.size(domain) == power(domain.size), share=0.3)

    def outside(self, other: "_Compared") -> Iterator[Rule]:
        """The simplest hypotheses that another space lacks, up to the first that is no constant."""
        first_few = islice(self.space.by_simplicity(self.domain), _FIRST_TRIED)
        for rule in chain(filter(other.lacks, first_few), self._all_outside(other)):
            if rule.features:
                yield rule
                return
            yield Constant(accepts(rule, Domain([]), ()))

    def _all_outside(self, other: "_Compared") -> Iterator[Rule]:
        if other.is_everything.value:
            return
        # The tables of all functions are not in the order of simplicity.
        if self.is_everything.value or self.listing.value is None or other.listing.value is None:
            yield from filter(other.lacks, self.space.by_simplicity(self.domain))
        else:
            outside = ~np.isin(row_keys(self.listing.value.tables), row_keys(other.listing.value.tables))
            yield from map(self.listing.value.rule, map(int, np.flatnonzero(outside)))

    def lacks(self, rule: Rule) -> bool:
        check_time()
        return not self.space.holds(rule, self.domain)
