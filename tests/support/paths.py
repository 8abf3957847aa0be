"""Paths of the repository, the bundled puzzles and the optional external data."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PUZZLES = ROOT / "puzzles"
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the external test data is absent")
