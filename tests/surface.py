"""The public surface, as pairs of an owner and what it has. To pin additions: `python -m tests.surface`."""

import inspect
import json
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

import hypspace
from hypspace import strategies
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
]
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
}


def names():
    for module in (hypspace, strategies):
        for name in module.__all__:
            yield module.__name__, name
            if not (inspect.isclass(value := getattr(module, name)) and issubclass(value, Exception)):
                for place, each in enumerate(inspect.signature(value).parameters.values()):
                    where = "" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else f"{place}="
                    yield f"{module.__name__}.{name}()", f"{where}{each.name}"


def flags(command=None, path="hypspace"):
    command = command or get_command(build_app())
    for parameter in command.params:
        yield from ((f"$ {path}", flag) for flag in (*parameter.opts, *parameter.secondary_opts))
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{path} {name}")


def keys(value, path):
    if isinstance(value, list):
        for item in value:
            yield from keys(item, path + "[]")
    elif isinstance(value, dict):
        by_name = path.rpartition(".")[2] in BY_NAME
        for key, item in value.items():
            yield from [] if by_name else [(path, key)]
            yield from keys(item, f"{path}.{'*' if by_name else key}")


def json_keys():
    app = build_app()
    for run in map(str.split, RUNS):
        facts = json.loads(CliRunner().invoke(app, [*run, "--json"]).stdout)
        yield from keys(facts, f"json {' '.join(run[: 1 + (run[0] == 'puzzle')])}")


def surface():
    return {*names(), *flags(), *json_keys()}


def pinned():
    lines = (line.split(": ") for line in PINNED.read_text(encoding="utf-8").splitlines())
    return {(owner, item) for owner, items in lines for item in items.split()}


if __name__ == "__main__":
    owners = groupby(sorted(surface() | pinned()), key=itemgetter(0))
    lines = [f"{owner}: {' '.join(item for _, item in pairs)}\n" for owner, pairs in owners]
    PINNED.write_text("".join(lines), encoding="utf-8")
