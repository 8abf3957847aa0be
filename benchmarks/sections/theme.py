"""Themes of many short words against the built-in templates: the whole command."""

from random import Random

from generators import list_common_words
from timing import BenchmarkRunner, print_header, print_row

OPTIONS = ("", "--symmetric", "--ordered", "--fill")
TIMEOUT = 10


def run_section(bench: BenchmarkRunner) -> None:
    short = [word for word in list_common_words(3000) if 3 <= len(word) <= 6]
    print_header("Short theme words: seconds (matches shown)", "Words", "No option", *OPTIONS[1:])
    for size in (8, 10, 12, 15):
        # Words in pairs of one length, so that --symmetric can be met.
        rng = Random(size)
        lengths = rng.choices([3, 4, 5, 6], [3, 4, 3, 1], k=size // 2) * 2 + [3] * (size % 2)
        theme = [
            word
            for length in sorted(set(lengths))
            for word in rng.sample([w for w in short if len(w) == length], lengths.count(length))
        ]
        rng.shuffle(theme)
        timings = [
            bench.time_cpfill("theme", *theme, *option.split(), timeout=TIMEOUT, run_count=1)
            for option in OPTIONS
        ]
        print_row(size, *(f"{timing} ({timing.output.count(': MATCH')})" for timing in timings))
