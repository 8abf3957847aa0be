"""Arranging theme words, ranking and filling templates, and `cpfill theme`."""

import json
from pathlib import Path

import pytest
from support.commands import parse_boards, run_command
from support.constructors import pass_to_constructor
from support.paths import PUZZLES

import cpfill
from cpfill.construct.theme.builtin_templates import load_builtin_templates
from cpfill.engines.arrange import ArrangeEngine

TEMPLATES = PUZZLES / "theme/templates"
LADDER = "--- -#- --- -#- ---"


def find_best_rows(rows, words, engine, **options):
    board = cpfill.solve(cpfill.Theme(rows, words, **options), engine=engine).board
    return board and " ".join(board.rows)


def test_partners_come_before_the_centre(engine):
    assert find_best_rows(LADDER, "cat dog", engine) == "CAT -#- --- -#- DOG"


def test_the_central_slot_is_its_own_partner(engine):
    assert find_best_rows(LADDER, "cat dog emu", engine) == "CAT -#- DOG -#- EMU"


def test_across_comes_before_down(engine):
    assert find_best_rows("--- --- ---", "cat", engine) == "--- CAT ---"


def test_symmetric_and_ordered_are_requirements(engine):
    rows = "---# #### ----"
    assert find_best_rows(rows, "bear cat", engine) == "CAT# #### BEAR"
    assert find_best_rows(rows, "bear cat", engine, ordered=True) is None
    assert find_best_rows(rows, "cat bear", engine, symmetric=True) is None


def test_ranking_goes_on_with_a_solver_when_there_are_too_many_arrangements(monkeypatch):
    pass_to_constructor(monkeypatch, ArrangeEngine, max_queued=1)
    [match] = cpfill.match_templates("cat dog", {"ladder": "--- ### --- ### ---"}, fill=["emu"])
    assert " ".join(match.board.rows) == "CAT ### EMU ### DOG"


TEMPLATE_SAMPLE = dict(list(load_builtin_templates().items())[::6])
COLOURS = "red blue green black white pink orange yellow purple brown"
FRUIT = "apple lemon mango peach grape melon berry olive guava prune onion basil thyme"


@pytest.fixture
def low_work_limit(monkeypatch):
    monkeypatch.setattr("cpfill.construct.theme.ranking.MANY_WORDS_ROUNDS", [(5, 50_000)])


@pytest.mark.parametrize(
    ("words", "options"),
    [(COLOURS, {}), (FRUIT, {"symmetric": True}), (COLOURS, {"ordered": True})],
)
@pytest.mark.usefixtures("low_work_limit")
def test_many_short_words_decide_every_template(words, options):
    matches = cpfill.match_templates(words, TEMPLATE_SAMPLE, time_limit=60, **options)
    assert {match.status for match in matches} == {"solved", "impossible"}
    assert not any(cpfill.verify(match.puzzle, match.board) for match in matches if match.board)


@pytest.mark.usefixtures("low_work_limit")
def test_a_best_found_is_repeatable_and_is_not_called_proved():
    first, second = (cpfill.match_templates(COLOURS, TEMPLATE_SAMPLE, limit=2) for _ in range(2))
    assert first == second
    assert not first[0].proved_best


def test_a_limit_does_not_change_the_ranking_of_an_easy_theme():
    matches = cpfill.match_templates("red blue green black", TEMPLATE_SAMPLE)
    assert all(match.proved_best for match in matches if match.board)
    assert cpfill.match_templates("red blue green black", TEMPLATE_SAMPLE, limit=5) == matches[:5]


def test_many_short_words_are_spread_out_so_that_they_can_be_filled():
    words = COLOURS.upper().split()[:8]
    [match] = cpfill.match_templates(words, TEMPLATE_SAMPLE, fill=True, limit=1)
    entries = [entry.word for entry in match.board.entries]
    assert set(words) <= set(entries) and len(set(entries)) == len(entries)
    assert not match.proved_best


def test_matches_come_first_and_best_first():
    matches = cpfill.match_templates(
        ["paper", "ro ck's"], {"none": "--- ---", "down": "-#- " * 5, "across": "----- ##### -----"}
    )
    assert [(match.name, match.status) for match in matches] == [
        ("across", "solved"),
        ("down", "solved"),
        ("none", "impossible"),
    ]


def run_theme_command(*arguments):
    return run_command("theme", "rainbow", "thunder", "--templates", TEMPLATES, *arguments)


def test_count_and_mode_all_agree(engine):
    counts = dict(
        line.split(": ")
        for line in run_theme_command("--count", "--engine", engine).out.splitlines()
    )
    assert counts["stairs.txt"] == "0"
    assert len(set(parse_boards(run_theme_command("--mode", "all").out))) == sum(
        map(int, counts.values())
    )


def test_limit_caps_the_templates_shown():
    assert run_theme_command("--limit", 1).out.count("MATCH") == 1


def test_json_names_each_template():
    document = json.loads(run_theme_command("--format", "json").out)
    assert {solution["template"] for solution in document["solutions"]} == {"cross.txt", "ring.txt"}
    assert document["templates"][-1] == {"template": "stairs.txt", "verdict": "NO MATCH"}


@pytest.mark.usefixtures("low_work_limit")
def test_the_command_says_when_a_match_is_not_proved_best():
    easy, hard = (
        run_theme_command("--format", "json"),
        run_command("theme", *COLOURS.split(), "--format", "json"),
    )
    for result, proved in (easy, True), (hard, False):
        document = json.loads(result.out)
        assert document["proved_best"] == document["templates"][0]["proved_best"] == proved
        assert ("not proved best" in result.err) != proved


def test_stopped_ranking_keeps_the_decided_matches():
    def stop_once_some_are_done(progress):
        if progress.activity and f"of {len(TEMPLATE_SAMPLE)} " not in progress.activity:
            solver.cancel()

    solver = cpfill.Solver(progress=stop_once_some_are_done)
    found = solver.match_templates(COLOURS, TEMPLATE_SAMPLE)
    assert (found.status, found.proved_best) == ("interrupted", False)
    assert found.matches[0].board


def test_no_match_exits_1_with_a_reason():
    result = run_command("theme", "thunderstorm", "--templates", TEMPLATES)
    assert (result.status, result.out.count(": NO MATCH\n")) == (1, 3)
    assert "THUNDERSTORM has 12 letters" in result.err


def test_a_time_out_is_never_shown_as_no_match():
    result = run_theme_command("--time-limit", 0)
    assert result.status == 3
    assert "NO MATCH" not in result.out


def test_the_built_in_templates_show_their_best_five():
    result = run_command("theme", "paper trail", "rock bottom")
    assert (result.status, result.out.count(": MATCH\n"), result.out.count("NO MATCH")) == (0, 5, 0)


def test_filled_template_is_blanked_with_a_warning(tmp_path):
    (tmp_path / "done.txt").write_text("CAT\nO#O\nWOE\n")
    result = run_command("theme", "dog", "emu", "--templates", tmp_path / "done.txt")
    assert result.out == "done.txt: MATCH\nBoard:\nDOG\n-#-\nEMU\n"
    assert "fully filled" in result.err


def test_two_files_with_the_same_name_are_both_matched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for directory in "ab":
        Path(directory).mkdir()
        Path(directory, "grid.txt").write_text("---\n")
    assert [match.name for match in cpfill.match_templates("cat", ["a", "b"])] == [
        str(Path("a/grid.txt")),
        str(Path("b/grid.txt")),
    ]


def test_fill_skips_unfillable_arrangements():
    templates = {"ring": "--- -#- ---", "bar": "--- ### ---"}
    matches = cpfill.match_templates("woe cat", templates, fill=["cow", "toe"])
    assert [(match.name, " ".join(match.board.rows)) for match in matches] == [
        ("bar", "WOE ### CAT"),
        ("ring", "CAT O#O WOE"),
    ]
    [match] = cpfill.match_templates("woe cat", {"ring": "--- -#- ---"}, fill=["cow"])
    assert match.status == "impossible"


def test_fill_checks_entries_formed_by_stacked_theme_words():
    [match] = cpfill.match_templates("cat dog", {"stack": "--- ---"}, fill=["cd", "ao"])
    assert match.status == "impossible"


def test_fill_does_not_repeat_a_theme_word_in_the_entries_that_they_spell():
    square, words = {"square": "--- --- ---"}, ["bat", "are", "ten"]
    [match] = cpfill.match_templates(words, square, fill=words)
    assert match.status == "impossible"
    with pytest.raises(cpfill.InputError, match="BAT is given twice"):
        cpfill.match_templates("bat bat", square, fill=words)


def test_a_word_given_twice_takes_its_slots_in_order():
    [match] = cpfill.match_templates("cat dog cat", {"rows": "--- ### --- ### ---"}, ordered=True)
    assert str(match.board).split() == ["CAT", "###", "DOG", "###", "CAT"]


@pytest.mark.parametrize("option", ["--verify", "--export"])
def test_checks_take_one_template(option):
    assert "one template" in run_theme_command(option, "x.cnf").err
