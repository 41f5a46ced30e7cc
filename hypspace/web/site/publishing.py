"""Writing the site: its pages, each puzzle already posed, and the runtime.

The runtime is Pyodide, HiGHS and the Python packages, fetched once with npm and pip, and cached. npm checks
what it fetches against the hashes in `package-lock.json`, and pip against those in `wheels.txt`. Sources are
compiled to bytecode beforehand, which saves the student's browser most of its starting time.
"""

import gzip
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import resources
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomli_w
from platformdirs import user_cache_path

from hypspace.errors import InputError, listing
from hypspace.homework.assignment import LINKS, Assignment, has_record, load_assignment
from hypspace.homework.roster import to_csv
from hypspace.limits import check_time
from hypspace.report import Block, Result, Text, facts_of, plural
from hypspace.report.files import FileName, remove, write_together
from hypspace.sources.formats.delimited import for_excel
from hypspace.sources.loading import parse_puzzle
from hypspace.teaching.making import course
from hypspace.teaching.puzzle import Puzzle, load_puzzle, parse
from hypspace.teaching.variants import with_table
from hypspace.web.page import asset, templates
from hypspace.web.site.browser import live_page, puzzle_page, sheet_page, student_file

_HERE = Path(__file__).parent
_STATIC = _HERE / "static"
# Lists what was published, so that publishing again replaces that and nothing else.
_MANIFEST = "published.txt"
# The seconds after which a page gives up on Python and starts it afresh.
_RESTART_SECONDS = 30
# The keys of a puzzle and of its questions that would tell a student something about an answer.
_REVEALING_KEYS = ("hints", "rubric", "intended", "right")
# Those that change no answer.
_COSMETIC_KEYS = ("title", "story", "order", "source", "hints")

# The files that decide what the libraries of the runtime are.
_RECIPE = ("publishing.py", "package.json", "package-lock.json", "wheels.txt", "precompile.mjs")
_PYTHON, _PLATFORMS = "3.14", ("pyemscripten_2026_0_wasm32", "win_amd64")
_FROM_NPM = {
    "pyodide": ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"),
    "highs/build": ("highs.mjs", "highs.wasm"),
}
# Pyodide needs its own copy of the standard library to run the compiler, but the site does not.
_STDLIB = "python_stdlib.zip"
# Folders and files of Python, numpy and pydantic that the browser never loads. Of hypspace it gets all.
_UNUSED = """
    _pyrepl multiprocessing pydoc_data unittest wsgiref xmlrpc dom sqlite3 _pyio.py bdb.py cookiejar.py
    doctest.py ftplib.py imaplib.py mailbox.py optparse.py pdb.py pickletools.py plistlib.py poplib.py
    pstats.py pydoc.py smtplib.py tests testing f2py fft polynomial random _pyinstaller v1 mypy.py
    cp[01789]*.py iso8859_*.py mac_*.py robotparser.py tabnanny.py wave.py
    *.pyi *.pyd *.pxd *.[ach] *_tests.*.so _simd.*.so RECORD
"""
_PROGRAM_SECONDS = 900


@dataclass(frozen=True)
class Site(Result):
    """A published folder, with its puzzles' names. Each assignment has one of the `link_files`."""

    title = "A published site"

    folder: Path
    puzzles: tuple[str, ...]
    students: int
    link_files: tuple[Path, ...]

    @property
    def links(self) -> Path | None:
        """The file that lists each student's link, of the first assignment."""
        return next(iter(self.link_files), None)

    def blocks(self) -> Iterator[Block]:
        counts = {"puzzle": len(self.puzzles), "homework sheet": self.students}
        held = " and ".join(plural(count, noun) for noun, count in counts.items() if count)
        yield Text(f"Wrote {self.folder}, with {held}. Copy it to any web space, or try it here:")
        yield Text(f'  python -m http.server --bind 127.0.0.1 --directory "{self.folder}"')
        for file in self.link_files:
            yield Text(f"Each student's link is in {file}. It holds names, so do not publish it.")

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "folder", "puzzles", "students", "links", "link_files")


def publish(sources: FileName | Iterable[FileName] = (), *, output: FileName, url: str = "") -> Site:
    """Write a static site of puzzles and assignments, or by default of the built-in course.

    A source is a puzzle, a folder of puzzle files, or the folder of an assignment. `url` is where the site
    will be, for the students' links.
    """
    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    assignments = [load_assignment(each) for each in given if has_record(each)]
    others = [each for each in given if not has_record(each)]
    puzzles = _named(_puzzle_files(others) if given else (each.name for each in course().puzzles))
    folder = Path(output).expanduser()
    _check_folder(folder, [*given, *(each.folder for each in assignments)])
    files = {folder / name: content for name, content in _site_files(puzzles, assignments).items()}
    stale = _published_before(folder, files) - set(files)
    # Names stay with the assignment, since all that is near the site may be public.
    links = {each.folder / LINKS: _links(each, url) for each in assignments}
    write_together({**files, **links})
    for path in sorted(stale, reverse=True):
        remove(path)
    return Site(folder, tuple(puzzles), sum(len(each.students) for each in assignments), tuple(links))


def _puzzle_files(sources: Iterable[FileName]) -> Iterator[FileName]:
    for source in sources:
        if not Path(source).is_dir():
            yield source
        elif found := sorted(Path(source).glob("*.toml")):
            yield from found
        else:
            raise InputError(f"{source} holds no puzzle files and no assignment; name a folder that does")


def _named(sources: Iterable[FileName]) -> dict[str, Puzzle]:
    """Each puzzle under the name that its link has."""
    puzzles: dict[str, Puzzle] = {}
    for source in sources:
        stem = re.sub(r"[^a-z0-9]+", "-", Path(source).stem.lower()).strip("-") or "puzzle"
        names = [stem, *(f"{stem}-{n}" for n in range(2, len(puzzles) + 2))]
        puzzles[next(name for name in names if name not in puzzles)] = load_puzzle(source)
    return puzzles


def _check_folder(folder: Path, sources: Iterable[FileName]) -> None:
    if not folder.resolve().parent.is_dir():
        raise InputError(f"cannot write {folder}: there is no folder {folder.parent}; make it first")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cannot write {folder}: it is a file; give the name of a folder")
    for source in map(Path, sources):
        if source.exists() and source.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{source} is inside {folder}, and would be published whole; use another folder")


def _site_files(puzzles: dict[str, Puzzle], assignments: Sequence[Assignment]) -> dict[str, str | bytes]:
    """Each file of the site, by its path there."""
    pages = {
        # A new story or hint keeps the students' progress, and any other change starts it afresh.
        name: puzzle_page(puzzle, name=name, identity=name + tomli_w.dumps(_without(_COSMETIC_KEYS, puzzle)))
        for name, puzzle in puzzles.items()
    }
    texts = {f"puzzles/{name}.json": json.dumps(page) for name, page in pages.items()}
    for assignment in assignments:
        for student in assignment.students:
            sheet = assignment.puzzle(student.id)
            own = [_to_hand_in(each, len(student.texts) > 1) for each in sheet.puzzles]
            page = sheet_page(assignment.title, own) | {"assignment": assignment.id}
            texts[f"students/{student_file(student.token)['name']}.json"] = json.dumps(page)
    # Some hosts list a folder that has no index.
    if assignments:
        texts["students/index.html"] = ""

    code = runtime_files() | {file: (_STATIC / file).read_bytes() for file in ("python.js", "worker.js")}
    code |= {file: asset(f"site/{file}").encode() for file in ("student.js", "site.css")}
    # A new runtime gets a new name, so that no browser mixes it with files that it has kept.
    name = f"runtime-{_fingerprint(code.values())}"
    size = sum(len(content) for file, content in code.items() if not file.endswith((".js", ".css")))
    runtime = {"folder": name, "size": size, "seconds": _RESTART_SECONDS}
    index = templates().get_template("index.html")
    texts["index.html"] = index.render(course=pages, runtime=runtime, has_homework=bool(assignments))
    # Without this file, GitHub Pages would run the site through Jekyll.
    texts[".nojekyll"] = ""
    # The explorer answers any table, and so would answer the homework.
    if not assignments:
        texts |= {each: asset(each) for each in ("page.css", "page.js")}
        loader: Any = templates().get_template("loader.html").module
        menu = json.dumps({name: puzzle.text for name, puzzle in puzzles.items()})
        _, texts["explore.html"] = live_page(menu, loader.head(runtime), loader.banner(menu)).render("")
    files = {f"{name}/{file}": content for file, content in code.items()} | texts
    return files | {_MANIFEST: "\n".join(sorted({path.partition("/")[0] for path in files}))}


def _to_hand_in(puzzle: Puzzle, is_numbered: bool) -> Puzzle:
    """A puzzle of a sheet, with only the questions that are set and nothing that tells of their answers.

    Its table is written out. If it `is_numbered`, as the second of several, its question 3 is 2.3.
    """
    keys = _without(_REVEALING_KEYS, puzzle)
    sections = {
        each.id: own for each, own in zip(parse(puzzle.text).questions, keys["questions"], strict=True)
    }
    keys["questions"] = [
        sections[each.id.partition(".")[2] if is_numbered else each.id] | {"id": each.id}
        for each in puzzle.questions
    ]
    return parse(with_table(keys, puzzle.data, None) if "formula" in keys else tomli_w.dumps(keys))


def _without(names: Sequence[str], puzzle: Puzzle) -> dict[str, Any]:
    """The keys of a puzzle's file, but for some, which its questions lose as well."""
    keys = parse_puzzle(puzzle.text)
    for section, name in product([keys, *keys.setdefault("questions", [])], names):
        section.pop(name, None)
    return keys


def _published_before(folder: Path, files: Iterable[Path]) -> set[Path]:
    """What the last site in a folder consists of. Other files there, such as a `.git` or a CNAME, stay."""
    manifest = folder / _MANIFEST
    names = {_MANIFEST, *manifest.read_text("utf-8").splitlines()} if manifest.exists() else set()
    present = {path.name for path in folder.glob("*")}
    if taken := present & {path.relative_to(folder).parts[0] for path in files} - names - {".nojekyll"}:
        raise InputError(f"{folder} has its own {listing(sorted(taken))}; publish to another folder")
    return {path for name in present & names for path in (folder / name, *(folder / name).glob("*"))}


def _links(assignment: Assignment, url: str) -> str:
    """The roster's columns with each student's link, as CSV for a mail merge."""
    address, file = url if url.endswith(("/", ".html")) else f"{url}/", assignment.folder / LINKS
    if not url:
        # The site stays where it was said to be.
        before = file.exists() and re.search(r'([^\s,;"]+)#student=', file.read_text("utf-8", "replace"))
        address = before[1] if before else "index.html"
    rows = [
        {**student.columns, "assignment": assignment.title, "link": f"{address}#student={student.token}"}
        for student in assignment.students
    ]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return for_excel(to_csv([names, *([row.get(name, "") for name in names] for row in rows)]))


def runtime_files() -> dict[str, bytes]:
    """Every file of the runtime by its name, from the cache if it is there."""
    recipe = [(_HERE / name).read_bytes() for name in _RECIPE]
    libraries = _cached(f"libraries-{_fingerprint(recipe)}", _libraries)
    sources = _own_sources()

    def pack_hypspace(scratch: Path) -> dict[str, bytes]:
        write_together({scratch / place: content for place, content in sources.items()})
        return {"hypspace.bin": _packed(scratch, libraries)}

    own = _cached(f"own-{_fingerprint([*recipe, *sources.values()])}", pack_hypspace)
    paths = sorted([*libraries.glob("[!.]*"), *own.glob("[!.]*")])
    # A browser refuses a module of an unknown type, and nginx, for one, has no type for .mjs.
    return {path.name.replace(".mjs", ".js"): path.read_bytes() for path in paths if path.name != _STDLIB}


def _fingerprint(contents: Iterable[bytes]) -> str:
    """A short name that changes whenever one of the contents does."""
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


def _cached(name: str, build: Callable[[Path], dict[str, bytes]]) -> Path:
    """A folder in the user's cache, with the files that `build` makes in a scratch folder."""
    folder = user_cache_path("hypspace") / name
    if not (folder / ".whole").exists():
        with TemporaryDirectory() as scratch:
            built = build(Path(scratch)) | {".whole": b""}
        write_together({folder / file: content for file, content in built.items()})
    return folder


def _libraries(scratch: Path) -> dict[str, bytes]:
    for name in ("package.json", "package-lock.json"):
        shutil.copy(_HERE / name, scratch)
    quick_to_fail = ["--fetch-retries=0", "--ignore-scripts", "--no-audit", "--no-update-notifier"]
    _run("fetching Pyodide and HiGHS", "npm", "ci", *quick_to_fail, cwd=scratch)
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else ["pip"]
    wheels = ["--only-binary=:all:", f"--python-version={_PYTHON}", *(f"--platform={p}" for p in _PLATFORMS)]
    pinned = ["--no-deps", "--require-hashes", "-r", _HERE / "wheels.txt"]
    _run("fetching the Python packages", *pip, "download", "--retries=1", *wheels, *pinned, "-d", scratch)

    modules, pyodide = scratch / "node_modules", scratch / "node_modules" / "pyodide"
    paths = [modules / folder / name for folder, names in _FROM_NPM.items() for name in names]
    built = {path.name: path.read_bytes() for path in (*paths, pyodide / _STDLIB)}
    for name, archives in (("stdlib", [pyodide / _STDLIB]), ("packages", list(scratch.glob("*.whl")))):
        for archive in archives:
            shutil.unpack_archive(archive, scratch / name, "zip")
        for unused in [path for pattern in _UNUSED.split() for path in (scratch / name).rglob(pattern)]:
            shutil.rmtree(unused, ignore_errors=True)
            unused.unlink(missing_ok=True)
        built[f"{name}.bin"] = _packed(scratch / name, pyodide)
    return built


def _own_sources() -> dict[Path, bytes]:
    """Each file of hypspace and of its puzzles, by its place in the package."""
    roots = {package: Path(str(resources.files(package))) for package in ("hypspace", "hypspace.puzzles")}
    return {
        Path(*package.split("."), path.relative_to(root)): path.read_bytes()
        for package, root in roots.items()
        for path in sorted(root.rglob("*"))
        if path.is_file() and path.parent.name != "__pycache__"
    }


def _packed(source: Path, pyodide: Path) -> bytes:
    """A folder, compiled, as a gzipped zip. That is a fifth smaller than a zip that compresses each file."""
    _run("compiling for the browser", "node", _HERE / "precompile.mjs", pyodide, source)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in sorted(source.rglob("*")):
            if path.is_file() and path.suffix != ".py":
                # An entry made from a name alone has no date, so the same sources give the same archive.
                archive.writestr(zipfile.ZipInfo(path.relative_to(source).as_posix()), path.read_bytes())
    return gzip.compress(content.getvalue(), mtime=0)


def _run(task: str, program: str, *arguments: object, cwd: Path | None = None) -> None:
    """Run one of the user's programs, and turn its absence or its failure into a message."""
    check_time(task)
    found = shutil.which(program)
    if found is None:
        home = "pip" if program == "pip" else "Node.js, which brings node and npm"
        raise InputError(f"{task} needs {program}, which is not on the PATH; install {home}")
    try:
        command = [found, *map(str, arguments)]
        subprocess.run(command, cwd=cwd, check=True, capture_output=True, timeout=_PROGRAM_SECONDS)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        said = (error.stderr or b"nothing").decode(errors="replace").strip().splitlines()
        advice = "use Node.js 20 or later" if program == "node" else "this needs a network, the first time"
        raise InputError(f"{task} failed; {advice}. The program said: {' '.join(said[:3])[:400]}") from None
