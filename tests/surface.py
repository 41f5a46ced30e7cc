"""The public surface, as pairs of an owner and what it has. To pin additions: `python -m tests.surface`."""

import inspect
import json
import re
import tempfile
from contextlib import chdir
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

import hypspace
from hypspace import estimators, strategies, textbook
from hypspace.cli import build_app

PINNED = Path(__file__).parent / "surface.txt"
RUNS = [
    "explore four-features",
    "list conjunctions xor",
    "check xor --rule x1",
    "versions enjoysport --why --trace --find-s --sample 1 --ask Sunny,Cold,Normal,Strong,Warm,Same",
    "versions cars",
    "capacity conjunctions --features 2 --teach x1",
    "separate xor",
    "separate xor --blow-up products --margin",
    "tree xor --ties --test xor --ask 0,1",
    "tree xor --smallest",
    "formula -f a --equals b",
    "learn four-features --with perceptron",
    "learn four-features --with lms",
    "learn four-features --with halving:conjunctions",
    "learn cars --with halving:conjunctions",
    "compare xor --with tree",
    "compare xor --with tree --curve",
    "compare xor --alpha 1",
    "puzzle list",
    "puzzle show xor",
    "puzzle solve xor",
    "puzzle mark xor -a none",
    "puzzle lint restaurant",
    "puzzle new --space conjunctions",
    "puzzle sheet xor",
    "check -f x1&x2 --rule x1+x2>=1.5 --margin",
    "versions four-features --space all --guess x4",
    "separate xor --network",
    "separate xor --kernel poly:2",
    "learn xor --with perceptron --kernel poly:2 --all-steps --ask 1,0",
    "learn playtennis --with decision-list:2",
    "tree blow-up",
    "puzzle mark xor -a none --syntax",
    "puzzle assign xor --roster roster.csv -o week",
    "puzzle mark week --answers answers.csv",
    "verify mine.py:entropy --as entropy --takes xy --labels Yes,No",
    "explore classes.csv",
    "list m-of-n --against threshold --features 2",
    "list conjunctions --symbolic",
    "capacity --size 8 --vc 2 --examples 100",
    "formula -f a --polynomial 01",
    "versions enjoysport --posterior --ask Sunny,Cold,Normal,Strong,Warm,Same",
    "tree playtennis --prune validation.csv",
]
FILES = {
    "roster.csv": "id,name\n1,Student A\n2,Student B\n",
    "answers.csv": "id,1\n1,banana\n",
    "classes.csv": "size,kind\nsmall,ant\nmedium,bee\nlarge,cow\n",
    "validation.csv": "Outlook,Temperature,Humidity,Wind,Play\nSunny,Hot,Normal,Weak,No\n",
    "mine.py": "def entropy(labels):\n    return 0.94\n",
}
# Objects whose keys are the user's own names.
BY_NAME = {
    "weights",
    "gains",
    "positive",
    "negative",
    "answers",
    "omitted",
    "rules",
    "says",
    "dnf",
    "minimal_dnf",
    "minimal_cnf",
    "duals",
    "w",
    "remainders",
    "mistakes",
}
# Values whose keys, at any depth, are the user's own.
OPAQUE = {"cuts", "expected", "got", "values"}


def exported():
    for module in (hypspace, strategies, estimators):
        yield from ((module, name) for name in module.__all__ if not inspect.ismodule(getattr(module, name)))
    manual = (PINNED.parents[1] / "docs" / "textbook.md").read_text(encoding="utf-8")
    for module, listed in re.findall(r"^\| `(\w+)` \| (.*) \|$", manual, re.MULTILINE):
        yield from ((getattr(textbook, module), name) for name in re.findall(r"\w+", listed))


def names():
    for module, name in exported():
        yield module.__name__, name
        value = getattr(module, name)
        if callable(value) and not (inspect.isclass(value) and issubclass(value, Exception)):
            for index, each in enumerate(inspect.signature(value).parameters.values()):
                where = "" if each.kind == each.KEYWORD_ONLY else f"{index}="
                if each.kind != each.VAR_KEYWORD:
                    yield f"{module.__name__}.{name}()", f"{where}{each.name}"


def flags(command=None, path="hypspace"):
    command = command or get_command(build_app())
    for parameter in command.params:
        yield from (
            (f"$ {path}", flag) for flag in (*parameter.opts, *parameter.secondary_opts) if flag[0] == "-"
        )
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{path} {name}")


def keys(value, path):
    if isinstance(value, list):
        for item in value:
            yield from keys(item, path + "[]")
    elif isinstance(value, dict) and path.rpartition(".")[2] not in OPAQUE:
        by_name = path.rpartition(".")[2] in BY_NAME
        for key, item in value.items():
            yield from [] if by_name else [(path, key)]
            yield from keys(item, f"{path}.{'*' if by_name else key}")


def json_keys():
    app = build_app()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        for run in map(str.split, RUNS):
            done = CliRunner().invoke(app, [*run, "--json"], catch_exceptions=False)
            assert done.stdout, f"{run}: {done.stderr}"
            facts = json.loads(done.stdout)
            yield from keys(facts, f"json {' '.join(run[: 1 + (run[0] == 'puzzle')])}")


def surface():
    return {*names(), *flags(), *json_keys()}


def in_the_manual(pairs):
    """Those of some pairs that the manual shows as code. Only they are promised."""
    manual = " ".join(page.read_text(encoding="utf-8") for page in PINNED.parents[1].glob("docs/*.md"))
    code = " ".join(re.findall(r"```.*?```|`[^`]*`", manual, re.DOTALL))
    words = set(re.findall(r"[-\w]+", code))
    return {(owner, item) for owner, item in pairs if item.rpartition("=")[2] in words}


def pinned():
    lines = (line.split(": ") for line in PINNED.read_text(encoding="utf-8").splitlines())
    return {(owner, item) for owner, items in lines for item in items.split()}


if __name__ == "__main__":
    owners = groupby(sorted(in_the_manual(surface()) | pinned()), key=itemgetter(0))
    lines = [f"{owner}: {' '.join(item for _, item in pairs)}\n" for owner, pairs in owners]
    PINNED.write_text("".join(lines), encoding="utf-8")
