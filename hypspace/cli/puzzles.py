"""`hypspace puzzle`: posing, solving, playing and making puzzles."""

import operator
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import hypspace as hs
from hypspace.cli import homework
from hypspace.cli.console import print_report, print_text, progress, tell
from hypspace.cli.homework import Chosen, Student, Variant
from hypspace.cli.running import Seed, TimeLimit, answering, explaining_errors, flag, space_flag, with_groups
from hypspace.cli.source import Source
from hypspace.errors import InputError
from hypspace.limits import SECONDS, limited

app = Typer(name="puzzle", help="Pose, solve, mark and make puzzles.", no_args_is_help=True)


@dataclass(frozen=True)
class Several:
    """The puzzles of one sheet, or an assignment."""

    puzzles: Annotated[
        list[str],
        Argument(metavar="PUZZLE...", help="Built-in names or .toml files, or one assignment's folder."),
    ]
    title: Annotated[str | None, flag("--title", "TEXT", "The title of the whole.")] = None
    question: Annotated[
        list[str] | None,
        flag("-q --question", "ID", "Only these questions, such as 3; of several puzzles, 1.3 or all of 2."),
    ] = None

    def is_assignment(self) -> bool:
        """Whether PUZZLE is the folder of an assignment, which has to stand alone."""
        folders = [name for name in self.puzzles if Chosen(name).is_assignment()]
        if folders and len(self.puzzles) > 1:
            raise InputError(f"{folders[0]} is an assignment, whose puzzles are fixed; name it alone")
        return bool(folders)

    def load(self, variant: int | None, student: str | None) -> "hs.teaching.Puzzle | hs.teaching.Sheet":
        """The sheet. Of several puzzles, those that have no variants keep their own table."""
        if self.is_assignment() or len(self.puzzles) == 1 or student:
            chosen = Chosen(self.puzzles[0], variant, student).load()
            return hs.teaching.Sheet.of(chosen, self.title, self.question)
        puzzles = list(map(hs.load_puzzle, self.puzzles))
        if variant is not None:
            if not any(each.variants for each in puzzles):
                raise InputError("none of these puzzles has variants; leave out --variant")
            puzzles = [each.variant(variant) if each.variants else each for each in puzzles]
        return hs.teaching.Sheet.of(puzzles, self.title, self.question)


@app.command("list")
@answering
def list_puzzles() -> "hs.report.Result":
    """List the built-in puzzles, in the order of a course."""
    return hs.teaching.course()


@app.command()
@answering
def show(several: Several, variant: Variant = None, student: Student = None) -> "hs.report.Result":
    """Show a puzzle's story, table and questions."""
    return several.load(variant, student)


@app.command()
@answering
def solve(several: Several, variant: Variant = None, student: Student = None) -> "hs.report.Result":
    """Work out the answer key. With --slides -o FILE.tex, make one deck of all the puzzles."""
    return several.load(variant, student).solve()


def _lines() -> Iterator[str]:
    """What is typed, until quit or the end of the input. After `lines`, an answer runs to an empty line."""
    while (line := _line("> ")) is not None and line.strip().lower() not in ("quit", "exit"):
        if line.strip().lower() == "lines":
            print_text("Type the answer on several lines, and end it with an empty one.\n")
            yield "\n".join(iter(lambda: (_line("… ") or "").rstrip(), ""))
        elif line.strip():
            yield line.strip()


def _line(prompt: str) -> str | None:
    if sys.stdin is None:
        return None
    print_text(prompt)
    line = sys.stdin.readline()
    if not line or not sys.stdin.isatty():
        print_text("\n")
    return line or None


@app.command()
@with_groups
def play(chosen: Chosen, time_limit: TimeLimit = SECONDS) -> None:
    """Answer a puzzle's questions in the terminal, with hints."""
    with explaining_errors(), limited(time_limit=time_limit):
        playing, lines = chosen.load().play(), _lines()
        moves = {"hint": playing.hint, "skip": playing.skip, "solve": playing.solve}
        print_text("Type an answer, or hint, skip, solve or quit. To use several lines, type lines first.\n")
        print_report(playing.report())
        while not playing.finished:
            if (line := next(lines, None)) is None:
                print_report(hs.Report("", tuple(playing.score())))
                break
            print_report(moves[line.lower()]() if line.lower() in moves else playing.answer(line))


@app.command()
def guess(
    source: Annotated[
        str | None, Argument(metavar="[SOURCE]", help="A puzzle or a table, whose features are used.")
    ] = None,
    space: Annotated[str, space_flag("The space of the hidden rule.")] = "conjunctions",
    features: Annotated[str | None, flag("--features", "N|NAMES", "With no SOURCE. 4 by default.")] = None,
    seed: Seed = 0,
    time_limit: TimeLimit = SECONDS,
) -> None:
    """Guess a hidden rule by asking for labels, against halving."""
    with explaining_errors(), limited(time_limit=time_limit):
        given = Source(source, features=features or (None if source else "4"))
        table = given.load() if source else hs.Dataset.from_rows(given.domain(), [], [])
        game, lines = hs.teaching.Game(hs.space(space), table, seed), _lines()
        print_report(game.opening())
        while not game.won and (line := next(lines, None)):
            print_report(game.turn(line))
        print_report(game.ending())
        print_text(f"For another rule, add --seed {seed + 1}.\n")


@dataclass(frozen=True)
class SpecificationFlags:
    """The specification, as in a file's `[variants]` section."""

    features: Annotated[
        str | None, flag("--features", "N|NAMES", "x1 to xN, or names with commas. 4 by default.")
    ] = None
    rows: Annotated[int | None, flag("--rows", "N", "How many examples.")] = None
    space: Annotated[str | None, space_flag("Some hypothesis in it fits.")] = None
    fit: Annotated[str | None, flag("--fit", "K", "Exactly K hypotheses fit, or a range as 2..6.")] = None
    no_smaller_space: Annotated[bool, Option("--no-smaller-space", help="No smaller space fits.")] = False
    no_ties: Annotated[bool, Option("--no-ties", help="ID3 meets no tie.")] = False
    greedy_not_smallest: Annotated[
        bool, Option("--greedy-not-smallest", help="No tree of ID3 has the fewest leaves.")
    ] = False
    new_variables: Annotated[int | None, flag("--new-variables", "K", "It needs K new variables.")] = None
    among: Annotated[
        str | None, flag("--among", "KIND", "Among products (the default), terms or powers.")
    ] = None
    positives: Annotated[str | None, flag("--positives", "K", "K rows are positive.")] = None
    s_size: Annotated[str | None, flag("--s-size", "K", "S has K hypotheses.")] = None
    g_size: Annotated[str | None, flag("--g-size", "K", "G has K hypotheses.")] = None
    leaves: Annotated[str | None, flag("--leaves", "K", "ID3's tree has K leaves.")] = None
    depth: Annotated[str | None, flag("--depth", "K", "ID3's tree has depth K.")] = None
    separable: Annotated[
        bool | None, flag("--separable/--not-separable", None, "Whether a threshold function fits.")
    ] = None
    terms: Annotated[str | None, flag("--terms", "K", "The minimal DNF has K terms.")] = None


@app.command()
@with_groups
def new(
    flags: SpecificationFlags,
    puzzle: Annotated[
        str | None,
        Argument(metavar="[PUZZLE]", help="A puzzle with a [variants] section, in place of the flags."),
    ] = None,
    seed: Seed = 0,
    count: Annotated[int, Option("--count", min=1, metavar="N", help="N different variants.")] = 1,
    output: Annotated[
        Path | None, flag("-o --output", "FILE", "Write FILE.toml; with --count, FILE-0.toml and so on.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    time_limit: TimeLimit = SECONDS,
) -> None:
    """Make a puzzle file whose table is verified to meet a specification. The seed decides which."""
    from hypspace.report.result import to_json

    with explaining_errors(), limited(time_limit=time_limit):
        if output is not None and output.suffix.lower() != ".toml":
            raise InputError(f"a puzzle file ends in .toml, unlike {output}; for worksheets use puzzle sheet")
        if count > 1 and output is None and not json:
            raise InputError("several variants need files of their own; add -o NAME.toml, or --json")
        with progress():
            made = _variants(puzzle, flags, count, seed)
        if output is not None:
            _write(made, output, [puzzle] if puzzle else [])
        if json:
            variants = [{**each.solve().to_dict(), "file": each.text} for each in made]
            print_text(to_json({"variants": variants, "omitted": {}, "incomplete": []}))
        elif output is None:
            print_text(made[0].text)
        if made[0].variants:
            tell(f"verified: {'; '.join(made[0].variants.conditions)}")


def _variants(
    puzzle: str | None, flags: SpecificationFlags, count: int, seed: int
) -> list["hs.teaching.Puzzle"]:
    if puzzle is None:
        model = hs.new_puzzle(seed=seed, **asdict(flags))
        return [model] if count == 1 else hs.teaching.different_variants(model, count, seed)
    if flags != SpecificationFlags():
        raise InputError(f"{puzzle} has its specification in its [variants] section; change it there")
    return hs.teaching.different_variants(hs.load_puzzle(puzzle), count, seed)


def _write(made: list["hs.teaching.Puzzle"], output: Path, sources: list[str]) -> None:
    from hypspace.report.files import check_target, write_together

    numbered = [output.with_stem(f"{output.stem}-{each.front.variant}") for each in made]
    paths = numbered if len(made) > 1 else [output]
    for path in paths:
        check_target(path, sources)
    write_together({path: puzzle.text for path, puzzle in zip(paths, made, strict=True)})
    tell(f"wrote {paths[0]} to {paths[-1]}" if len(paths) > 1 else f"wrote {output}")


app.command()(homework.assign)
app.command()(homework.mark)


@app.command()
@partial(answering, fails=operator.not_)
def lint(chosen: Chosen) -> "hs.report.Result":
    """Warn of ties, false premises and hidden conventions."""
    if isinstance(puzzle := chosen.load(), hs.teaching.Sheet):
        raise InputError(f"{chosen.puzzle} is an assignment of several puzzles; lint each one's own file")
    return hs.teaching.lint(puzzle)


@app.command()
@answering
def sheet(
    several: Several,
    students: Annotated[
        int | None, Option("--students", min=1, metavar="N", help="N sheets, with tables for practice.")
    ] = None,
    key: Annotated[bool, Option("--key", help="Give the keys of the sheets.")] = False,
    seed: Annotated[int | None, Option("--seed", min=0, metavar="N", help="Draw other tables.")] = None,
) -> "hs.report.Result":
    """Make worksheets or their keys. Write them with -o sheets.tex, .html or .md."""
    names, title, question = several.puzzles, several.title, several.question
    if not several.is_assignment():
        sheets = hs.worksheets(names, students=students, seed=seed, title=title, question=question)
    elif (students or 1) > 1 or seed or title or question:
        raise InputError(f"{names[0]} is an assignment, whose sheets are fixed; give no flag to change them")
    else:
        sheets = hs.load_assignment(names[0]).worksheets()
    for puzzle in sheets.sheets[0].puzzles:
        if (students or 1) > 1 and puzzle.variants is None:
            tell(f"{puzzle.data.reading.source} has no [variants], so every student gets the same table")
    return sheets.key() if key else sheets
