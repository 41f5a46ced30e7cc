import json
import pickle
from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.logic.rules import for_class
from hypspace.report import Formula
from hypspace.sources import read_text
from tests.logic.plain import holds
from tests.trees import plain


def everywhere(domain):
    """The domain, with numbers between and beyond its own."""
    steps = [Fraction(step, 4) for step in (-1, 0, 1, 2, 3)]
    return hs.Domain(
        hs.NumericFeature(feature.name, [value + step for value in feature.values for step in steps])
        if isinstance(feature, hs.NumericFeature)
        else feature
        for feature in domain
    )


@pytest.mark.slow
@given(plain.tables(), st.booleans(), st.data())
def test_a_tree_its_graph_its_rule_and_its_dnfs_are_one_function(data, smallest, draws):
    tree, domain = hs.grow_tree(data, smallest=smallest), everywhere(data.domain)
    instances = draws.draw(st.lists(hst.instances(domain), min_size=15, max_size=15))
    said = [plain.says(plain.nested(tree), data.domain, instance) for instance in instances]
    assert tree.predict(hs.Dataset.from_rows(domain, instances, said, data.target)) == said
    assert [tree.path(instance).prediction for instance in instances] == said
    facts = tree.facts()
    for label in facts["dnf"]:
        texts = [facts["rule"], facts["dnf"][label]["rule"], facts["minimal_dnf"][label]["rule"]]
        for rule in (for_class(hs.parse_rule(text, data.domain), label) for text in texts):
            verdicts = [holds(rule, dict(zip(domain.names, each, strict=True))) for each in instances]
            assert verdicts == [name == label for name in said]
    assert len(hs.check(facts["rule"], data).counterexamples) == tree.errors


@given(hst.truth_tables(hs.Domain.boolean(3)))
def test_the_sympy_forms_are_the_tables_function(data):
    tree = hs.grow_tree(data)
    for form in (tree.to_rule(), tree.to_dnf(), tree.minimal_dnf()):
        formula = form.to_sympy()
        for example in data:
            at = dict(zip(data.domain.names, example.instance, strict=True))
            assert (
                bool(formula.subs({symbol: at[symbol.name] for symbol in formula.free_symbols}))
                == example.positive
            )


@given(plain.tables())
def test_a_tree_comes_back_from_its_graph_in_every_form(data):
    tree = hs.grow_tree(data)
    graph = tree.to_networkx()
    assert nx.is_arborescence(graph)
    for copy in (
        nx.node_link_graph(json.loads(json.dumps(tree.facts()["graph"])), edges="edges"),
        nx.parse_graphml("".join(nx.generate_graphml(graph))),
        nx.relabel_nodes(graph, lambda node: f"n{-node}"),
    ):
        assert hs.tree_from_networkx(copy, data) == tree
        assert hs.tree_from_networkx(copy).predict(data) == tree.predict(data)


@given(plain.tables(missing=True), st.sampled_from(["common", "class", "fractions"]))
def test_a_filled_tree_comes_back_from_its_graph(data, fill):
    tree = hs.grow_tree(data, fill=fill, max_depth=3)
    assert hs.tree_from_networkx(tree.to_networkx(), data) == tree


def test_an_edited_graph_is_a_pruned_tree():
    data = hs.load("playtennis")
    graph = hs.grow_tree(data).to_networkx()
    graph.remove_nodes_from(nx.descendants(graph, 1))
    pruned = hs.tree_from_networkx(graph, data)
    assert (pruned.leaves, pruned.errors) == (4, 2)
    assert "3 rows" in str(pruned)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda graph: graph.add_edge(2, 0), "one root"),
        (lambda graph: graph.clear(), "one root"),
        (lambda graph: graph.remove_node(2), "one edge for each value"),
        (lambda graph: graph.nodes[2].clear(), "no attribute 'prediction'"),
        (lambda graph: graph.edges[0, 1].clear(), "no attribute 'value'"),
        (lambda graph: graph.nodes[0].update(feature="Outlok"), "did you mean 'Outlook'"),
        (lambda graph: graph.nodes[2].update(prediction="Maybe"), "no class 'Maybe'"),
    ],
)
def test_a_graph_that_is_no_tree_is_explained(spoil, message):
    data = hs.load("playtennis")
    graph = hs.grow_tree(data).to_networkx()
    spoil(graph)
    with pytest.raises(hs.InputError, match=message):
        hs.tree_from_networkx(graph, data)


@given(plain.tables(max_size=30), st.integers(0, 20))
def test_each_drawn_term_has_the_mark_of_its_leaf(data, room):
    tree = hs.grow_tree(data)
    (graph,), beside = tree.beside_dnf(leaves=room).stacks
    terms = {block.mark: block.text for block in beside if isinstance(block, Formula) and block.mark}
    leaves = {node.mark: node.label for node in graph.nodes if node.mark}
    assert terms.keys() == leaves.keys()
    for mark, term in terms.items():
        assert hs.equivalent(f"({term}) -> ({tree.to_dnf(leaves[mark])})", "true", data.domain)
    assert len(graph.edges) == len(graph.nodes) - 1
    assert len(graph.nodes) - len({edge.source for edge in graph.edges}) <= max(room, 2)


def test_a_thousand_leaves_print_as_a_summary():
    tree = hs.grow_tree(hs.truth_table(" xor ".join("abcdefghij")))
    text = str(tree)
    assert "1,024 leaves, depth 10" in text
    assert "[1] ¬a ∧ ¬b" in text
    assert "terms for leaves that are not drawn" in text
    assert len(text.splitlines()) < 180


def test_a_split_with_hundreds_of_branches_counts_those_not_drawn():
    data = read_text("town,y\n" + "".join(f"t{n % 300}x,{n % 2}\n" for n in range(600)))
    (graph,), _ = hs.grow_tree(data).beside_dnf().stacks
    assert (len(graph.nodes), graph.edges[-1].label) == (9, "293 more values")


def test_results_are_values():
    tree = hs.grow_tree(hs.load("restaurant"), smallest=True, ties=True, test=hs.load("restaurant"))
    text = str(tree)
    copy = pickle.loads(pickle.dumps(tree))
    assert (copy, hash(copy), str(copy)) == (tree, hash(tree), text)
    assert tree != tree.greedy


def test_out_of_work_the_report_shows_the_dnf_of_the_leaves_as_not_proven(monkeypatch):
    monkeypatch.setattr("hypspace.trees.decision_tree.MINIMISING_WORK", 1)
    tree = hs.grow_tree(hs.truth_table("a and b or c"))
    facts = tree.to_dict()
    (form,) = facts["minimal_dnf"].values()
    assert (form["proven"], form["literals"], facts["incomplete"]) == (False, 4, [])
    assert hs.equivalent(form["rule"], "a and b or c")
    assert (tree.minimal_dnf().proven, tree.minimal_dnf().literals) == (True, 3)
