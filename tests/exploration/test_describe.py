import pytest

import hypspace as hs


def size(answer, kind="dnf"):
    (form,) = answer[f"minimal_{kind}"].values()
    assert form["proven"]
    return form["terms"], form["literals"]


def dnf(cli, *words):
    (form,) = cli("formula", *words, "--json").json["minimal_dnf"].values()
    return form["rule"]


def test_the_table_on_which_sympy_is_not_minimal(cli, files):
    assert size(cli("formula", files / "traps/non-minimal.csv", "--json").json) == (7, 21)


def test_ten_variables_are_simplified(cli, files):
    formula = (files / "traps/ten-variables.txt").read_text()
    assert dnf(cli, "-f", formula) == " ∨ ".join(f"v{number}" for number in range(1, 10))


def test_names_that_sympy_reserves_are_plain_variables(cli, files):
    formulas = (files / "traps/reserved-names.txt").read_text().splitlines()
    assert [dnf(cli, "-f", formula) for formula in formulas] == ["S ∨ (E ∧ I ∧ O ∧ Q)", "rain ∨ wind"]


def test_unlabelled_rows_are_dont_cares(cli, files):
    assert dnf(cli, files / "traps/dont-care.csv") == "p"


def test_the_second_lectures_formula_needs_four_terms(cli):
    answer = cli("formula", "-f", "(¬F∧¬H) ∨ (¬F∧H∧J) ∨ (F∧¬G∧K) ∨ (F∧G)", "--json").json
    assert list(answer["minimal_dnf"]) == ["true"]
    assert size(answer) == (4, 8)


@pytest.mark.parametrize(
    ("name", "flags", "terms"),
    [
        ("xor5", [], 16),
        pytest.param("9sym", [], 84, marks=pytest.mark.slow),
        ("newtag", [], 8),
        ("rd53", ["--label", 6], 5),
        ("rd53", ["--label", 7], 16),
        ("rd53", ["--label", 8], 10),
    ],
)
def test_espressos_examples_have_their_known_minima(cli, data_dir, name, flags, terms):
    assert size(cli("formula", data_dir / f"pla/{name}.pla", *flags, "--json").json)[0] == terms


def test_each_of_several_classes_gets_its_forms(cli):
    answer = cli("formula", "-", "--json", input="a,b,y\n0,0,low\n0,1,mid\n1,0,mid\n1,1,high\n").json
    assert {name: form["terms"] for name, form in answer["minimal_dnf"].items()} == {
        "low": 1,
        "mid": 2,
        "high": 1,
    }


def test_a_long_form_is_cut_and_says_what_is_left_out():
    result = hs.describe("a xor b xor c", limit=1)
    assert "3 more terms" in str(result) and "3 more clauses" in str(result)
    assert result.omitted == {"prime_implicants": 3, "true_rows": 3}


def test_a_function_is_in_the_spaces_that_theory_says():
    held = set(hs.describe("(a or b) and c").member_of)
    assert {"threshold", "monotone", "2-term-dnf", "2-cnf", "1-decision-lists"} <= held
    assert not held & {"conjunctions", "m-of-n", "parities", "1-cnf"}


def test_equals_exits_with_one_and_an_instance_if_the_rules_differ(cli):
    run = cli("formula", "-f", "a or b", "--equals", "a xor b", "--json")
    assert (run.status, run.json["equal"], run.json["differ_on"]) == (1, False, ["1", "1"])
    run = cli("formula", "-f", "a", "--equals", "a or a and z", "--json")
    assert (run.status, run.json["equal"], run.json["reading"]["features"]) == (0, True, ["a", "z"])


def test_a_table_equals_any_rule_that_fits_its_rows(cli):
    assert cli("formula", "four-features", "--equals", "x4 and (x1 or x3)").status == 0
    assert cli("formula", "four-features", "--equals", "x4", "--json").json["differ_on"] == list("0101")


@pytest.mark.slow
def test_forty_variables_are_compared_with_no_truth_table(cli):
    names = [f"x{number}" for number in range(1, 41)]
    words = ["formula", "-f", " or ".join(names), "--equals", f"not ({' and '.join('~' + x for x in names)})"]
    answer = cli(*words, "--json").json
    assert (answer["equal"], answer["reading"]["examples"]) == (True, 2**40)
    assert "Equivalent." in cli(*words).out


def test_the_karnaugh_map_rings_exactly_the_cells_of_each_term():
    (plot,) = (
        block
        for block in hs.describe("¬b ∧ ¬d ∨ a ∧ c").report().blocks
        if getattr(block, "name", "") == "karnaugh"
    )
    columns, rows = (dict(ticks) for ticks in plot.ticks)
    ringed = {1: set(), 2: set()}
    for ring in (layer for layer in plot.layers if hasattr(layer, "corners")):
        (left, bottom), _, (right, top), _ = ring.corners
        ringed[ring.mark] |= {
            rows[y] + columns[x] for y in rows for x in columns if left < x < right and bottom < y < top
        }
    assert ringed == {1: {"1010", "1011", "1110", "1111"}, 2: {"0000", "0010", "1000", "1010"}}
