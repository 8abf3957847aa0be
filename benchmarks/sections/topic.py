"""Topic letters that `fill --prefer` and `design --prefer` pack into a 15x15 in the same time."""

import json
import random
import statistics

from timing import BenchmarkRunner, print_header, print_row

import cpfill

SEED = 1
IMPROVE_SECONDS = 5
PATTERN_COUNT = 3
TOPIC_SIZES = (60, 200)


def count_topic_letters(bench: BenchmarkRunner, *arguments, seconds):
    """Return the number of topic letters in the command's board, or 0 without a board."""
    options = ["--improve", seconds, "--format", "json"]
    timing = bench.time_cpfill(*arguments, *options, timeout=seconds + 60, run_count=1)
    boards = json.loads(timing.output)["solutions"] if timing.status == 0 else [{}]
    return sum(map(len, boards[0].get("preferred", ())))


def iter_daily_patterns(bench: BenchmarkRunner):
    """Yield files of published patterns if the data has them, else of built-in templates."""
    directory = bench.data_directory and bench.data_directory / "grids" / "newspaper"
    grids = [template.grid for template in cpfill.read_templates(directory).values()]
    dailies = [grid for grid in grids if grid.height == grid.width == 15]
    for number, grid in enumerate(random.Random(SEED).sample(dailies, PATTERN_COUNT)):
        path = bench.scratch_directory / f"pattern{number}.txt"
        path.write_text(f"{grid}\n")
        yield path


def run_section(bench: BenchmarkRunner) -> None:
    word_options = (
        ["-w", bench.data_directory / "words" / "cwl50.dict"] if bench.data_directory else []
    )
    common_words = sorted(w for w, score in cpfill.builtin_words().scores.items() if score >= 50)
    patterns, topic = list(iter_daily_patterns(bench)), bench.scratch_directory / "topic.txt"
    print_header(
        f"Topic letters in a 15x15 after {IMPROVE_SECONDS} s",
        *("Topic", f"`fill`, mean of {PATTERN_COUNT} patterns", "`design`", "Ratio"),
    )
    for size in TOPIC_SIZES:
        topic.write_text("\n".join(random.Random(SEED).sample(common_words, size)))
        options = ["--prefer", topic, *word_options]
        fills = [
            count_topic_letters(bench, "fill", path, *options, seconds=IMPROVE_SECONDS)
            for path in patterns
        ]
        filled = statistics.mean(fills)
        designed = count_topic_letters(bench, "design", *options, seconds=IMPROVE_SECONDS)
        print_row(f"{size} everyday words", f"{filled:.0f}", designed, f"{designed / filled:.2f}")
