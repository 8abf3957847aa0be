"""`cpfill test`: the time to pass a correct solver, and to detect half of the injected bugs."""

import runpy
import shlex

from timing import PYTHON, ROOT, BenchmarkRunner, print_header, print_row

BUGS = runpy.run_path(str(ROOT / "tests/grading/bugs.py"))


def run_section(bench: BenchmarkRunner) -> None:
    print_header("Testing a backtracker in Python", "Bug", "Result", "Cells when shrunk", "Seconds")
    bugs = list(BUGS["BUGS"])[:24:2]
    programs = {"none": BUGS["CORRECT_SOURCE"]} | {bug: BUGS["inject_bug"](bug) for bug in bugs}
    for seed, (bug, text) in enumerate(programs.items()):
        path, save_directory = (
            bench.scratch_directory / f"{bug}.py",
            bench.scratch_directory / f"saved-{bug}",
        )
        path.write_text(text)
        command = shlex.join([PYTHON, str(path)])
        timing = bench.time_cpfill(
            "test", command, "--seed", seed, "--save", save_directory, run_count=1
        )
        lines = [
            line for file in save_directory.glob("*/grid.txt") for line in file.read_text().split()
        ]
        cells = sum(len(line) for line in lines if line[0] not in "+!")
        print_row(bug, timing.output.partition("\n")[0].rpartition(": ")[2], cells or "", timing)
