"""Every Solver setting against every method, function and command: it is used, or refused."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from inspect import getmembers, isfunction
from unittest.mock import patch

import pytest
from support.commands import run_command

import cpfill
from cpfill import Draft, Fill, InputError, OutOfTime, Place, Solver, Status
from cpfill.engines.sat import SatEngine

WORDS = ["cat", "cow", "cut"]
FILL = Fill("--- -## -##", WORDS)
FREE = Place("--- --- ---", WORDS[:2], "free")
CRISSCROSS = Place("--- --- ---", WORDS[:2], "crisscross")
DRAFT = Draft("CAT O## W##", WORDS)
ANY = Solver.ENGINES

# For each method: its arguments, the engines that it accepts beside auto, and whether it accepts
# an executor.
METHODS = {
    "find": ((FILL,), ANY, True),
    "improve": ((FILL, 1), ANY, True),
    "count": ((FILL,), ANY, True),
    "estimate": ((cpfill.Blackout("CAT", [3], ["cat"]),), [], True),
    "list": ((FILL,), ANY, True),
    "sample": ((FILL, 2), ANY, True),
    "versions": ((CRISSCROSS, 2), ANY, True),
    "match_templates": ((["cat"], {"row": "---"}), ANY, True),
    "check_output": ((FILL, "count.txt"), ANY, True),
    "cross_check": ((FILL,), ANY, True),
    "place_most": ((CRISSCROSS,), ["weave"], True),
    "design": ((), ["table"], True),
    "suggest": ((FILL, "1A"), ["table"], False),
    "fits": ((FILL,), ["table"], False),
    "try_words": ((FILL, "1A"), ["table"], False),
    "revise": ((DRAFT,), [], False),
    "alternatives": ((DRAFT, "1A"), [], False),
    "grid_for": ((WORDS,), [], False),
    "make": ((), [], False),
    "grade": (("true",), [], False),
    "export_cases": (("cases",), [], False),
    "export": ((FILL, "model.cnf"), [], False),
}
OPTIONS = {"design": {"size": 5}, "revise": {"ban": ["cat"]}, "make": {"size": 5, "entries": 1}}
FUNCTIONS = {name: name for name in METHODS if name in cpfill.__all__}
FUNCTIONS |= {"solve": "find", "solutions": "list"}


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "count.txt").write_text("6\n")
    (tmp_path / "grid.txt").write_text("---\n-##\n-##\n")
    (tmp_path / "given.txt").write_text("CAT\n-##\n-##\n")
    (tmp_path / "words.txt").write_text("\n".join(WORDS))


def call_method(name, **settings):
    answer = getattr(Solver(**settings), name)(*METHODS[name][0], **OPTIONS.get(name, {}))
    return list(answer) if isinstance(answer, Iterator) or name == "list" else answer


def call_function(name, **settings):
    arguments = ("CAT O## W##", WORDS) if name == "revise" else METHODS[FUNCTIONS[name]][0]
    answer = getattr(cpfill, name)(*arguments, **OPTIONS.get(name, {}), **settings)
    return list(answer) if isinstance(answer, Iterator) else answer


CALLS = [(call_method, name, name) for name in METHODS]
CALLS += [(call_function, name, method) for name, method in FUNCTIONS.items()]


def test_the_table_has_every_method():
    public = {name for name, _ in getmembers(Solver, isfunction) if not name.startswith("_")}
    assert public == {*METHODS, "cancel"}


@pytest.mark.parametrize(("call", "name", "method"), CALLS)
def test_engine_is_used_or_refused(call, name, method):
    engines = METHODS[method][1]
    for engine in set(ANY) - {"auto", *engines}:
        with pytest.raises(InputError, match=f"`engine` must be auto.* for `{method}`"):
            call(name, engine=engine)
    if engines is ANY:
        with patch.object(
            SatEngine, "__init__", autospec=True, side_effect=SatEngine.__init__
        ) as constructor:
            call(name, engine="sat")
        assert constructor.called
    elif engines:
        assert call(name, engine=engines[0])


def test_place_most_uses_the_engine_under_the_rule_free():
    assert Solver(engine="cpsat").place_most(FREE).engine == "cpsat"


@pytest.mark.parametrize(("call", "name", "method"), CALLS)
def test_executor_is_accepted_or_refused(call, name, method):
    with ThreadPoolExecutor(1) as executor:
        if METHODS[method][2]:
            assert type(call(name, executor=executor)) is type(call(name))
        else:
            with pytest.raises(InputError, match=f"`{method}` .* does not support `executor`"):
                call(name, executor=executor)


@pytest.mark.parametrize("name", METHODS)
def test_time_limit_is_used(name):
    """`progress` and `cancel` are served by the same check as the time limit."""
    if name == "list":
        listing = Solver(time_limit=0).list(FILL)
        assert (list(listing), listing.result.status) == ([], Status.TIMEOUT)
        return
    try:
        status = call_method(name, time_limit=0).status
    except OutOfTime:
        status = Status.TIMEOUT
    assert status == Status.TIMEOUT


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fill grid.txt --suggest 1A --engine sat", "--engine must be auto or table for --suggest"),
        ("fill grid.txt --suggest 1A --jobs 2", "does not support --jobs"),
        ("fill grid.txt --suggest 1A --stats", "--stats"),
        ("fill grid.txt --suggest 1A --cross-check", "--suggest"),
        ("fill grid.txt --export model.cnf --engine sat", "--engine must be auto for --export"),
        ("fill grid.txt --export model.cnf --jobs 2", "does not support --jobs"),
        ("place --size 3x3 --partial --engine sat", "--engine must be auto or weave for --partial"),
        ("revise given.txt --engine sat", "--engine"),
        ("revise given.txt --jobs 2", "--jobs"),
        ("design --engine sat", "--engine"),
        ("make --engine sat", "--engine"),
        ("make --jobs 2", "--jobs"),
        ("test true --engine sat", "--engine"),
        ("fill given.txt --ban cat", "CAT is banned"),
        ("fill given.txt --ban cat --suggest 1D", "CAT is banned"),
    ],
)
def test_commands_refuse_unsupported_options(command, message):
    result = run_command(*command.split(), "-w", "words.txt")
    assert result.status == 2
    assert message in result.err


def test_an_automatic_size_does_not_refuse_the_engine_of_the_search():
    result = run_command("place", "--size", "auto", "cat", "cow", "--engine", "sat", "--stats")
    assert result.status == 0
    assert "engine: sat" in result.err


@pytest.mark.parametrize("grid", ["CAT -## -##", "C[AT]# -## -##"])
@pytest.mark.parametrize(
    "call",
    [
        cpfill.solve,
        cpfill.count,
        cpfill.solutions,
        cpfill.cross_check,
        cpfill.to_cnf,
        cpfill.to_cpsat,
        lambda puzzle: cpfill.sample(puzzle, 1),
        lambda puzzle: cpfill.suggest(puzzle, "1D"),
        lambda puzzle: cpfill.export(puzzle, "model.cnf"),
        lambda puzzle: cpfill.check_output(puzzle, "count.txt"),
    ],
)
def test_a_banned_word_that_is_complete_in_the_grid_is_refused(call, grid):
    with pytest.raises(InputError, match="CAT is banned, but is complete in the grid at 1"):
        call(Fill(grid, ["cat", "cow"], banned=["cat"]))
