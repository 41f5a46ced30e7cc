"""A decision tree on a table, whoever made it: its predictions, and its picture beside its DNF."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from hypspace.data import Dataset, DatasetResult, Domain, Target, require_dataset
from hypspace.data.features import BooleanFeature, CategoricalFeature, Feature, NumericFeature
from hypspace.errors import Advice, InputError, LimitError, listing
from hypspace.limits import SHOWN, Part, check_time, timed
from hypspace.logic import FALSE, Rule, all_of, any_of
from hypspace.logic.minimise.normal_forms import NormalForm
from hypspace.report import Block, Columns, Edge, Formula, Graph, Heading, Node, Text, Tone, facts_of, plural
from hypspace.report.text import and_more
from hypspace.trees.predict import Prediction, Router, is_table, rows_to_predict
from hypspace.trees.rows import Decision, Split, amount, training_for
from hypspace.trees.tree import Tree, build, leaves_phrase

if TYPE_CHECKING:
    import networkx

# Levels shown of a tree that is too large to draw whole. One with few leaves may be twice as deep.
DRAWN_LEVELS = 12
# The work that a report gives to its minimal DNFs, and what each literal takes before the search starts.
MINIMISING_WORK, _LITERAL_WORK = 500_000, 100
_SEARCH_LONGER = Advice("That was a brief search. It grows with {}.", time_limit=...)


def _drawn(tree: Tree, tips: int) -> set[int]:
    """All nodes if there is room. Otherwise the top of the tree, and then its smallest subtrees in full."""
    if tree.leaves <= tips and tree.depth <= 2 * DRAWN_LEVELS:
        return set(range(len(tree.nodes)))
    drawn, closed, room = {0}, [0], tips - 1
    while closed and room:
        number = (max if room > tips // 2 else min)(closed, key=tree.leaves_under)
        closed.remove(number)
        children = tree.children[number]
        if tree.nodes[number].depth >= DRAWN_LEVELS or room < len(children) - 1 < tips:
            continue
        if len(children) > tips:
            # The branches with the most rows, and one line for all the others.
            children = sorted(children, key=lambda child: -tree.nodes[child].rows)[: max(room // 2, 1)]
            room -= 1
        room -= len(children) - 1
        drawn.update(children)
        closed += [child for child in children if tree.children[child]]
    return drawn


def outline(tree: Tree, boxes: Mapping[int, Node], name: str, alt: str) -> Graph:
    """The nodes that have a box, by their numbers. Where only some branches do, one line sums up the rest."""
    indices = {number: index for index, number in enumerate(sorted(boxes))}
    nodes, edges = [boxes[number] for number in indices], []
    for number, index in indices.items():
        split, children = tree.nodes[number].split, tree.children[number]
        hidden = [tree.leaves_under(child) for child in children if child not in boxes]
        if split and len(hidden) < len(children):
            shown = [(branch, child) for branch, child in enumerate(children) if child in boxes]
            edges += [Edge(index, indices[child], split.outcome(branch)) for branch, child in shown]
            if hidden:
                edges.append(Edge(index, len(nodes), plural(len(hidden), "more value")))
                nodes.append(Node(f"… {leaves_phrase(sum(hidden))}", tone=Tone.QUIET))
    return Graph(name, alt, nodes, edges, outline=True)


def _box(tree: Tree, number: int, drawn: set[int]) -> Node:
    node = tree.nodes[number]
    if not node.split:
        tone = Tone.of(tree.says(number) in tree.described)
        note = f"{node.rows_phrase()}, {amount(node.errors)} wrong" if node.errors else node.rows_phrase()
        return Node(tree.says(number), note if tree.nodes[0].rows else "", tone, tree.marks.get(number))
    if drawn.intersection(tree.children[number]):
        return Node(node.split.feature.name)
    return Node(f"… {leaves_phrase(tree.leaves_under(number))}", node.rows_phrase(), Tone.QUIET)


def _terms(tree: Tree, label: str, drawn: set[int]) -> Iterator[Block]:
    terms = tree.terms[label]
    shown = [leaf for leaf in terms if leaf in drawn]
    when = "when any of these holds" if len(terms) > 1 else "when"
    yield Text(f"{tree.target.name} is {label} {when}:", tone=Tone.STRONG)
    yield from (all_of(terms[leaf]).formula(tree.marks[leaf]) for leaf in shown)
    if not terms:
        yield FALSE.formula()
    if rest := len(terms) - len(shown):
        yield Text(f"… {plural(rest, 'term')} for leaves that are not drawn", tone=Tone.QUIET)


@dataclass(frozen=True, repr=False, eq=False)
class DecisionTree(Tree, DatasetResult):
    """A tree as a result, with the examples as the user gave them. Equality goes by nodes and examples."""

    title = "Decision tree"

    data: Dataset
    limit: int = field(default=SHOWN, kw_only=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DecisionTree) and (self.data, self.nodes) == (other.data, other.nodes)

    def __hash__(self) -> int:
        return hash((self.data, self.nodes))

    def __repr__(self) -> str:
        return f"<decision tree: {self.size_phrase()}>"

    @cached_property
    def errors(self) -> int:
        """The number of training rows that the tree gets wrong."""
        # A row with a missing value is not predicted as it was counted.
        if self.training.fill and (self.training.data.codes < 0).any():
            return self.errors_on(self.data)
        return int(sum(self.nodes[leaf].errors for leaf in self.leaf_numbers))

    @property
    def rule(self) -> Rule | None:
        """The tree as one nested rule, unless it is too deep for that."""
        return self._rule.value

    @property
    def dnf(self) -> dict[str, Rule]:
        """The DNF of the positive class, or of each class."""
        return {label: self.to_dnf(label) for label in self.described}

    @cached_property
    def router(self) -> Router:
        """What sends instances down the tree."""
        return Router(self)

    def errors_on(self, data: Dataset) -> int:
        """The number of examples that the tree gets wrong, or has no branch for."""
        return int(self.router.ends(require_dataset(data).domain, data.codes).wrong(data).sum())

    def predict(self, data: Any, *, unlabelled: bool = False) -> Any:
        """The class of one instance, or a list of them for a `Dataset`.

        That list follows the examples; with `unlabelled`, or if no row has a label, the rows without one.
        """
        if not is_table(data):
            return self.path(data).prediction
        rows = rows_to_predict(data, unlabelled)
        return self.router.ends(rows.domain, rows.codes).classes().tolist()

    def path(self, instance: Any) -> Prediction:
        """The tests that an instance passes, and the class that it gets. `?` stands for a missing value."""
        domain = self.data.domain
        return self.router.predictions(domain, [domain.instance(instance, missing=True)])[0]

    def beside_dnf(self, *, leaves: int = 16, name: str = "tree") -> Columns:
        """The figure of the tree beside its DNF, cut to about so many leaves."""
        drawn = _drawn(self, max(leaves, 2))
        root = f", whose root tests {self.splits[0]}" if self.depth else ""
        alt = f"A decision tree with {leaves_phrase(self.leaves)}{root}."
        graph = outline(self, {number: _box(self, number, drawn) for number in drawn}, f"{name}-alone", alt)
        formulas = [block for label in self.described for block in _terms(self, label, drawn)]
        if len(self.described) > leaves:
            formulas = [block for block in formulas if isinstance(block, Formula)]
        alt += " Beside it stands its DNF, each term numbered like its leaf."
        return Columns([[graph], formulas], name, alt)

    def size_phrase(self) -> str:
        """The tree's leaves, depth and errors in words."""
        size = f"{leaves_phrase(self.leaves)}, depth {self.depth:,}"
        errors = f"{plural(self.errors, 'error')} on {plural(len(self.data), 'example')}"
        return f"{size}, {errors}" if len(self.data) else size

    def one_line(self) -> Text:
        """The nested rule, if it is short enough to read."""
        if self.leaves > 2 * SHOWN:
            return Text(f"depth {self.depth:,}, with {self.root} at the root", tone=Tone.QUIET)
        return Text(self.to_rule().formula())

    def summary_facts(self) -> dict[str, Any]:
        """The tree's rule and sizes, for JSON."""
        return facts_of(self, "root", "leaves", "depth", "errors", "rule")

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"Decision tree: {self.size_phrase()}")
        yield from self._figure_and_formulas()

    def _figure_and_formulas(self) -> Iterator[Block]:
        yield self.beside_dnf(leaves=2 * self.limit)
        yield Heading("Minimal DNF of the tree")
        for label, form in list(self._minimal.items())[: self.limit]:
            # Long terms are fewer to a page.
            shown = form.parts[: max(1, min(self.limit, 5 * self.limit * form.terms // (form.literals or 1)))]
            rest = f" ∨ … {plural(form.terms - len(shown), 'more term')}" if form.terms > len(shown) else ""
            name = Text(f"{label}: ", tone=Tone.STRONG)
            yield Text(name, any_of(shown).formula(), rest, "  (", form.size_note(), ")")
        yield from and_more(len(self._minimal) - self.limit, "class", "classes")
        if not all(form.proven for form in self._minimal.values()) and (advice := str(_SEARCH_LONGER)):
            yield Text(advice, tone=Tone.QUIET)

    def facts(self) -> dict[str, Any]:
        dnf, minimal = {}, {}
        for label, form in self._minimal.items():
            terms = self.terms[label].values()
            size = {"terms": len(terms), "literals": sum(map(len, terms))}
            proven = form.proven and size == {"terms": form.terms, "literals": form.literals}
            dnf[label] = {"rule": str(self.to_dnf(label)), **size, "proven": proven}
            minimal[label] = form.facts()
        return {**self.summary_facts(), "graph": self.node_link(), "dnf": dnf, "minimal_dnf": minimal}

    @property
    def parts(self) -> dict[str, Part[Any]]:
        """What a limit may leave out, by its JSON key."""
        return {"rule": self._rule}

    @cached_property
    def _rule(self) -> Part[Rule]:
        return Part("writing the rule", self.to_rule)

    @cached_property
    def _minimal(self) -> dict[str, NormalForm]:
        """The shortest DNFs that a little work finds. At worst they are those of the leaves."""
        found, labels = {}, self.described
        for label in labels:
            terms = sorted(self.terms[label].values(), key=len)
            literals, bound = sum(map(len, terms)), min(len(terms), 1)
            try:
                with timed("minimising the DNF", work=MINIMISING_WORK // len(labels)):
                    check_time(work=_LITERAL_WORK * literals)
                    found[label] = self.minimal_dnf(label)
            except LimitError:
                found[label] = NormalForm(tuple(map(all_of, terms)), False, literals, False, bound)
        return found


@timed("reading the graph")
def tree_from_networkx(graph: "networkx.DiGraph", data: Dataset | None = None) -> DecisionTree:
    """The tree that a graph with the attributes of `to_networkx` describes, with the counts of some examples.

    >>> from hypspace import grow_tree, load
    >>> tree_from_networkx(grow_tree(load("four-features")).to_networkx()).to_dnf()
    ¬x2 ∧ x4
    """
    import networkx

    if not isinstance(graph, networkx.DiGraph) or not graph or not networkx.is_arborescence(graph):
        raise InputError("a tree is a networkx.DiGraph with one root, and one path from it to each node")
    needs = [(f"the edge from {a!r} to {b!r}", facts, "value") for a, b, facts in graph.edges(data=True)]
    for node, facts in graph.nodes.items():
        kind, name = ("node", "feature") if graph[node] else ("leaf", "prediction")
        needs.append((f"the {kind} {node!r}", facts, name))
    for owner, facts, name in needs:
        if name not in facts:
            raise InputError(f"{owner} has no attribute {name!r}; set it as to_networkx() does")
    data = _bare_table(graph) if data is None else data
    training = training_for(data, graph.graph.get("fill"))
    decisions = _decisions(graph, training.data)
    return DecisionTree(training, build(training, lambda _: next(decisions)), data)


def _bare_table(graph: "networkx.DiGraph") -> Dataset:
    """A table without rows, whose features and classes are those that a graph mentions."""
    features: dict[str, Feature] = {}
    for node, facts in graph.nodes.items():
        name, words = str(facts.get("feature")), {e["value"]: e.get("label") for e in graph[node].values()}
        if not words or name in features:
            continue
        if "threshold" in facts:
            features[name] = NumericFeature(name, [facts["threshold"]])
        elif all(isinstance(value, bool) for value in words):
            features[name] = BooleanFeature(name, (str(words.get(False) or 0), str(words.get(True) or 1)))
        else:
            features[name] = CategoricalFeature(name, list(words))
    classes = [str(name) for _, name in graph.nodes("prediction") if name is not None]
    positive = str(graph.graph.get("positive", max(classes)))
    target = Target(graph.graph.get("target", "y"), tuple(dict.fromkeys([*classes, positive])), positive)
    return Dataset.from_rows(Domain(features.values()), [], [], target)


def _decisions(graph: "networkx.DiGraph", data: Dataset) -> Iterator[Decision]:
    """What each node of a graph does, in the order of an outline."""
    domain, target = data.domain, data.target
    waiting = [node for node, parents in graph.in_degree if not parents]
    while waiting:
        facts = graph.nodes[node := waiting.pop()]
        if not graph[node]:
            if (name := target.read(facts["prediction"])) not in target.classes:
                raise InputError(f"the leaf {node!r} names no one class; use {listing(target.classes)}")
            yield target.classes.index(name)
            continue
        feature, cut = domain[str(facts["feature"])], None
        children = {edge["value"]: child for child, edge in graph[node].items()}
        if not isinstance(feature, NumericFeature):
            wanted, children = feature.values, {feature.read(value): to for value, to in children.items()}
        elif "threshold" in facts:
            wanted, cut = ("<=", ">"), feature.read(facts["threshold"])
        else:
            raise InputError(f"the node {node!r} has no attribute 'threshold'; set it as to_networkx() does")
        if set(children) != set(wanted) or len(graph[node]) != len(wanted):
            raise InputError(f"the node {node!r} needs exactly one edge for each value of: {listing(wanted)}")
        yield Split(feature, domain.index(feature.name), cut)
        waiting += [children[value] for value in reversed(wanted)]
