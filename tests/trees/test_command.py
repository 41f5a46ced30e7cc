import pytest

import hypspace as hs
from hypspace.sources import read_text

GAPS = "sky,heat,y\nsun,1,no\nsun,2,no\nsun,?,no\nrain,3,yes\nrain,1,yes\n?,2,no\n"


def test_the_json_has_the_tree_in_every_form(cli):
    facts = cli("tree", "playtennis", "--ties", "--json").json
    assert [facts[key] for key in ("root", "leaves", "depth", "errors", "valid_trees")] == [
        "Outlook",
        5,
        2,
        0,
        "1",
    ]
    assert (len(facts["graph"]["nodes"]), len(facts["graph"]["edges"])) == (8, 7)
    assert [facts[key]["Yes"]["literals"] for key in ("dnf", "minimal_dnf")] == [5, 5]


def test_each_positive_leaf_stands_beside_its_term(cli):
    lines = [" ".join(line.split()) for line in cli("tree", "playtennis").out.splitlines()]
    assert "│ └── Normal: Yes [1] 2 rows [3] Outlook=Rain ∧ Wind=Weak" in lines


def test_an_empty_branch_takes_its_parents_majority_and_a_foreign_value_is_reported(cli, files):
    words = ("tree", files / "traps/empty-branch.csv", "--test", files / "traps/empty-branch.query.csv")
    facts = cli(*words, "--json").json
    row, foreign = facts["test_rows"]
    assert (row["prediction"], row["paths"][0]["tests"]) == ("yes", ["zone=north", "crate=foam"])
    assert (foreign["prediction"], foreign["paths"][0]["no_branch_for"]) == (None, "zone=west")
    assert facts["test"]["outside"] == [{"row": 2, "feature": "zone", "value": "west"}]
    assert "west" in cli(*words).out


def test_a_value_that_the_tree_never_looks_at_drops_no_test_row(cli, files):
    words = ("tree", files / "traps/unseen-value.csv", "--test", files / "traps/unseen-value.test.csv")
    facts = cli(*words, "--json").json
    assert (facts["test"]["wrong"], facts["test"]["unclassified"]) == ([2, 3, 4], [])
    assert "wrong on 3 of 4 rows" in cli(*words).out


def test_a_test_row_that_cannot_be_classified_is_an_error_and_is_named(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("sky,heat,y\nfog,1,no\nsun,1,no\nrain,,no\nrain,1,no\n")
    train = "sky,heat,y\nsun,1,no\nsun,2,no\nsun,9,no\nsun,8,no\nrain,1,no\nrain,8,yes\nrain,9,yes\n"
    words = ("tree", "-", "--root", "sky", "--test", tmp_path / "rows.csv")
    facts = cli(*words, "--json", input=train).json
    assert (facts["test_errors"], facts["test"]["unclassified"]) == (2, [1, 3])
    assert [row["prediction"] for row in facts["test_rows"]] == [None, "no", None, "no"]
    assert "2 rows that it cannot classify: 1, 3" in cli(*words, input=train).out


ADMISSIONS = "essay,grades,decision\n1,1,Admitted\n1,0,Rejected\n0,1,Rejected\n0,0,Rejected\n"


def test_with_no_positive_class_each_of_two_classes_has_its_dnf(cli):
    facts = cli("tree", "-", "--json", input=ADMISSIONS).json
    assert {name: form["rule"] for name, form in facts["minimal_dnf"].items()} == {
        "Admitted": "essay ∧ grades",
        "Rejected": "¬essay ∨ ¬grades",
    }
    tree = hs.grow_tree(read_text(ADMISSIONS), smallest=True)
    assert hs.tree_from_networkx(tree.to_networkx(), tree.data) == tree
    assert "Rejected" in str(tree.rule)
    with pytest.raises(hs.AmbiguousError):
        tree.to_dnf()


def test_separate_goes_on_with_two_classes_and_asks_with_three(cli):
    assert "Here Admitted is the positive one" in cli("separate", "-", input=ADMISSIONS).out
    assert str(hs.separate(read_text(ADMISSIONS)).rule) == "essay + grades >= 2"
    run = cli("separate", "-", input=ADMISSIONS + "0,0,Deferred\n")
    assert (run.status, "--positive Deferred" in run.err) == (2, True)


def test_a_value_without_a_branch_stops_at_its_node():
    tree = hs.grow_tree(read_text("sky,y\nsun,no\nsun,no\nrain,yes\n"))
    assert tree.predict(read_text("sky,y\nfog,no\nrain,yes\nrain,no\n")) == ["no", "yes", "yes"]
    assert repr(tree.path(["?"])) == "no branch for sky=?: no"


def test_a_missing_number_needs_a_fill(cli):
    run = cli("tree", "-", input=GAPS)
    assert run.status == 2
    assert "heat is missing in row 3" in run.err
    assert "--fill" in run.err


def test_an_instance_with_a_gap_is_split_by_fractions(cli):
    facts = cli(
        "tree", "-", "--fill", "fractions", "--max-depth", 1, "--ask", "?,1", "--json", input=GAPS
    ).json
    (asked,) = facts["asked"]
    assert [(path["prediction"], path["share"]) for path in asked["paths"]] == [("no", "3/5"), ("yes", "2/5")]
    assert asked["prediction"] == "no"


def test_gaps_in_test_rows_are_filled_even_if_the_training_rows_had_none(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("sky,heat,y\n?,1,no\nrain,?,yes\n")
    train = "sky,heat,y\nsun,1,no\nsun,2,no\nsun,3,no\nrain,3,yes\nrain,1,yes\n"
    facts = cli("tree", "-", "--fill", "common", "--test", tmp_path / "rows.csv", "--json", input=train).json
    assert [row["prediction"] for row in facts["test_rows"]] == ["no", "yes"]


def test_a_named_positive_class_stands_against_the_rest(cli, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("hot,wet,wear\n0,0,coat\n0,1,mac\n1,0,shirt\n1,1,mac\n")
    assert cli("tree", rows, "--json").json["leaves"] == 3
    facts = cli("tree", rows, "--positive", "mac", "--test", rows, "--json").json
    assert (facts["rule"], list(facts["dnf"]), facts["errors"], facts["test_errors"]) == (
        "wet",
        ["mac"],
        0,
        0,
    )


def test_awkward_labels_read_as_in_the_file(cli, files):
    out = cli("tree", files / "traps/awkward-labels.csv").out
    assert all(text in out for text in ('pipe 3/4" R&D <a>', 'slot 9:45: say "no"', "end\\: A&B"))


def test_the_mushrooms_root_is_their_odour(data_dir):
    tree = hs.grow_tree(hs.load(data_dir / "uci/agaricus-lepiota.data", label="first", positive="p"))
    assert (tree.root, round(tree.gains["x5"], 4), tree.errors) == ("x5", 0.9061, 0)


def test_the_house_votes(data_dir):
    data = hs.load(data_dir / "uci/house-votes-84.data", label="first", positive="democrat", missing="drop")
    stump, smallest = hs.grow_tree(data, max_depth=1), hs.grow_tree(data, smallest=True)
    assert (stump.root, round(stump.gains["x4"], 4), stump.errors) == ("x4", 0.8148, 7)
    assert (smallest.leaves, smallest.errors, smallest.proven) == (12, 0, True)


@pytest.mark.parametrize("name", ["contact-lenses.arff", "lenses.tab"])
def test_each_of_several_classes_has_its_dnf(cli, data_dir, name):
    facts = cli("tree", data_dir / "formats" / name, "--json").json
    assert [round(gain, 4) for gain in facts["gains"].values()] == [0.0394, 0.0395, 0.3770, 0.5488]
    assert set(facts["dnf"]) == set(facts["minimal_dnf"]) == {"soft", "hard", "none"}
    assert sum(form["terms"] for form in facts["dnf"].values()) == facts["leaves"] == 9


@pytest.mark.parametrize(
    ("name", "flags", "root"),
    [
        ("tennis-bom-day.csv", [], "Outlook"),
        ("tennis-label-second.csv", ["--label", "PlayTennis"], "Outlook"),
        ("restaurant-spaces-none.csv", [], "How Full"),
    ],
)
def test_the_roots_of_course_tables(cli, data_dir, name, flags, root):
    assert cli("tree", data_dir / "labs" / name, *flags, "--json").json["root"] == root


@pytest.mark.parametrize(
    ("name", "errors"), [("vote", [17, 12, 5]), ("tic-tac-toe", [282, 216, 137]), ("hepatitis", [16, 10, 3])]
)
def test_the_published_fewest_errors(data_dir, name, errors):
    data = hs.load(data_dir / f"cp4im/{name}.txt", label="first")
    trees = [hs.grow_tree(data, optimal=True, max_depth=depth) for depth in (2, 3, 4)]
    assert [(tree.errors, tree.proven) for tree in trees] == [(count, True) for count in errors]


def test_the_smallest_tree_of_the_first_monks_problem_is_right_on_every_test_row(cli, data_dir):
    train, test = data_dir / "uci/monks-1.train", data_dir / "uci/monks-1.test"
    words = ("tree", train, "--label", "first", "--categorical", "all", "--test", test, "--json")
    assert cli(*words).json["test_errors"] > cli(*words, "--smallest").json["test_errors"] == 0


@pytest.mark.slow
def test_out_of_time_the_command_still_answers(cli, data_dir):
    words = ("tree", data_dir / "cp4im/tic-tac-toe.txt", "--label", "first", "--smallest", "--json")
    facts = cli(*words, "--time-limit", 1).json
    assert not facts["proven"]
    assert facts["bound"] < facts["leaves"] <= facts["greedy"]["leaves"]


def test_a_cut_list_of_test_rows_speaks_of_errors_only_if_it_has_some():
    data = hs.load("playtennis")
    assert "errors come first" not in str(hs.grow_tree(data, test=data, limit=2))
    assert "errors come first" in str(hs.grow_tree(data, test=data, limit=2, max_depth=0))


def test_of_too_many_test_rows_the_errors_are_shown_and_then_those_without_a_label():
    data = read_text("sky,y\nsun,no\nsun,no\nrain,yes\n")
    test = hs.load(b"sky,y\nsun,no\nrain,?\nsun,yes\nrain,yes\n", like=data)
    shown = [[row for row, _, _ in hs.grow_tree(data, test=test, limit=n).test_rows] for n in range(4)]
    assert shown == [[], [3], [2, 3], [1, 2, 3]]
