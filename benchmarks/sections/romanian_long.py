"""The Romanian Crosswords Competition, where a grid scores the total length of its topic words.

It needs the external data. The section fills the twelve winning patterns of 2013, then designs a
grid from scratch with the topic of 2021. To run only the design, in benchmarks/:

    python -m sections.romanian_long DATA SECONDS JOBS [SEED]
"""

import sys
from pathlib import Path

from timing import BenchmarkRunner, print_header, print_row

import cpfill
from sections.topic import count_topic_letters

FILL_SECONDS, DESIGN_SECONDS, JOBS = 20, 590, 2
ROMANIAN = cpfill.Style(
    "romanian",
    cpfill.Symmetry.NONE,
    size=(13, 13),
    entries=(0, 169),
    blocks=26,
    shortest=2,
    unchecked=(0, 1),
    unchecked_run=13,
    blocks_touch=False,
    cut_off=1,
)


def design_from_scratch(directory, seconds, jobs, seed=0):
    with cpfill.workers(jobs) as executor:
        board = cpfill.design(
            words=directory / "words.txt",
            style=ROMANIAN,
            preferred=directory / "topic-2021.txt",
            improve=seconds,
            executor=executor,
            seed=seed,
        ).board
    print_header(
        "From an empty grid, with 2021's topic", "Seconds", "Jobs", "Score", "Human winners"
    )
    print_row(seconds, jobs, sum(map(len, board.preferred)), "187 to 195")
    print(f"\n```\n{board}\n```")


def run_section(bench: BenchmarkRunner) -> None:
    if not bench.data_directory:
        print("\nThis section needs --data.")
        return
    directory = bench.data_directory / "romanian"
    lists = ["-w", directory / "words.txt", "--prefer", directory / "topic-2013.txt"]
    print_header(
        f"2013's patterns after {FILL_SECONDS} s; the winners had 175 to 184", "Pattern", "Score"
    )
    for path in sorted(directory.glob("2013-*.txt")):
        print_row(path.stem, count_topic_letters(bench, "fill", path, *lists, seconds=FILL_SECONDS))
    design_from_scratch(directory, DESIGN_SECONDS, JOBS)


if __name__ == "__main__":
    design_from_scratch(Path(sys.argv[1]) / "romanian", *map(int, sys.argv[2:]))
