"""The cold start of the command line, with bytecode cached."""

import os
import subprocess
import sys

from tests.benchmarks.harness import Race, benchmark


def python(*words):
    caching = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}

    def run():
        subprocess.run([sys.executable, *words], env=caching, check=True, stdout=subprocess.DEVNULL)

    return run


def against_imports(goal, *words):
    imports = python("-c", "import numpy, sympy, networkx")
    return Race(
        python("-m", "hypspace", *words), imports, goal, "importing numpy, sympy, networkx", repeats=7
    )


@benchmark("start: explore four-features")
def explore():
    return against_imports(1.5, "explore", "four-features")


@benchmark("start: --help")
def help_page():
    return against_imports(0.6, "--help")
