"""The on-disk cache of compiled kernels: a stale, damaged or untrusted entry is never executed."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from numba import config
from support.paths import ROOT

CONSTANTS = """
import numpy as np
from cpfill.engines.compiled import kernel
FACTOR = 2
OFFSET = 0
TABLE = np.zeros(5000, np.int64)
STEP = 0
@kernel("i8(i8)")
def add_step(n): return n + STEP
"""
KERNELS = """
import cached_constants
from cached_constants import FACTOR, TABLE, add_step
from cpfill.engines.compiled import kernel
@kernel("i8(i8)")
def compute(n): return add_step(FACTOR * n + cached_constants.OFFSET + TABLE[2500])
"""
REPORT = "from cached_kernels import *; print(compute(210), len(compute.stats.cache_hits))"


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "cached_constants.py").write_text(CONSTANTS)
    (tmp_path / "cached_kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path


def run_kernel():
    """Import the kernel afresh. Return its result, and the number of its cache hits."""
    try:
        compute = import_module("cached_kernels").compute
        return compute(210), len(compute.stats.cache_hits)
    finally:
        del sys.modules["cached_kernels"], sys.modules["cached_constants"]


def run_kernel_in_processes(package, process_count=1, **variables):
    env = {**os.environ, "NUMBA_CACHE_DIR": config.CACHE_DIR, "PYTHONPATH": str(ROOT), **variables}
    command = [sys.executable, "-c", REPORT]
    processes = [
        subprocess.Popen(command, cwd=package, env=env, stdout=subprocess.PIPE)
        for _ in range(process_count)
    ]
    return [tuple(map(int, process.communicate(timeout=120)[0].split())) for process in processes]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("FACTOR = 2", "FACTOR = 3", 630),
        ("OFFSET = 0", "OFFSET = 1", 421),
        ("STEP = 0", "STEP = 2", 422),
        ("STEP = 0", "STEP = 0; TABLE[2500] = 3", 423),
        ("n + STEP", "-n + STEP", -420),
        ("i8(i8)", "u1(i8)", 420 % 256),
    ],
)
def test_a_change_in_another_module_recompiles_the_kernel(package, old, new, expected):
    assert run_kernel() == (420, 0)
    (package / "cached_constants.py").write_text(CONSTANTS.replace(old, new))
    assert [run_kernel(), run_kernel()] == [(expected, 0), (expected, 1)]
    assert len(list(package.glob("cache/*/*"))) == 2


def test_a_library_upgrade_recompiles_the_kernel(package, monkeypatch):
    run_kernel()
    monkeypatch.setattr("llvmlite.__version__", "999")
    assert run_kernel() == (420, 0)


def test_a_damaged_file_is_rebuilt(package):
    run_kernel()
    [other_path, path] = sorted(package.glob("cache/*/*.nbc"))
    intact = path.read_bytes()
    for damaged in (
        b"",
        intact[:-1],
        intact[:200] + bytes(8) + intact[208:],
        other_path.read_bytes(),
    ):
        path.write_bytes(damaged)
        assert [run_kernel(), run_kernel()] == [(420, 0), (420, 1)]


def test_concurrent_processes_repair_zeroed_machine_code(package):
    assert run_kernel() == (420, 0)
    for path in package.glob("cache/*/*.nbc"):
        data = path.read_bytes()
        start = data.index(b"\n") + 256
        path.write_bytes(data[:start] + bytes(4096) + data[start + 4096 :])
    results = run_kernel_in_processes(package, process_count=2)
    assert [value for value, _ in results] == [420] * 2
    assert (420, 0) in results
    assert run_kernel() == (420, 1)


def test_kernels_run_where_no_cache_can_be_written(package):
    """A file stands where each cache directory would be, which stops even root."""
    (package / "__pycache__").touch()
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], "__pycache__")
    assert run_kernel_in_processes(package, **blocked) == [(420, 0)]
    assert not list(package.rglob("*.nbc"))


@pytest.mark.skipif(sys.platform == "win32", reason="it has no modes")
def test_a_cache_is_read_only_if_it_is_private(package, monkeypatch):
    with TemporaryDirectory() as directory:  # nobody else can reach a directory inside tmp_path
        monkeypatch.setattr(config, "CACHE_DIR", directory)
        assert [run_kernel(), run_kernel()] == [(420, 0), (420, 1)]
        Path(directory).chmod(0o777)
        assert run_kernel() == (420, 0)
