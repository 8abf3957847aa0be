"""Worksheet generation, end to end: from a word list to a PDF."""

import random

from timing import BenchmarkRunner, print_header, print_row

import cpfill

SIZES = (8, 30, 60)


def run_section(bench: BenchmarkRunner) -> None:
    scores = cpfill.builtin_words().scores
    common = sorted(word for word, score in scores.items() if score >= 50 and 4 <= len(word) <= 10)
    jobs = {
        "With clues": ("clued", []),
        "No clues: starter letters": ("plain", []),
        "4 versions": ("clued", ["--versions", 4]),
        "The most in 13×13": ("clued", ["--partial", "--size", 13]),
    }
    print_header("From a list to a worksheet, in seconds", "Words", *jobs)
    for size in SIZES:
        words = random.Random(size).sample(common, size)
        lists = {"plain": words, "clued": [f"{word},A clue for this word" for word in words]}
        for name, lines in lists.items():
            (bench.scratch_directory / name).write_text("\n".join(lines))
        output = ["--no-header", "--force", "-o", bench.scratch_directory / "sheet.pdf"]
        timings = [
            bench.time_cpfill("place", "-w", bench.scratch_directory / name, *options, *output)
            for name, options in jobs.values()
        ]
        print_row(size, *timings)
