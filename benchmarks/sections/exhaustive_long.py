"""Knuth's 5×6 word rectangles, with and without repeated words. It needs the external data."""

from timing import BenchmarkRunner, print_row

from sections.exhaustive import LONG_CASE, compare_with_orca, parse_fill_count, time_count


def run_section(bench: BenchmarkRunner) -> None:
    if not bench.data_directory:
        raise SystemExit("this section needs --data")
    compare_with_orca(bench, long=True)
    grid, words = (
        bench.data_directory / "exhaustive" / LONG_CASE,
        bench.data_directory / "words" / "knuth.txt",
    )
    timing = time_count(bench, grid, words, "--allow-repeats", timeout=300)
    print_row("5x6, --allow-repeats", parse_fill_count(timing), timing, "-", "-")
