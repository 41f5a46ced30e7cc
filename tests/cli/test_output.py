import os
import subprocess
import sys

import pytest

import hypspace as hs

CHECK = ["check", "four-features", "--rule"]
HYPSPACE = [sys.executable, "-m", "hypspace"]


def test_a_file_takes_the_place_of_printing_and_the_status_stays(cli, tmp_path):
    run = cli(*CHECK, "x4", "-o", tmp_path / "out.md")
    assert (run.status, run.out) == (1, "") and "wrote" in run.err
    assert "wrong on 1 of 7" in (tmp_path / "out.md").read_text(encoding="utf-8")


def test_json_is_printed_while_a_file_is_written(cli, tmp_path):
    assert cli(*CHECK, "x4", "--json", "-o", tmp_path / "out.tex", "--fragment").json["fits"] is False
    assert "documentclass" not in (tmp_path / "out.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize("flags", [["--figure", "tree"], ["--fragment"]])
def test_flags_about_a_file_need_one(cli, flags):
    run = cli(*CHECK, "x4", *flags)
    assert run.status == 2 and "add -o FILE" in run.err


def test_a_bad_ending_is_refused_before_the_work_starts(cli, tmp_path):
    run = cli(*CHECK, "no such (rule", "-o", tmp_path / "out.docx")
    assert run.status == 2 and "names no format" in run.err


def test_a_command_never_writes_over_a_file_that_it_reads(cli, tmp_path):
    source = tmp_path / "table.txt"
    source.write_text("a,y\n0,0\n1,1\n")
    assert cli("check", source, "--rule", "a", "-o", source).status == 2
    assert source.read_text() == "a,y\n0,0\n1,1\n"


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_is_no_error(flags):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*HYPSPACE, *CHECK, "x4 and not x2", *flags]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (run.returncode, run.stderr) == (0, b"")


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_console_gets_a_rule_that_still_parses(encoding):
    rule = "(x1 -> not x2) and (x3 xor x4) or (x1 <-> x3)"
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    run = subprocess.run([*HYPSPACE, *CHECK, rule], capture_output=True, env=environment, check=False)
    line = next(line for line in run.stdout.decode(encoding).splitlines() if " is wrong" in line)
    assert hs.parse_rule(line.split(" is wrong")[0]) == hs.parse_rule(rule)
