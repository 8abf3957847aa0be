"""Counting the fills of a 15×15 grid's centre, compared with the times recorded for Orca.

Each grid with a seed is also counted with other seed letters, for which Orca has no recorded time.
It needs the external data.
"""

import csv

from timing import BenchmarkRunner, print_header, print_row

from sections.exhaustive import parse_fill_count, time_count, write_scratch_file

TIMEOUT = 120
OTHER_SEEDS = {"ONDA": ["ETHE", "INGA"], "RECORDBREAKER": ["WORKINGMEMORY"]}


def run_section(bench: BenchmarkRunner) -> None:
    if not bench.data_directory:
        raise SystemExit("this section needs --data")
    directory = bench.data_directory / "wild"
    print_header("Part of a grid", "grid", "fills", "--count", "Orca, recorded", "0.2.0, recorded")
    for case in csv.DictReader((directory / "PEERS.tsv").read_text().splitlines(), delimiter="\t"):
        grid, words = directory / case["grid"], bench.data_directory / "words" / case["words"]
        timing = time_count(bench, grid, words, timeout=TIMEOUT)
        if timing.is_finished and parse_fill_count(timing) != f"{int(case['fills']):,}":
            raise SystemExit(f"{grid.name}: {parse_fill_count(timing)} fills, not {case['fills']}")
        recorded = case["orca_seconds"], case["seconds_at_2794392"]
        print_row(grid.stem, parse_fill_count(timing), timing, *recorded)
        for seed in OTHER_SEEDS.get(grid.stem.upper(), ()):
            rows = grid.read_text().replace(grid.stem.upper(), seed).split()
            variant = write_scratch_file(bench, "grid.txt", rows)
            timing = time_count(bench, variant, words, timeout=TIMEOUT)
            print_row(f"{grid.stem} with {seed}", parse_fill_count(timing), timing, "-", "-")
