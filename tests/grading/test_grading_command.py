"""`cpfill test` with real subprocesses: output formats, limits, reports and saved failures."""

import csv
import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from bugs import CORRECT_SOURCE, inject_bug
from support.commands import run_command

import cpfill
from cpfill.grading.runner import join_command, split_command

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")

PYTHON = f"{shlex.quote(sys.executable)} -S"
CAT = cpfill.Blackout("CAT", [3], ["cat"])  # a minimal case
DOWN = cpfill.Blackout("C A T", [3], ["cat"])
ONLY_DOWN = ("--cases", 0, "--no-gc", "--puzzle", "down.txt", "-w", "cat.txt")  # needs no shrinking
COUNT, BOARD = r"Number of solution(s): 1\n", r"Board:\nCAT\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Change to a temporary directory, and check that runs leave its `scratch` empty."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    monkeypatch.chdir(tmp_path)
    Path("right.py").write_text(CORRECT_SOURCE)
    Path("wrong.py").write_text(inject_bug("last-row"))
    Path("down.txt").write_text("+3\nC\nA\nT\n")
    Path("cat.txt").write_text("CAT\n")
    yield
    assert not list((tmp_path / "scratch").iterdir())


def grade_script(script, **options):
    """Return the failure of `script` on the puzzle CAT. Other puzzles use the correct program."""
    fallback = f'[ "$(cat "$2")" = "+3\nCAT" ] || exec {PYTHON} {Path("right.py").resolve()} "$@"'
    Path("run.sh").write_text(f"{fallback}\n{script}\n")
    return cpfill.grade("sh run.sh", cases=0, puzzles=[CAT], gc=False, **options).grades[0].failure


def create_print_script(count, boards):
    return f"printf '{count}'; [ $4 = count_only ] || printf '{boards}'"


@pytest.mark.parametrize(
    "script",
    [
        create_print_script(COUNT, r"Board\nCAT"),
        create_print_script(r"Number of solution(s): 1\r\n", r"Board:\r\nCAT\r\n\r\n\r\n"),
        create_print_script(r"Number of solution(s): 1 \n", r"\nBoard: \nCAT \n"),
        f"{create_print_script(COUNT, BOARD)}; seq 100000 >&2; cat; echo x > left-over",
    ],
)
def test_insignificant_output_differences_pass(script):
    assert grade_script(script) is None


@pytest.mark.parametrize(
    ("script", "kind", "expected_message"),
    [
        (f"printf '{BOARD}{COUNT}'", "format fault", "the count must come first"),
        (
            create_print_script(r"1 solution\n", BOARD),
            "format fault",
            "the first line is '1 solution'",
        ),
        (create_print_script(COUNT, r"CAT\n"), "format fault", "line 2 is 'CAT', not \"Board:\""),
        (create_print_script(COUNT, r"Board:\nC A T\n"), "format fault", "not a row of 3 cells"),
        (create_print_script(COUNT, r"Board:\n"), "format fault", "fewer than 1 row"),
        (create_print_script(COUNT, ""), "format fault", "the count is 1, but it printed 0 boards"),
        (f"printf '{COUNT}{BOARD}'", "format fault", "count_only prints only the count"),
        (r"printf '\377\000'", "format fault", "not text"),
        (
            create_print_script(r"Number of solution(s): 2\n", BOARD * 2),
            "wrong answer",
            "printed 2 times",
        ),
        (
            create_print_script(COUNT, r"Board:\nCOT\n"),
            "wrong answer",
            "has O where the grid has A",
        ),
        (f"{create_print_script(COUNT, BOARD)}; exit 3", "crash", "exit status 3"),
        ("kill -SEGV $$", "crash", "SIGSEGV"),
        ("yes", "too much output", "far more"),
        ("yes >&2", "too much output", "far more"),
    ],
)
def test_failure_kinds_are_classified(script, kind, expected_message):
    failure = grade_script(script)
    assert failure.kind == kind and expected_message in failure.reasons[0]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_for_exit(pids):
    deadline = time.monotonic() + 5
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return bool(pids) and not any(map(is_running, pids))


def read_pids():
    return list(map(int, Path("pids").read_text().split())) if Path("pids").exists() else []


def test_timeout_kills_process_tree():
    record = f"echo $! >> {Path('pids').resolve()}"
    daemon = f"{PYTHON} -c 'import os, time; os.setsid(); time.sleep(60)'"
    failure = grade_script(
        f"trap '' TERM; sleep 60 & {record}; {daemon} & {record}; wait", run_limit=1
    )
    assert failure.kind == "time-out" and wait_for_exit(read_pids())


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_terminates_tested_program(signal_number, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(Path("scratch").resolve()))
    Path("stuck.sh").write_text(f"echo $$ >> {Path('pids').resolve()}; exec sleep 60")
    command = [sys.executable, "-m", "cpfill", "test", "sh stuck.sh", "--cases", "1"]
    with subprocess.Popen([*command, "--run-limit", "60"], stderr=subprocess.PIPE) as process:
        while not read_pids() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal_number)
        assert process.wait(20) == 130
    assert wait_for_exit(read_pids())


@pytest.mark.parametrize("program", ["right.py", "./right.py", "-m right", "'my folder/a b.py'"])
def test_relative_paths_are_resolved(program):
    Path("my folder").mkdir()
    Path("my folder/a b.py").write_text(CORRECT_SOURCE)
    assert run_command("test", f"{PYTHON} {program}", *ONLY_DOWN).status == 0


def test_executable_path_is_not_split():
    program = Path("Ann O'Neil/a.out")
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {PYTHON} {Path("wrong.py").resolve()} "$@"')
    program.chmod(0o755)
    result = run_command("test", program, *ONLY_DOWN, "--save", "saved")
    assert result.status == 1 and "wrong answer" in result.out
    assert shlex.split(result.out.splitlines()[-1])[0] == str(program)


def test_time_limit_applies_to_whole_command():
    result = run_command(
        "test", "sh -c 'sleep 60'", "--cases", 1, "--run-limit", 60, "--time-limit", 0.5
    )
    assert (result.status, result.out) == (3, "") and "0 of 1 graded" in result.err


def test_cancellation_keeps_recorded_failure():
    """The first case fails, and the second hangs."""
    solver = cpfill.Solver(
        progress=lambda progress: "run 1 " in progress.activity and solver.cancel()
    )
    program = "sh -c 'grep -q CAT $1 || sleep 60'"
    puzzles = [CAT, cpfill.Blackout("DOG", [3], ["dog"])]
    report = solver.grade(program, cases=0, puzzles=puzzles, gc=False)
    assert report.status == "interrupted" and report.grades[0].failure.case.rows == ("CAT",)


@pytest.mark.parametrize(
    ("program", "expected_message"),
    [
        ("right.py", "it is not executable"),
        ("./nothing", "no such program"),
        ("python3 'right.py", "No closing quotation"),
        (f"{PYTHON} nothing.py", "can't open file"),
        (f"{PYTHON} -c 'def main(:'", "SyntaxError"),
    ],
)
def test_start_failure_is_a_verdict(program, expected_message):
    result = run_command("test", program, "--cases", 2)
    assert result.status == 1 and "FAIL (could not be started)" in result.out
    assert expected_message in result.out


def test_windows_command_keeps_backslashes_and_drops_quotes(monkeypatch):
    arguments = [r"C:\Program Files\Python\python.exe", r"O'Neil\hw6.py", "--name=a b"]
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        command = r""" "C:\Program Files\Python\python.exe" O'Neil\hw6.py --name="a b" """
        results = split_command(command), split_command(join_command(arguments))
    assert results == (arguments, arguments)


def test_each_failure_is_saved():
    Path("two.py").write_text(inject_bug("wrong-label", "last-row"))
    report = cpfill.grade(f"{PYTHON} two.py", cases=0, puzzles=[DOWN], gc=False)
    commands = report.save("saved")
    assert [directory.name for directory in commands][1:] == ["failure-2"]
    for directory, command in commands.items():
        rerun = subprocess.run(shlex.split(command), capture_output=True)
        assert rerun.stdout == (directory / "got.txt").read_bytes()


def test_shell_syntax_is_not_interpreted():
    assert run_command("test", f"{PYTHON} right.py > made; touch made", *ONLY_DOWN).status == 1
    assert not Path("made").exists()


def test_cpfill_blackout_passes():
    assert run_command("test", "cpfill-blackout", *ONLY_DOWN)[:2] == (
        0,
        "cpfill-blackout: PASS (1 case)\n",
    )


def test_saved_failure_is_reproducible():
    arguments = ("test", f"{PYTHON} wrong.py", *ONLY_DOWN, "--save", "saved")
    result = run_command(*arguments)
    [directory] = Path("saved").iterdir()
    rerun = subprocess.run(shlex.split(result.out.splitlines()[-1]), capture_output=True)
    assert result.status == 1 and rerun.stdout == (directory / "got.txt").read_bytes()
    files = directory / "words.txt", directory / "grid.txt"
    reference = run_command(*files, "all_solutions", "print_boards", dropin=True)
    assert reference.out == (directory / "expected.txt").read_text()
    assert "--force" in run_command(*arguments).err
    assert (
        "being read" in run_command(*arguments, "--force", "--puzzle", files[1], "-w", files[0]).err
    )


def test_multi_program_report_escapes_formulas():
    Path("=1+1").write_text("#!/bin/sh\necho '=SUM(A1);=2'; printf '\\033[2J' >&2")
    Path("=1+1").chmod(0o755)
    programs = [f"{PYTHON} right.py", "./=1+1", "=missing", "\t@absent"]
    result = run_command("test", *programs, "--cases", 2, "-o", "report.csv")
    assert result.status == 1 and "\x1b" not in result.out
    assert result.out.split("\nprogram")[1].splitlines()[1].split()[-3:] == [
        "2/2",
        "2.00/2",
        "pass",
    ]
    with open("report.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[1] for row in rows] == [
        "result",
        "pass",
        "format fault",
        *["could not be started"] * 2,
    ]
    parts = [part for row in rows for cell in row for part in cell.split(";")]
    assert not [part for part in parts if part.strip().startswith(("=", "+", "-", "@"))]


def test_json_contains_failure_and_category_counts():
    document = json.loads(
        run_command("test", f"{PYTHON} wrong.py", "--cases", 6, "--format", "json").out
    )
    [program] = document["programs"]
    assert not document["passed"] and program["failure"]["kind"] == "wrong answer"
    assert [kind["passed"] + kind["failed"] for kind in program["kinds"].values()] == [1] * 6


def test_timing_table_includes_cpfill_baseline(monkeypatch):
    monkeypatch.setattr("cpfill.grading.ladder.LADDER_SIZES", [(4, 2)])
    result = run_command("test", f"{PYTHON} right.py", "--cases", 0, "--timing", "--no-gc")
    *_, header, one_solution, all_solutions = (line.split() for line in result.out.splitlines())
    assert header[:6] == ["puzzle", "words", "lengths", "mode", "solutions", "cpfill"]
    assert (result.status, one_solution[3:5], all_solutions[3]) == (
        0,
        ["one_solution", "1"],
        "all_solutions",
    )
    assert float(all_solutions[5]) > 0 < float(all_solutions[6])


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["sh", "--weight", "edges"], "KIND=POINTS"),
        (["sh", "--weight", "edge=1"], "--weight has the unknown kind 'edge'"),
        (["sh", "--weight", "edges=nan"], ">= 0"),
        (["sh", "--job", "fill", "--timing"], "--timing requires --job blackout"),
        (["sh", "sh", "--gradescope", "results.json"], "exactly one program"),
        (["--cases", 1], "PROGRAM"),
        (["sh", "--cases", 0], "--cases is 0"),
        (["sh", "--puzzle", "right.py"], "must be used together"),
        (["sh", "-o", "report.xls"], ".csv, .json or .xml"),
        (["sh", "--save", "right.py"], "not a directory"),
        (["sh", "--run-limit", 0], "--run-limit"),
        (["sh", "--time-limit", -1], "--time-limit"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, expected_message):
    result = run_command("test", *arguments)
    assert result.status == 2 and expected_message in result.err


@pytest.mark.parametrize("options", [{"programs": 3}, {"programs": "sh", "puzzles": ["a.txt"]}])
def test_api_rejects_wrong_types(options):
    with pytest.raises(TypeError, match=list(options)[-1]):
        cpfill.grade(**options)
