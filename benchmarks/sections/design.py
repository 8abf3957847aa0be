"""Designing grids in each style and symmetry, around words drawn at random or published themes."""

import json
import random
import statistics
from collections import defaultdict

from timing import BenchmarkRunner, print_header, print_row

import cpfill

THEME_COUNT = 7  # per row; the `design_long` section uses more
SEED = 1
TIMEOUT, QUICK_SECONDS = 20, 5
# Published themes have three to five entries, and about this many letters between them.
THEME_LETTERS = range(30, 60)


def sample_paired_lengths(rng):
    """Sample three to five lengths that can be placed symmetrically in a 15x15."""
    while True:
        count = rng.randint(3, 5)
        half = [rng.randint(9, 15) for _ in range(count // 2)]
        lengths = [*half, *[rng.choice((9, 11, 13, 15))] * (count % 2), *half[::-1]]
        if sum(lengths) in THEME_LETTERS:
            return lengths


def create_length_sampler(lengths, min_count, max_count):
    return lambda rng: rng.choices(lengths, k=rng.randint(min_count, max_count))


REQUESTS = {
    "american": ([], sample_paired_lengths),
    "american, down": (["--down"], sample_paired_lengths),
    "american, mirror": (["--symmetry", "mirror"], create_length_sampler((9, 11, 13, 15), 3, 4)),
    "american, no symmetry": (["--symmetry", "none"], create_length_sampler(range(8, 15), 3, 4)),
    "british": (["--style", "british"], create_length_sampler(range(5, 13), 3, 8)),
    "barred": (["--style", "barred"], create_length_sampler(range(5, 12), 2, 5)),
}


def sample_themes(words, sample_lengths, count):
    rng, by_length, themes = random.Random(SEED), defaultdict(list), []
    for word in sorted(words.scores):
        by_length[len(word)].append(word)
    while len(themes) < count:
        theme = [rng.choice(by_length[length]) for length in sample_lengths(rng)]
        if len(set(theme)) == len(theme):
            themes.append(theme)
    return themes


def measure_designs(bench: BenchmarkRunner, title, themes, options):
    """Print a row with the success count, the times and the mean score for `themes`."""
    seconds, scores = [], []
    for theme in themes:
        arguments = ["design", *theme, *options, "--format", "json", "--time-limit", TIMEOUT]
        timing = bench.time_cpfill(*arguments, timeout=TIMEOUT + 5, run_count=1)
        if timing.status == 0:
            entries = json.loads(timing.output)["solutions"][0]["entries"]
            scores.append(statistics.mean(e["score"] for e in entries if e["score"] is not None))
            seconds.append(timing.seconds)
    counts = (len(themes), len(seconds), sum(elapsed <= QUICK_SECONDS for elapsed in seconds))
    figures = (statistics.median(seconds), max(seconds), statistics.mean(scores)) if scores else ()
    print_row(title, *counts, *(f"{figure:.1f}" for figure in figures))


def run_section(bench: BenchmarkRunner, count: int = THEME_COUNT) -> None:
    path = bench.data_directory and bench.data_directory / "words" / "cwl50.dict"
    words = cpfill.read_words(path) if path else cpfill.builtin_words()
    word_options = ["-w", path] if path else []
    print_header(
        f"Designing a grid with {path.name if path else 'the built-in list'}",
        *("Request", "Tried", "Designed", f"Within {QUICK_SECONDS} s"),
        *("Median seconds", "Slowest", "Mean score"),
    )
    for title, (options, sample_lengths) in REQUESTS.items():
        measure_designs(
            bench, title, sample_themes(words, sample_lengths, count), [*options, *word_options]
        )
    if bench.data_directory:
        published = [
            line.split() for line in (bench.data_directory / "themes.txt").read_text().splitlines()
        ]
        measure_designs(bench, "published themes", published[:count], word_options)
        measure_designs(bench, "published themes, built-in list", published[:count], [])
