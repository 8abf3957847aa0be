"""The cell order of the exhaustive search, and the progress that a count or a proof reports."""

import random
from dataclasses import replace
from itertools import product

import pytest

from cpfill import Fill, Progress
from cpfill.cli.terminal import show_progress
from cpfill.context import SearchContext
from cpfill.engines.table import TableEngine
from cpfill.engines.table.network import ConstraintNetwork
from cpfill.engines.table.ordering import iter_standard_orders, perturb_order
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.settings import TableSettings
from cpfill.model.compile import compile_model

SWEEP = TableSettings(max_small_job_words=0, numba_work=0, batch_size=1, flush_interval=5)
TREE = TableSettings(numpy_work=10**9)


def create_model(grid, word_count):
    words = ["".join(letters) for letters in product("ABCDE", repeat=4)]
    return compile_model(Fill(grid, random.Random(0).sample(words, word_count)))


def record_progress(monkeypatch):
    monkeypatch.setattr("cpfill.context.REPORT_INTERVAL", 0)
    reports = []
    return SearchContext(report=reports.append), reports


def test_some_standard_order_starts_with_each_slot():
    model = create_model("---- ---- ---* ---*", 300)
    root = Domains.create_root(ConstraintNetwork(model, SearchContext()))
    orders = list(iter_standard_orders(root, random.Random(0)))
    for slot in model.grid.slots:
        cells = [cell for cell in slot if cell not in model.grid.optional_cells]
        assert cells in [order[: len(cells)] for order in orders]


def test_a_perturbed_order_keeps_its_prefix_and_its_cells():
    root = Domains.create_root(ConstraintNetwork(create_model("---- " * 4, 300), SearchContext()))
    rng, order = random.Random(0), root.get_open_cells()
    for index in [*range(len(order))] * 8:
        perturbed = perturb_order(root, order, index, rng)
        assert perturbed[:index] == order[:index]
        assert sorted(perturbed) == order


@pytest.mark.parametrize(
    ("settings", "word_count"),
    [(SWEEP, 90), (replace(SWEEP, max_sweep_cells=15), 70), (TREE, 50)],
)
def test_a_count_reports_a_rising_fraction(settings, word_count, monkeypatch):
    context, reports = record_progress(monkeypatch)
    count = TableEngine(
        create_model("---- " * 4, word_count), context, 0, settings
    ).count_solutions()
    estimates = [report for report in reports if report.seconds_left is not None]
    fractions = [round(report.fraction_done, 9) for report in estimates]
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.2 < 0.8 < fractions[-1] <= 1
    halfway = next(report for report in estimates if report.fraction_done >= 0.5)
    assert 0.25 < halfway.found / count < 0.75
    context.check_deadline()
    assert reports[-1].fraction_done is None


def test_a_proof_of_the_best_fill_reports_a_fraction(monkeypatch):
    context, reports = record_progress(monkeypatch)
    model = create_model("---- " * 4, 90)
    scores = {word: index % 50 + 1 for index, word in enumerate(model.lexicon.scores)}
    model = compile_model(Fill(model.grid, scores))
    list(TableEngine(model, context, 0, SWEEP).iter_improving_solutions())
    assert any(report.fraction_done for report in reports)


@pytest.mark.parametrize(
    ("seconds_left", "text"), [(4.2, "5 s"), (600, "10 min"), (1e30, "over 99 days")]
)
def test_the_terminal_labels_the_time_left_as_an_estimate(seconds_left, text, capsys):
    show_progress(Progress(9, "", 3, None, fraction_done=0.257, seconds_left=seconds_left))
    assert f"3 found, estimate: 25% done, {text} left" in capsys.readouterr().err
