"""The hardest published patterns, compared with recorded xfill times. It needs --data."""

import csv

from timing import BenchmarkRunner, print_header, print_row

from sections.fill import load_external_cases

TIMEOUT, SHORT_TIMEOUT = 10, 5


def run_section(bench: BenchmarkRunner) -> None:
    if not bench.data_directory:
        raise SystemExit("this section needs --data")
    lines = (bench.data_directory / "grids" / "wide" / "PEERS.tsv").read_text().splitlines()
    recorded = {peer["grid"]: peer for peer in csv.DictReader(lines, delimiter="\t")}
    columns = "as given", "mirrored", "xfill, recorded", "0.1.0, recorded"
    print_header("Wide-open grids: time, mean score", "grid", *columns)
    filled, filled_early = [], []
    for case in load_external_cases(bench, "cwl50.dict", "wide/*.txt"):
        runs = [
            variant.run_cpfill(timeout=TIMEOUT, run_count=1) for variant in case.list_variants()[:2]
        ]
        peer = recorded[f"{case.name}.txt"]
        print_row(case.name, *runs, peer["xfill_seconds"], peer["seconds_at_272fe20"])
        times = peer["xfill_seconds"], peer["seconds_at_272fe20"]
        filled.append([run.is_decided for run in runs] + [time[0].isdigit() for time in times])
        early_runs = [run.is_decided and run.timing.seconds <= SHORT_TIMEOUT for run in runs]
        early_peers = [time[0].isdigit() and float(time) <= SHORT_TIMEOUT for time in times]
        filled_early.append(early_runs + early_peers)
    print_row(f"settled within {SHORT_TIMEOUT} s", *map(sum, zip(*filled_early, strict=True)))
    print_row(f"settled within {TIMEOUT} s", *map(sum, zip(*filled, strict=True)))
