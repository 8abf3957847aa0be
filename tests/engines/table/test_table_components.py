"""Independent components, requirements on large grids, and the loading of compiled kernels."""

import random
import sys
import time
from dataclasses import replace
from itertools import combinations, islice
from math import perm
from string import ascii_uppercase

import pytest
from support.puzzles import list_boards
from support.table_settings import use_table_settings

import cpfill
from cpfill.context import SearchContext
from cpfill.engines import compiled
from cpfill.engines.parallel.enumeration import PartRequest, run_part
from cpfill.engines.parallel.split import Part
from cpfill.engines.table import TableEngine, infeasibility, sweep
from cpfill.engines.table.settings import TableSettings
from cpfill.errors import OutOfTime
from cpfill.model.compile import compile_model
from cpfill.oracle.verify import find_violations


def generate_words(letters, sizes, seed=0):
    rng = random.Random(seed)
    return sorted({"".join(rng.choices(letters, k=n)) for n in sizes for _ in range(sizes[n])})


def create_squares(square_count):
    return ["#".join([".."] * square_count)] * 2


# These thresholds make small puzzles take the code paths of large ones.
LOW_THRESHOLDS = TableSettings(max_small_job_words=0, numba_work=0, max_enumerated_fills=1e-9)


@pytest.mark.parametrize(
    "options", [{}, {"allow_repeats": True}, {"max_shared": 2}, {"required": ["ABC"]}]
)
@pytest.mark.parametrize("grid", ["...#...#.. ..########", "...#..#... ...#######"])
def test_component_counts_match_oracle(monkeypatch, grid, options):
    use_table_settings(monkeypatch, replace(LOW_THRESHOLDS, max_bitset_pairs=50))
    puzzle = cpfill.Fill(grid, ["ABC", *generate_words("ABC", {2: 14, 3: 9})], **options)
    assert cpfill.count(puzzle, engine="table") == cpfill.count(puzzle, engine="backtrack") > 0


def test_isolated_slots_count_as_permutations():
    words = generate_words("ABCDEFGHIJ", {3: 300, 4: 900})
    three_letter_count = sum(len(word) == 3 for word in words)
    puzzle = cpfill.Fill(["...#...#...#...#....#...."], words)
    assert cpfill.count(puzzle) == perm(three_letter_count, 4) * perm(
        len(words) - three_letter_count, 2
    )


@pytest.mark.parametrize("seed", range(6))
def test_set_packing_finds_a_fill_iff_one_exists(seed):
    settings = replace(LOW_THRESHOLDS, min_packing_components=2)
    words = generate_words("ABCDEF", {2: 19}, seed)
    sets = {
        frozenset([top, bottom, top[0] + bottom[0], top[1] + bottom[1]])
        for top, bottom in list_boards(cpfill.Fill(create_squares(1), words), "backtrack")
    }
    for square_count in (2, 3, 4):
        puzzle = cpfill.Fill(create_squares(square_count), words)
        engine = TableEngine(compile_model(puzzle), SearchContext(20), settings=settings)
        possible = any(
            len(frozenset().union(*s)) == 4 * square_count for s in combinations(sets, square_count)
        )
        packings = infeasibility.search_packings(engine._complete_search) if engine._root else []
        found = next(filter(None, islice(packings, 2000)), None)
        assert (found is not None) == possible
        assert not (
            found
            and find_violations(
                puzzle, engine.model.build_board(engine._network.to_solution(found))
            )
        )


def test_price_bound_is_stronger_than_word_count():
    """Every square takes two of the 24 words with a vowel first, though there are 72 in all."""
    vowels, consonants = "AE", "BCDFGHJKLMNP"
    words = [v + c for v in vowels for c in consonants] + [
        c + v for v in vowels for c in consonants
    ]
    words += [f"{c}{digit}" for c in "XYZ" for digit in range(8)]
    solver = cpfill.Solver(engine="table", time_limit=20, explain=False)
    assert solver.find(cpfill.Fill(create_squares(11), words)).board
    assert solver.find(cpfill.Fill(create_squares(13), words)).status == cpfill.Status.IMPOSSIBLE
    assert solver.count(cpfill.Fill(create_squares(13), words)).count == 0


LATTICE = " ".join(["...#...#...", "...#...#...", "#.###.###.#", "###########"] * 3)


@pytest.mark.parametrize("requirement", [{"required": ["ZAP", "JAB"]}, {"pangram": True}])
def test_improved_and_enumerated_fills_satisfy_requirements(requirement):
    words = [*generate_words("AEINRST" * 9 + ascii_uppercase, {2: 3000, 3: 9000}), "ZAP", "JAB"]
    scores = {
        word: 90 - 20 * len(set(word) - set("AEINRST")) - n % 9 for n, word in enumerate(words)
    }
    puzzle = cpfill.Fill(LATTICE, scores, **requirement)
    engine = TableEngine(compile_model(puzzle), SearchContext(60))
    found = [*islice(engine.iter_improving_solutions(), 2), *islice(engine.iter_solutions(), 3)]
    assert len(found) == 5
    assert not any(
        find_violations(puzzle, engine.model.build_board(solution)) for solution in found
    )


def test_slow_import_times_out_and_is_not_restarted(tmp_path, monkeypatch):
    (tmp_path / "slow_kernels.py").write_text("import time\ntime.sleep(0.5)\nAT = time.monotonic()")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(OutOfTime):
        compiled.load_kernels("slow_kernels", SearchContext(0.05))
    stopped = time.monotonic()
    assert not compiled.is_loaded("slow_kernels")
    compiled.load_kernels("slow_kernels", SearchContext())
    assert stopped < sys.modules["slow_kernels"].AT


def test_numpy_sweep_aborts_early_above_its_limit():
    puzzle = cpfill.Fill(["...."] * 3, generate_words("ABCDEF", {3: 150, 4: 150}))

    def run_sweep(**limits):
        settings = TableSettings(max_slice_branches=2000, **limits)
        context = SearchContext(20)
        root = TableEngine(compile_model(puzzle), context, settings=settings)._root
        batches = sweep.Sweep(root, root.get_open_cells()).iter_all_fills([])
        return sum(map(len, batches)), context.counters["nodes"]

    fills, nodes = run_sweep()
    assert fills == cpfill.count(puzzle, engine="table") > 0
    fills, aborted_nodes = run_sweep(max_partial_fills=nodes // 2)
    assert fills == 0
    assert aborted_nodes < nodes / 100


@pytest.mark.parametrize("seed", range(8))
def test_region_search_is_sound(seed):
    settings = replace(LOW_THRESHOLDS, max_region_cells=6 + 6 * (seed % 2))
    puzzle = cpfill.Fill("...# .... ....", generate_words("ABCD", {2: 12, 3: 14, 4: 40}, seed))
    engine = TableEngine(compile_model(puzzle), SearchContext(20), settings=settings)
    engine._network.work = 10**6
    steps = (
        list(islice(infeasibility.search_hardest_region(engine._complete_search), 1))
        if engine._root
        else []
    )
    if possible := cpfill.count(puzzle, engine="sat"):
        assert steps
    if seed % 2:  # the region is the whole grid
        assert any(steps) == bool(possible)


@pytest.mark.parametrize("lists", [False, True])
def test_worker_uses_compiled_kernels_for_small_subproblems(monkeypatch, lists):
    """A worker's subproblems are small, so none alone would justify loading Numba."""
    puzzle = cpfill.Fill(["..."] * 3, generate_words("ABCDEF", {3: 45}))
    expected, model = cpfill.count(puzzle, engine="table"), compile_model(puzzle)
    monkeypatch.setattr(compiled, "is_loaded", lambda module: False)
    monkeypatch.delattr(sweep.Sweep, "iter_all_fills")
    use_table_settings(monkeypatch, TableSettings(max_small_job_words=0))
    outcome = run_part(model, PartRequest("table", 0, lists), Part(model.symbols), 60)
    assert outcome.is_complete
    assert outcome.board_count == expected > 0
