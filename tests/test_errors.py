import ast
import pickle
import re
from pathlib import Path

import pytest

import hypspace as hs
from hypspace.cli.console import as_flag
from hypspace.errors import Advice, Choice, Doubt, worded_by

LABEL = Doubt("Which is the label?", [Choice("a", label="a"), Choice("b", label="b", ignore=["note"])])
NAMES = Doubt("Is id a feature?", [Choice("no", ignore=["id"]), Choice("rename it")])


def test_each_front_words_the_same_advice_in_its_own_way():
    error = hs.InputError("a number is missing", Advice("leave it out with {}", missing="drop"))
    assert str(error) == 'a number is missing; leave it out with missing="drop"'
    with worded_by(as_flag):
        assert str(error) == "a number is missing; leave it out with --missing drop"
    with worded_by(lambda name, value: None):
        assert str(error) == "a number is missing"


def test_braces_in_a_value_stay_text():
    assert str(Advice("use {}", label="{0}{x}")) == 'use label="{0}{x}"'


def test_each_choice_settles_every_doubt():
    error = hs.AmbiguousError("two doubts", LABEL, NAMES)
    assert isinstance(error, hs.InputError)
    assert error.choices == [{"label": "a", "ignore": ["id"]}, {"label": "b", "ignore": ["note", "id"]}]


@pytest.mark.parametrize(
    "error", [hs.AmbiguousError("unclear", LABEL), hs.LimitError("too long", Advice("see {}", limit=...))]
)
def test_an_error_keeps_its_place_and_advice_when_pickled(error):
    copy = pickle.loads(pickle.dumps(error.at("t.csv")))
    assert (type(copy), str(copy)) == (type(error), str(error))
    assert str(copy).startswith("t.csv: ")


def test_only_the_command_line_spells_its_flags():
    package = Path(hs.__file__).parent
    fronts = " ".join(path.read_text(encoding="utf-8") for path in package.glob("cli/*.py"))
    flags = {*re.findall(r"--[a-z][a-z-]+", fronts), "--label", "--missing", "--positive", "--ignore"}
    spelled = []
    for path in set(package.rglob("*.py")) - set(package.glob("cli/*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [
            str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
        ]
        # A whole command, such as the one in a starter file, is meant for a shell.
        texts = [text for text in texts if not text.startswith("hypspace ")]
        spelled += [
            (path.name, text) for text in texts if flags & set(re.findall(r"--[a-z][a-z-]+\b(?!:)", text))
        ]
    assert spelled == []
