"""Each command and its API call, on a typical input and on one about ten times as large."""

import random

from generators import generate_blackout, list_common_words, write_blackout, write_lines
from timing import BenchmarkRunner, print_header, print_row

import cpfill
from cpfill.construct.theme.builtin_templates import load_builtin_templates

TIMEOUT = 30
BLACKOUT = "cpfill.Blackout.read('{blackout}', '{words}')"
FILL = "cpfill.Fill.read('{grid}')"
# A command's arguments, and the call that does the same.
CALLS = {
    "a blackout board": ("solve {blackout} -w {words}", f"cpfill.solve({BLACKOUT})"),
    "count": ("solve {blackout} -w {words} --count", f"cpfill.count({BLACKOUT})"),
    "list 1,000": (
        "solve {blackout} -w {words} --limit 1000",
        f"list(cpfill.solutions({BLACKOUT}, limit=1000))",
    ),
    "sample 10": ("solve {blackout} -w {words} --sample 10", f"cpfill.sample({BLACKOUT}, 10)"),
    "verify a board": (
        "solve {blackout} -w {words} --verify {board}",
        f"cpfill.check_output({BLACKOUT}, '{{board}}')",
    ),
    "export": (
        "solve {blackout} -w {words} --export {out}.cnf --force",
        f"cpfill.export({BLACKOUT}, '{{out}}.cnf', force=True)",
    ),
    "no solution, and why": (
        "solve {blackout} -w {words} --symmetric",
        "cpfill.solve(cpfill.Blackout.read('{blackout}', '{words}', symmetric=True))",
    ),
    "make": (
        "make --size {side} --entries {entries} --decoys {entries} --seed 1",
        "cpfill.make(size={side}, entries={entries}, decoys={entries}, seed=1)",
    ),
    "crisscross, size auto": ("place -w {few}", "cpfill.solve(cpfill.Place.empty('{few}'))"),
    "fill": ("fill {grid}", f"cpfill.solve({FILL})"),
    "suggest": ("fill {grid} --suggest 1A", f"cpfill.suggest({FILL}, '1A')"),
    "convert to PDF": (
        "convert {grid} {out}.pdf --force",
        "cpfill.convert('{grid}', '{out}.pdf', force=True)",
    ),
}


def generate_inputs(
    bench: BenchmarkRunner, side: int, entries: int, tiles: int
) -> dict[str, object]:
    words, directory = list_common_words(60_000), bench.scratch_directory / str(side)
    directory.mkdir()
    letters, lengths = generate_blackout(side, entries, words, random.Random(side))
    pattern = str(
        next(grid for grid in load_builtin_templates().values() if grid.width == 15)
    ).split()
    band = ["#".join([line] * tiles) for line in pattern]
    tiled = ([*band, "#" * len(band[0])] * tiles)[:-1]
    crisscross_words = random.Random(side).sample(
        [word for word in words[:10_000] if len(word) > 2], entries
    )
    return {
        "side": side,
        "entries": entries,
        "words": write_lines(directory / "words.txt", *words),
        "blackout": write_blackout(directory / "blackout.txt", letters, lengths),
        "board": write_lines(
            directory / "board.txt", cpfill.solve(cpfill.Blackout(letters, lengths, words)).board
        ),
        "grid": write_lines(directory / "grid.txt", *tiled),
        "few": write_lines(directory / "few.txt", *crisscross_words),
        "out": directory / "out",
    }


def run_section(bench: BenchmarkRunner) -> None:
    sizes = generate_inputs(bench, 16, 22, 1), generate_inputs(bench, 50, 220, 3)
    columns = ["Command, s", "API, s", "MB"]
    print_header(
        "Usual size, then ten times", "Job", *columns, *(f"10×: {name}" for name in columns)
    )
    for job, (command, call) in CALLS.items():
        cells = []
        for values in sizes:
            timing = bench.time_cpfill(*command.format(**values).split(), timeout=TIMEOUT)
            api = bench.time_python(f"import cpfill; {call.format(**values)}", timeout=TIMEOUT)
            if api.status not in (0, None):
                raise SystemExit(api.errors)
            cells += [timing, api, f"{timing.megabytes:.0f}"]
        print_row(job, *cells)
