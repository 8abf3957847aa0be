"""Files for a course: JUnit XML, Gradescope's results.json, and exported cases."""

import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bugs import inject_bug
from support.commands import run_command

import cpfill

PYTHON = f"{shlex.quote(sys.executable)} -S"
YOURS = ("--cases", 0, "--no-gc", "--puzzle", "across.txt", "-w", "cat.txt")
YOURS += ("--puzzle", "down.txt", "-w", "dog.txt")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wrong.py").write_text(inject_bug("last-row"))
    Path("across.txt").write_text("+3\nCAT\n")
    Path("down.txt").write_text("+3\nD\nO\nG\n")
    Path("cat.txt").write_text("cat\n")
    Path("dog.txt").write_text("dog\n")


def test_junit_has_a_suite_per_program_and_a_test_per_case():
    run_command("test", f"{PYTHON} wrong.py", "./<missing>\x01", *YOURS, "-o", "report.xml")
    root = ElementTree.parse("report.xml").getroot()
    counts = [[suite.get(name) for name in ("tests", "failures", "errors")] for suite in root]
    assert root.tag == "testsuites" and counts == [["2", "1", "0"], ["2", "0", "2"]]
    assert "DOG" in root.find("*/testcase[@name='yours-2']/failure").get("message")
    assert root.find("*/*/error").get("type") == "could not be started"


@pytest.mark.parametrize(("program", "score"), [(f"{PYTHON} wrong.py", 2.5), ("./missing", 0)])
def test_gradescope_scores_are_weighted(program, score):
    run_command("test", program, *YOURS, "--weight", "yours=5", "--gradescope", "results.json")
    document = json.loads(Path("results.json").read_text())
    report, test = document["tests"]
    assert (document["score"], test["score"], test["max_score"]) == (score, score, 5)
    assert report["status"] == "failed" and "FAIL" in report["output"]


def test_kind_with_weight_zero_is_left_out():
    directories = cpfill.export_cases("cases", cases=3, weights={"repeats": 0})
    assert sorted(directory.name for directory in directories) == ["alphabet-1", "inside-1"]


@pytest.mark.parametrize(
    ("options", "expected_words"),
    [
        ("--puzzle across.txt -w cat.txt --puzzle down.txt -w dog.txt", ["CAT", "DOG"]),
        ("-w cat.txt --puzzle across.txt -w dog.txt --puzzle down.txt", ["CAT", "DOG"]),
        ("--puzzle across.txt --puzzle down.txt -w cat.txt -w dog.txt", ["CAT DOG"] * 2),
        ("--puzzle across.txt -w cat.txt --puzzle down.txt", ["CAT"] * 2),
    ],
)
def test_puzzles_are_paired_with_word_lists(options, expected_words):
    assert run_command("test", "--cases", 0, "--export", "cases", *options.split()).status == 0
    texts = [Path(f"cases/yours-{number}/words.txt").read_text() for number in (1, 2)]
    assert [" ".join(sorted(text.split())) for text in texts] == expected_words


@pytest.mark.parametrize("job", ["blackout", "fill"])
def test_correct_program_matches_exported_outputs(job):
    Path("right.py").write_text(inject_bug(job=job), encoding="utf-8")
    assert run_command("test", "--job", job, "--cases", 3, "--export", "cases").status == 0
    rows = list(csv.DictReader(Path("cases/runs.csv").read_text().splitlines()))
    assert len({row["case"] for row in rows}) == 3
    for row in rows:
        command = [sys.executable, "-S", "../right.py", *row["arguments"].split()]
        output = subprocess.check_output(command, cwd="cases", encoding="utf-8")
        expected = Path("cases", row["expected"]).read_text(encoding="utf-8")
        if row["compare"] == "any-one":
            assert output.partition("Board:\n")[2] or job == "fill"
            assert output.rpartition("Board:\n")[2] in expected
        else:  # the program sorts its boards, as the export does
            assert output == expected
    assert "--force" in run_command("test", "--job", job, "--cases", 3, "--export", "cases").err


def test_fill_job_takes_a_structure_with_an_unused_cell():
    Path("right.py").write_text(inject_bug(job="fill"), encoding="utf-8")
    Path("structure.txt").write_text("___#_\n")
    puzzles = [("structure.txt", "cat.txt"), cpfill.Fill("--- -## -##", ["cat"])]
    report = cpfill.grade(f"{PYTHON} right.py", job="fill", cases=0, puzzles=puzzles)
    assert report.grades[0].total == (2, 0, 2)
