"""A short stress run, and fault injection that shows that the run can fail."""

import runpy

import pytest
from support.constructors import pass_to_constructor
from support.stress.engines import find_difference
from support.stress.runner import run_stress

from cpfill.engines.auto import ENGINES
from cpfill.engines.clausal import ClausalEngine
from cpfill.engines.settings import SatSettings
from cpfill.model.cnf.encoding import ENCODERS
from cpfill.model.rules import Connected


def test_every_engine_agrees_with_the_oracle(tmp_path):
    assert run_stress(range(200), list(ENGINES), tmp_path) is None


def test_theme_fills_agree_with_the_oracle(tmp_path):
    assert run_stress(range(150), [], tmp_path, "theme-fill") is None


def test_skipping_the_theme_fillability_check_is_detected(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "cpfill.construct.theme.filling.ThemeFiller._is_plausibly_fillable", lambda *_: True
    )
    assert run_stress(range(500), [], tmp_path, "theme-fill")


def test_engines_agree_on_medium_puzzles(tmp_path, monkeypatch):
    monkeypatch.setattr("support.stress.engines.MEDIUM_TIMEOUT", 0.3)
    assert run_stress(range(8), list(ENGINES), tmp_path, "medium") is None


@pytest.mark.parametrize("rule", ENCODERS, ids=lambda rule: rule.__name__)
def test_omitting_any_rule_encoder_is_detected_and_shrunk(rule, tmp_path, monkeypatch):
    engines = ["cpsat" if rule is Connected else "sat"]  # sat enforces Connected by cuts
    with monkeypatch.context() as patch:
        patch.setitem(ENCODERS, rule, lambda *_: None)
        puzzle = runpy.run_path(run_stress(range(5000), engines, tmp_path))["puzzle"]
        assert find_difference(puzzle, engines)
    assert find_difference(puzzle, engines) is None
    assert len(puzzle.grid.cells) <= 16


def test_omitting_the_connectivity_cuts_is_detected(tmp_path, monkeypatch):
    monkeypatch.setattr("cpfill.model.cnf.connectivity.ConnectivityCuts.__init__", lambda *_: None)
    monkeypatch.setattr(
        "cpfill.model.cnf.connectivity.ConnectivityCuts.add_violated_cuts", lambda *_: False
    )
    assert run_stress(range(5000), ["sat"], tmp_path)


def test_cpsat_with_lazy_cuts_agrees_with_the_oracle(tmp_path, monkeypatch):
    tuning = SatSettings(max_eager_connected_entries=0, rejections_per_restart=1)
    pass_to_constructor(monkeypatch, ClausalEngine, settings=tuning)
    assert run_stress(range(0, 600, 4), ["cpsat"], tmp_path) is None


@pytest.mark.parametrize(
    "kind, case_count",
    [("explain", 100), ("explain-large", 6), ("revise", 200), ("revise-large", 6)],
)
def test_explanations_and_revisions_agree_with_the_oracle(kind, case_count, tmp_path):
    path = run_stress(range(case_count), [], tmp_path, kind)
    assert path is None, path.read_text()


@pytest.mark.parametrize(
    "kind, target, replacement, expected",
    [
        (
            "explain",
            "explain.conflict.ConflictMinimizer.minimize_conflict",
            lambda *_, **__: 1 / 0,
            "ZeroDivisionError",
        ),
        (
            "explain-large",
            "explain.relaxed.RelaxedFillSolver.find_core",
            lambda *_: 1 / 0,
            "ZeroDivisionError",
        ),
        (
            "explain",
            "explain.assumptions.AssumptionSolver.find_core",
            lambda _, kept: kept,
            "has a solution",
        ),
        ("explain", "explain.conflict.ConflictMinimizer.is_minimal", True, "is impossible without"),
        (
            "revise",
            "construct.revise.edit.RevisionRequest.check_feasibility",
            lambda _: None,
            "revise with",
        ),
        (
            "revise",
            "search.repair.FillRepairer.find_nearest_fill",
            lambda _: None,
            "called impossible",
        ),
    ],
)
def test_an_injected_fault_is_reported(kind, target, replacement, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(f"cpfill.{target}", replacement)
    path = run_stress(range(500), [], tmp_path, kind)
    assert expected in path.read_text()
    assert "puzzle" in runpy.run_path(path)
