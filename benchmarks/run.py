"""Run the benchmark and print its tables as Markdown. Run it on a quiet machine.

A section is a module of `sections`. One whose name ends in `_long` runs only when it is named.
"""

import argparse
import compileall
import importlib
import importlib.util
import os
import platform
import sys
import tempfile
from pathlib import Path

from sections import SECTION_NAMES
from timing import ROOT, BenchmarkRunner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTION_NAMES)}")
    parser.add_argument("--data", type=Path, help="a directory of external puzzles and word lists")
    parser.add_argument("--runs", type=int, default=3, help="runs of each quick command")
    parser.add_argument("--ganak-python", help="a Python 3.13 interpreter that has pyganak")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTION_NAMES):
        parser.error(f"no such section: {', '.join(unknown)}")

    sys.path.append(str(ROOT / "tests"))  # the editor section uses the tests' browser support
    compileall.compile_dir(Path(importlib.util.find_spec("cpfill").origin).parent, quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for section in options.sections or [
        name for name in SECTION_NAMES if not name.endswith("_long")
    ]:
        with tempfile.TemporaryDirectory() as scratch:
            data = options.data and options.data.resolve()
            bench = BenchmarkRunner(Path(scratch), data, options.runs, options.ganak_python)
            print(f"\n## {section}")
            importlib.import_module(f"sections.{section}").run_section(bench)


if __name__ == "__main__":
    main()
