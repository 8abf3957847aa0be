"""Reading and indexing a word list, and how its cost grows with the list."""

import random
import string

from timing import BenchmarkRunner, print_header, print_row

LINE_COUNT = 274_000  # as long as the Collaborative Word List's entries that score 50 or more
MAX_WORD_LENGTH = 21

# Indexing is building every length's bitsets, as a fill of a large grid does.
PROGRAM = """
from cpfill.formats.wordlists.read import read_words
from cpfill.model.lexicon import Lexicon
lexicon = Lexicon(read_words({path!r}).scores)
for length in range(3, {longest} + 1):
    lexicon.get_table(length).index
"""


def write_list(path, line_count):
    rng = random.Random(line_count)
    with path.open("w") as file:
        for _ in range(line_count):
            length = round(rng.triangular(3, MAX_WORD_LENGTH, 9))
            word = "".join(rng.choices(string.ascii_uppercase, k=length))
            file.write(f"{word};{rng.randint(50, 100)}\n")
    return path


def run_section(bench: BenchmarkRunner) -> None:
    lists = [
        write_list(bench.scratch_directory / f"generated-{n}.dict", n)
        for n in (LINE_COUNT, 10 * LINE_COUNT)
    ]
    if bench.data_directory:
        lists.append(bench.data_directory / "words" / "cwl50.dict")
    print_header("Reading and indexing a list", "List", "Seconds", "MB")
    for path in lists:
        timing = bench.time_python(
            PROGRAM.format(path=str(path), longest=MAX_WORD_LENGTH), run_count=7
        )
        if timing.status != 0:
            raise RuntimeError(timing.errors)
        print_row(path.name, timing, f"{timing.megabytes:.0f}")
