"""The benchmarks and scripts stay in step with the package. Nothing here is timed."""

import importlib
import runpy

import pytest
from sections import SECTION_NAMES, read
from support.paths import ROOT


@pytest.mark.parametrize("name", SECTION_NAMES)
def test_section_imports(name):
    assert callable(importlib.import_module(f"sections.{name}").run_section)


@pytest.mark.parametrize("path", ["benchmarks/run.py", "scripts/make_templates.py"])
def test_script_imports(path):
    assert callable(runpy.run_path(str(ROOT / path))["main"])


def test_indexing_program_runs(tmp_path):
    path, namespace = read.write_list(tmp_path / "words.dict", 20), {}
    exec(read.PROGRAM.format(path=str(path), longest=read.MAX_WORD_LENGTH), namespace)
    assert len(namespace["lexicon"].scores) == 20
