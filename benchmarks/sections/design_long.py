"""The `design` section, with 30 requests for each row."""

from timing import BenchmarkRunner

from sections import design


def run_section(bench: BenchmarkRunner) -> None:
    design.run_section(bench, 30)
