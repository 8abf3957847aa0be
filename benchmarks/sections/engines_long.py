"""`sat`, `cpsat` and `table` on published grids. It needs --data."""

from statistics import median

from timing import BenchmarkRunner, print_header, print_row

from sections.fill import FillCase, load_external_cases

TIMEOUT = 20


def print_summary(name: str, cases: list[FillCase], *options: str) -> None:
    runs = [case.run_cpfill(*options, timeout=TIMEOUT, run_count=1) for case in cases]
    seconds = [run.timing.seconds for run in runs]
    print_row(
        name,
        f"`{' '.join(options)}`",
        f"{sum(run.is_decided for run in runs)} of {len(runs)}",
        f"{median(seconds):.2f}",
        f"{max(seconds):.2f}",
        f"{max(run.timing.megabytes for run in runs):.0f}",
    )


def run_section(bench: BenchmarkRunner) -> None:
    if not bench.data_directory:
        raise SystemExit("this section needs --data")
    themed = load_external_cases(bench, "cwl50.dict", "newspaper/themed-*")
    sunday = load_external_cases(bench, "cwl50.dict", "newspaper/sunday-*")
    columns = "grids", "options", f"filled in {TIMEOUT} s", "median, s", "slowest, s", "MB"
    print_header("Published grids", *columns)
    for engine in ("sat", "cpsat", "table"):
        print_summary("themed 15×15", themed, "--engine", engine)
        print_summary("Sunday 21×21", sunday, "--engine", engine)
    for engine in ("sat", "table"):
        print_summary(
            "van Beek 15×15",
            load_external_cases(bench, "vanbeek.txt", "vanbeek/15.*"),
            "--engine",
            engine,
        )
