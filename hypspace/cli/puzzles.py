"""`hypspace puzzle`: posing, solving, playing, making, assigning and marking puzzles."""

import operator
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Typer

import hypspace as hs
from hypspace.cli.console import print_json, print_report, print_text, progress, tell
from hypspace.cli.running import (
    Flag,
    Json,
    Seed,
    TimeLimit,
    answering,
    command,
    printing,
    space_flag,
)
from hypspace.cli.source import READING_FLAGS, Source
from hypspace.errors import InputError
from hypspace.limits import SECONDS, limited

app = Typer(name="puzzle", help="Pose, solve, mark and make puzzles.", no_args_is_help=True)


Encoding: Any = READING_FLAGS["encoding"]
PuzzleName = Argument(metavar="PUZZLE", help="A built-in puzzle, a .toml file, or an assignment's folder.")
Variant = Annotated[int | None, Flag("Variant number N.", "N", min=0)]
Student = Annotated[str | None, Flag("In an assignment: this student's table.", "ID")]


@dataclass(frozen=True)
class Chosen:
    """A puzzle, one of its variants, or one student's puzzle in an assignment."""

    puzzle: Annotated[str, PuzzleName]
    variant: Variant = None
    student: Student = None

    def is_assignment(self) -> bool:
        """Whether PUZZLE is the folder of an assignment. Flags that do not suit it are refused."""
        if not hs.homework.is_assignment(self.puzzle):
            if self.student is not None:
                raise InputError(f"{self.puzzle} is no assignment, so it has no --student; see puzzle assign")
            return False
        if self.variant is not None:
            raise InputError(f"{self.puzzle} is an assignment; choose a table with --student, not --variant")
        return True

    def own(self) -> "hs.teaching.Puzzle":
        """The puzzle or its variant, where PUZZLE is no assignment."""
        puzzle = hs.load_puzzle(self.puzzle)
        return puzzle if self.variant is None else puzzle.variant(self.variant)

    def load(self) -> "hs.teaching.Puzzle | hs.teaching.Sheet":
        """The puzzle, or a student's sheet of several."""
        if not self.is_assignment():
            return self.own()
        assignment = hs.load_assignment(self.puzzle)
        if self.student is None:
            raise InputError(f"{self.puzzle} has a table for each student; add --student ID")
        return assignment.puzzle(self.student)


@dataclass(frozen=True)
class Several:
    """The puzzles of one sheet, or an assignment."""

    puzzles: Annotated[
        list[str],
        Argument(metavar="PUZZLE...", help="Built-in names or .toml files, or one assignment's folder."),
    ]
    title: Annotated[str | None, Flag("The title of the whole.", "TEXT")] = None
    question: Annotated[
        list[str] | None,
        Flag(
            "Only these questions, such as 3; of several puzzles, 1.3 or all of 2.",
            "ID",
            names="-q --question",
        ),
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
@command
def play(chosen: Chosen, time_limit: TimeLimit = SECONDS) -> None:
    """Answer a puzzle's questions in the terminal, with hints."""
    with limited(time_limit=time_limit):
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
@command
def guess(
    source: Annotated[
        str | None, Argument(metavar="[SOURCE]", help="A puzzle or a table, whose features are used.")
    ] = None,
    space: Annotated[str, space_flag("The space of the hidden rule.")] = "conjunctions",
    features: Annotated[str | None, Flag("With no SOURCE. 4 by default.", "N|NAMES")] = None,
    seed: Seed = 0,
    time_limit: TimeLimit = SECONDS,
) -> None:
    """Guess a hidden rule by asking for labels, against halving."""
    with limited(time_limit=time_limit):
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

    features: Annotated[str | None, Flag("x1 to xN, or names with commas. 4 by default.", "N|NAMES")] = None
    rows: Annotated[int | None, Flag("How many examples.", "N")] = None
    space: Annotated[str | None, space_flag("Some hypothesis in it fits.")] = None
    fit: Annotated[str | None, Flag("Exactly K hypotheses fit, or a range as 2..6.", "K")] = None
    no_smaller_space: Annotated[bool, Flag("No smaller space fits.")] = False
    no_ties: Annotated[bool, Flag("ID3 meets no tie.")] = False
    greedy_not_smallest: Annotated[bool, Flag("No tree of ID3 has the fewest leaves.")] = False
    new_variables: Annotated[int | None, Flag("It needs K new variables.", "K")] = None
    among: Annotated[str | None, Flag("Among products (the default), terms or powers.", "KIND")] = None
    positives: Annotated[str | None, Flag("K rows are positive.", "K")] = None
    s_size: Annotated[str | None, Flag("S has K hypotheses.", "K")] = None
    g_size: Annotated[str | None, Flag("G has K hypotheses.", "K")] = None
    leaves: Annotated[str | None, Flag("ID3's tree has K leaves.", "K")] = None
    depth: Annotated[str | None, Flag("ID3's tree has depth K.", "K")] = None
    separable: Annotated[
        bool | None, Flag("Whether a threshold function fits.", names="--separable/--not-separable")
    ] = None
    terms: Annotated[str | None, Flag("The minimal DNF has K terms.", "K")] = None


@app.command()
@command
def new(
    flags: SpecificationFlags,
    puzzle: Annotated[
        str | None,
        Argument(metavar="[PUZZLE]", help="A puzzle with a [variants] section, in place of the flags."),
    ] = None,
    seed: Seed = 0,
    count: Annotated[int, Flag("N different variants.", "N", min=1)] = 1,
    output: Annotated[
        Path | None,
        Flag("Write FILE.toml; with --count, FILE-0.toml and so on.", "FILE", names="-o --output"),
    ] = None,
    json: Json = False,
    time_limit: TimeLimit = SECONDS,
) -> None:
    """Make a puzzle file whose table is verified to meet a specification. The seed decides which."""
    with limited(time_limit=time_limit):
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
            print_json({"variants": variants, "omitted": {}, "incomplete": []})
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


@app.command()
@command
def assign(
    puzzle: Annotated[list[str], PuzzleName],
    roster: Annotated[str, Flag("The students: a CSV file or a workbook.", "FILE")],
    output: Annotated[Path, Flag("The folder of the assignment.", "FOLDER", names="-o --output")],
    id: Annotated[str | None, Flag("The roster's column that names the students.", "COL")] = None,
    title: Annotated[str | None, Flag("The title of the sheets and of the total.", "TEXT")] = None,
    question: Annotated[
        list[str] | None,
        Flag("Set only these questions, such as 1.2. Repeatable.", "ID", names="-q --question"),
    ] = None,
    seed: Seed = 0,
    encoding: Encoding = None,
    json: Json = False,
    time_limit: TimeLimit = SECONDS,
) -> None:
    """Give each student of a roster a table, a sheet and a key. Run it again to add or correct."""
    with limited(time_limit=time_limit), progress():
        handout = hs.assign(
            puzzle, roster, output, id=id, seed=seed, title=title, question=question, encoding=encoding
        )
    printing(handout, json)()


@app.command()
@partial(answering, fails=operator.not_)
def mark(
    chosen: Chosen,
    question: Annotated[
        list[str] | None,
        Flag("The question that each -a answers. By default 1, 2, …", "ID", names="-q --question"),
    ] = None,
    answer: Annotated[list[str] | None, Flag("An answer. Repeatable.", "TEXT", names="-a --answer")] = None,
    answers: Annotated[
        list[str] | None, Flag("A spreadsheet, or a folder of saved files. Repeatable.", "FILE")
    ] = None,
    grades: Annotated[Path | None, Flag("With --answers: write the points here.", "CSV")] = None,
    review: Annotated[
        Path | None, Flag("An assignment's review file, with your points filled in.", "CSV")
    ] = None,
    gradescope: Annotated[
        Path | None, Flag("Write one student's marks as Gradescope's results.json.", "FILE")
    ] = None,
    syntax: Annotated[bool, Flag("Only show how each answer is read.")] = False,
    due: Annotated[
        str | None, Flag("List the work that came later, as in '2026-11-02 23:59'.", "TIME")
    ] = None,
    replace: Annotated[bool, Flag("Replace a gradebook even if it loses marks.")] = False,
    encoding: Encoding = None,
) -> "hs.report.Result":
    """Mark answers by their meaning, with a reason for each fault."""
    if answers:
        if answer or question:
            raise InputError("--answers holds all the answers; leave out -a and -q")
        return hs.mark_class(
            chosen.puzzle if chosen.is_assignment() else chosen.own(),
            answers,
            student=chosen.student,
            review=review,
            grades=grades,
            gradescope=gradescope,
            syntax=syntax,
            due=due,
            replace=replace,
            encoding=encoding,
        )
    if grades or review or due or replace:
        raise InputError("--grades, --review, --due and --replace are for a class; add --answers FILE")
    if syntax and gradescope:
        raise InputError("--syntax gives no marks; leave out --gradescope")
    if not answer:
        raise InputError("give an answer, as in -q 1 -a 512, or a class's answers with --answers FILE")
    puzzle = chosen.load()
    ids = question or [each.id for each in puzzle.questions[: len(answer)]]
    if len(ids) != len(answer) or len(set(ids)) < len(ids):
        raise InputError("give each question one answer, as in -q 1 -a 512 -q 3 -a 'row 7'")
    marks = hs.homework.Marks.of(puzzle, dict(zip(ids, answer, strict=True)), syntax=syntax)
    if gradescope:
        marks.write_gradescope(gradescope)
    return marks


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
    students: Annotated[int | None, Flag("N sheets, with tables for practice.", "N", min=1)] = None,
    key: Annotated[bool, Flag("Give the keys of the sheets.")] = False,
    seed: Annotated[int | None, Flag("Draw other tables.", "N", min=0)] = None,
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
