"""A network with one hidden layer of threshold units, and an output unit over them, that fits a table."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from hypspace.data import BooleanFeature, Dataset, Domain, Target
from hypspace.data.dataset import example_table
from hypspace.limits import timed
from hypspace.linear.columns import free_names, written_out
from hypspace.linear.evidence import WIDE, Separator, find_evidence, narrow
from hypspace.linear.figures import of_hidden_units
from hypspace.linear.hidden_layer import fewest_hidden_units
from hypspace.logic import Definition, Threshold
from hypspace.report import Block, Edge, Graph, Heading, Inline, Node, Table, Text, Tone, and_more, facts_of
from hypspace.report.numbers import decimal, plural

if TYPE_CHECKING:
    import networkx

# Weights from the inputs up to which a network is drawn.
DRAWN_WEIGHTS = 60
# The work that goes into making the weights of all its units small.
NETWORK_WORK = 1_000_000


@dataclass(frozen=True, repr=False)
class Network:
    """Hidden `units` by name, and an output unit over their `values`. None has under `bound` hidden units.

    `hidden` holds the units' rules on the table's own features, with any new variables written out.
    """

    units: dict[str, Separator] = field(hash=False)
    hidden: tuple[Threshold, ...]
    output_unit: Separator
    values: Dataset
    bound: int

    @property
    def names(self) -> tuple[str, ...]:
        """What the output unit calls the hidden units."""
        return tuple(self.units)

    @property
    def output(self) -> Threshold:
        """The rule of the output unit."""
        return self.output_unit.rule

    @property
    def rule(self) -> Threshold:
        """The whole network as one rule on the table's own features."""
        return written_out(self.output, list(map(Definition, self.units, self.hidden)))

    @property
    def proven(self) -> bool:
        """Whether no network with fewer hidden units fits."""
        return self.bound == len(self.units)

    def to_networkx(self) -> "networkx.DiGraph":
        """The units as a graph. Nodes have a `label`, a `layer` and a `threshold`, and edges a `weight`."""
        import networkx

        graph = networkx.DiGraph()
        inputs = dict.fromkeys(name for unit in self.units.values() for name in unit.weights)
        output = next(name for n in count() if (name := "output" + "_" * n) not in inputs)
        graph.add_nodes_from((name, {"label": name, "layer": 0}) for name in inputs)
        for name, unit in (*self.units.items(), (output, self.output_unit)):
            label, layer = (self.values.target.name, 2) if name == output else (name, 1)
            graph.add_node(name, label=label, layer=layer, threshold=decimal(unit.threshold))
            graph.add_weighted_edges_from((each, name, w) for each, w in unit.weights.items() if w)
        return graph

    def facts(self) -> dict[str, Any]:
        """The network for programs."""
        return facts_of(self, "hidden", "names", "output", "rule", "proven", "bound")

    def __repr__(self) -> str:
        return f"<network with {plural(len(self.units), 'hidden unit')}: {self.rule}>"

    def blocks(self, data: Dataset, limit: int) -> Iterator[Block]:
        """The units, their values on each row, and the pictures."""
        size, output = len(self.units), self.output_unit
        yield Heading(f"A network with {plural(size, 'hidden unit')} fits")
        rules: list[list[Inline]] = [[name, unit.brief()] for name, unit in self.units.items()]
        yield Table(["unit", "is 1 when"], [*rules[:limit], ["output", output.brief()]])
        yield from and_more(size - limit, "hidden unit")
        if size < 2:
            yield Text("The examples are linearly separable, so they need no hidden layer at all.")
        elif self.proven:
            yield Text(f"Proven fewest: one hidden layer takes {size} units. Other networks may tie.")
        else:
            least = f"at least {self.bound} units"
            yield Text(f"Not proven fewest within the limits: one hidden layer takes {least}.")
        shown = self.values[:limit]
        columns = {name: list(map(str, shown.codes[:, n])) for n, name in enumerate(self.names[: 2 * WIDE])}
        columns["output's sum"] = list(map(decimal, output.scores(shown)))
        columns["output"] = [str(int(score >= output.threshold)) for score in output.scores(shown)]
        yield from example_table(narrow(data, ()), columns, limit)
        if sum(len(unit.rule.terms) for unit in self.units.values()) <= DRAWN_WEIGHTS:
            yield _picture(self)
        yield from of_hidden_units(self.units, data)


def fit_network(data: Dataset, variables: tuple[Definition, ...] = ()) -> Network:
    """A network with as few hidden units as can be found, for examples that do not contradict each other."""
    with timed("finding the hidden units", share=0.7):
        columns, bound = fewest_hidden_units(data)
    names = list(islice(free_names({*data.domain.names, data.target.name}, "h"), len(columns)))
    codes = np.array(columns, np.int32).reshape(len(columns), len(data)).T
    values = replace(data, domain=Domain(map(BooleanFeature, names)), codes=codes, unlabelled=())
    # Each table is separable, by the choice of the units.
    tables = [values, *(replace(data, target=Target(), labels=column.astype(np.int32)) for column in columns)]
    work = NETWORK_WORK // len(tables)
    output, *units = (cast(Separator, find_evidence(table, work=work)) for table in tables)
    hidden = tuple(written_out(unit.rule, variables) for unit in units)
    return Network(dict(zip(names, units, strict=True)), hidden, output, values, bound)


def _picture(network: Network) -> Graph:
    graph = network.to_networkx()
    unused = [name for name, layer in graph.nodes("layer") if not (layer or graph.degree(name))]
    graph.remove_nodes_from(unused)
    indices = {name: index for index, name in enumerate(graph)}
    nodes = [
        Node(n["label"], f"sum >= {n['threshold']}", Tone.POSITIVE) if n["layer"] else Node(n["label"])
        for n in graph.nodes.values()
    ]
    edges = [Edge(indices[a], indices[b], str(weight)) for a, b, weight in graph.edges(data="weight")]
    alt = f"A network with {plural(len(network.names), 'hidden unit')}. Each edge shows its weight."
    return Graph("network", alt, nodes, edges)
