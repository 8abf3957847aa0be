"""Fill-ins, crisscrosses, and theme words against a thousand templates."""

import json
import random
from itertools import cycle, islice
from pathlib import Path

from generators import list_common_words, write_lines
from timing import BenchmarkRunner, Timing, print_header, print_row

import cpfill
from cpfill.construct.theme.builtin_templates import load_builtin_templates
from cpfill.puzzle.grid import OPEN

CRISSCROSSES = (20, 15), (50, 25)  # words, and the side of the grid
LIST_COUNT, TEMPLATE_COUNT = 5, 1000
THEMES = (
    "SUNFLOWER MOONSTRUCK STARLIGHT SKYSCRAPER CLOUDNINE",
    "APPLE LEMON MANGO PEACH GRAPE",
    "PEAR MELON BANANA APRICOT FIG",
)


def generate_fill_ins(bench: BenchmarkRunner) -> list[tuple[Path, Path]]:
    """Generate a 21x21 fill-in of words, and one of numbers."""
    grids = [grid for grid in load_builtin_templates().values() if grid.width == 21]
    rng, pairs = random.Random(0), []
    digits = (rng.choice("0123456789") if cell == OPEN else cell for cell in grids[1].cells)
    answers = {
        "words": grids[0].with_cells(cpfill.solve(cpfill.Fill(grids[0])).board.cells),
        "numbers": grids[1].with_cells(digits),
    }
    for kind, answer in answers.items():
        grid = write_lines(
            bench.scratch_directory / f"{len(answer.slots)}_{kind}.txt", answer.clear_letters()
        )
        pairs.append(
            (
                grid,
                write_lines(grid.with_suffix(".list"), *sorted(map(answer.get_text, answer.slots))),
            )
        )
    return pairs


def measure_fill_ins(bench: BenchmarkRunner) -> None:
    pairs = generate_fill_ins(bench)
    if bench.data_directory:
        pairs += [
            (bench.data_directory / f"fillin/puzzle{n}", bench.data_directory / f"fillin/words{n}")
            for n in (1, 5, 6)
        ]
    print_header("Fill-ins", "Puzzle", "Seconds", "API, seconds")
    for grid, words in pairs:
        api = f"import cpfill; cpfill.solve(cpfill.Place.read({str(grid)!r}, {str(words)!r}))"
        print_row(grid.stem, bench.time_cpfill("place", grid, "-w", words), bench.time_python(api))


def count_crossings(timing: Timing) -> int | str:
    for solution in json.loads(timing.output)["solutions"]:
        letters = sum(cell != OPEN for row in solution["rows"] for cell in row)
        return sum(len(entry["word"]) for entry in solution["entries"]) - letters
    return "-"


def measure_crisscrosses(bench: BenchmarkRunner) -> None:
    common = list_common_words(10_000)
    for count, side in CRISSCROSSES:
        for shortest, longest in (3, 8), (4, 9):
            pool = [word for word in common if shortest <= len(word) <= longest]
            description = (
                f"{count} common words of {shortest} to {longest} letters on {side}×{side}"
            )
            print_header(f"Crisscross: {description}", "Letters", "Crossings", "Seconds")
            for seed in range(LIST_COUNT):
                words = random.Random(seed).sample(pool, count)
                options = "--size", f"{side}x{side}", "--format", "json", "--time-limit", 15
                timing = bench.time_cpfill("place", *options, *words, run_count=1)
                print_row(len("".join(words)), count_crossings(timing), timing)


def measure_themes(bench: BenchmarkRunner) -> None:
    directory = bench.scratch_directory / "templates"
    directory.mkdir()
    patterns = [str(grid).split() for grid in load_builtin_templates().values() if grid.width == 15]
    patterns += [rows[::-1] for rows in patterns]
    patterns += [list(map("".join, zip(*rows, strict=True))) for rows in patterns]
    for number, rows in enumerate(islice(cycle(patterns), TEMPLATE_COUNT)):
        write_lines(directory / f"{number}.txt", *rows)
    print_header(
        f"Five theme words, {TEMPLATE_COUNT:,} templates",
        "Words",
        "Matches",
        "Seconds",
        "API, seconds",
    )
    for theme in THEMES:
        timing = bench.time_cpfill("theme", *theme.split(), "--templates", directory)
        api = bench.time_python(
            f"import cpfill; cpfill.match_templates({theme!r}, {str(directory)!r})"
        )
        print_row(theme, timing.output.count(": MATCH"), timing, api)


def run_section(bench: BenchmarkRunner) -> None:
    measure_fill_ins(bench)
    measure_crisscrosses(bench)
    measure_themes(bench)
