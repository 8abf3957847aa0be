"""The contract of `cpfill solve` and `cpfill-blackout`: output, exit statuses and bad input."""

import json
from pathlib import Path

import pytest
from support.commands import parse_boards, run_command
from support.paths import PUZZLES

from cpfill.model.cnf.encoding import ENCODERS
from cpfill.model.rules import NoRepeats, Symmetric

GRID = "+3\n+3\nCAT\nOXO\nWXE\n"
BOARDS = [("C#T", "O#O", "W#E"), ("CAT", "##O", "##E"), ("CAT", "O##", "W##")]


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("grid.txt").write_text(GRID)
    Path("words.txt").write_text("CAT\nCOW\nTOE\n")


def run_solve(*options):
    return run_command("solve", "grid.txt", "-w", "words.txt", *options)


def format_output(*boards, count=None, heading="Board:"):
    lines = [f"Number of solution(s): {len(boards) if count is None else count}"]
    return "".join(
        f"{line}\n" for line in lines + [row for board in boards for row in (heading, *board)]
    )


def test_text_output_is_exactly_the_count_and_the_boards(engine):
    result = run_solve("--mode", "all", "--engine", engine)
    assert result == (0, format_output(*parse_boards(result.out)), "")
    assert sorted(parse_boards(result.out)) == BOARDS


@pytest.mark.parametrize(
    ("options", "count", "printed_count"),
    [("", 1, 1), ("--count", 3, 0), ("--limit 2", 2, 2), ("--limit 9", 3, 3), ("--sample 2", 2, 2)],
)
def test_count_line_matches_query(options, count, printed_count):
    result = run_solve(*options.split())
    assert result.out.startswith(f"Number of solution(s): {count}\n")
    assert len(set(parse_boards(result.out)) & set(BOARDS)) == printed_count


def test_no_solution_prints_zero_count_and_reason():
    result = run_solve("--lengths", "3,3,3,3")
    assert result[:2] == (1, format_output())
    assert "no solution: " in result.err


def test_json():
    document = json.loads(run_solve("--symmetric", "--format", "json", "--engine", "sat").out)
    down = {"row": 0, "direction": "down", "score": 50}
    assert document.pop("stats")["clauses"]
    assert document == {
        "status": "solved",
        "count": 1,
        "complete": False,
        "engine": "sat",
        "proved_best": False,
        "bound": None,
        "solutions": [
            {
                "rows": ["C#T", "O#O", "W#E"],
                "entries": [{"word": "COW", "col": 0, **down}, {"word": "TOE", "col": 2, **down}],
            }
        ],
        "reason": None,
    }


def test_jsonl_has_one_solution_per_line():
    lines = run_solve("--mode", "all", "--format", "jsonl").out.splitlines()
    assert sorted(tuple(json.loads(line)["rows"]) for line in lines) == BOARDS


@pytest.mark.parametrize("options", ["", "--count", "--mode all", "--limit 2"])
def test_timeout_is_not_reported_as_no_solution(engine, options):
    puzzle = PUZZLES / "blackout/metropolis"
    arguments = [f"{puzzle}.txt", "-w", f"{puzzle}.words", "--engine", engine, *options.split()]
    result = run_command("solve", *arguments, "--time-limit", 0)
    assert result[:2] == (3, "Number of solution(s): at least 0\n")
    document = json.loads(
        run_command("solve", *arguments, "--time-limit", 0, "--format", "json").out
    )
    assert (document["status"], document["complete"]) == ("timeout", False)


def test_buffered_output_is_limited(monkeypatch):
    monkeypatch.setattr("cpfill.formats.printer.MAX_SPOOL_BYTES", 30)
    result = run_solve("--mode", "all")
    assert result.status == 2
    assert all(name in result.err for name in ("--limit", "--count", "--format jsonl"))


def test_sample_prints_reproducible_seed():
    first = run_solve("--sample", 2)
    assert run_solve("--sample", 2, "--seed", first.err.split()[-1]).out == first.out


def test_built_in_list_is_default():
    result = run_command("solve", "grid.txt", "--count")
    assert "built-in" in result.err
    assert result.out == format_output(count=3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"+3\nCAT\nOXOX\nWXE\n", "grid.txt:3: this row has 4 cells"),
        (b"+3\nCAT*\nOXO\nWXE\n", "grid.txt:2: '*' at column 4"),
        (b"+3\nCAT ! top\nOXO\nWXE\n", "grid.txt:2: "),
        (b"+3\ncat // Top\noxo\nwxe\n", "grid.txt:2: "),
        (b"CAT\nOXO\n", "grid.txt: no word lengths"),
        (b"+3\n+0\nCAT\n", "grid.txt:2: "),
        (b"CAT\n+x\n", "grid.txt:2: "),
        (b"+3\nC.T\n", "`place` or `fill`"),
        (b"", "grid.txt: the file is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "grid.txt: this is an image"),
        (None, "grid.txt: cannot read"),
    ],
)
def test_bad_input_exits_2_with_file_line_and_cause(content, message):
    Path("grid.txt").unlink()
    if content is not None:
        Path("grid.txt").write_bytes(content)
    for result in (
        run_solve(),
        run_command("words.txt", "grid.txt", "one_solution", "count_only", dropin=True),
    ):
        assert result[:2] == (2, "")
        assert message in result.err


def test_bom_and_crlf_are_accepted():
    Path("grid.txt").write_bytes(
        b"\xef\xbb\xbf! a b c\r\n+3\r\n\r\ncat\r\noxo \r\n+3\r\nwxe\r\n\r\n"
    )
    assert sorted(parse_boards(run_solve("--mode", "all").out)) == BOARDS


@pytest.mark.parametrize(
    "options",
    [
        "--count --limit 2",
        "--sample 2 --mode all",
        "--limit 0",
        "--limit 99999999999999999999",
        "--sample 0",
        "--lengths 3,x",
        "--lengths 0",
        "--time-limit -1",
        "--time-limit nan",
        "--engine quantum",
        "--engine weave",
        "--export model.docx",
        "--verify grid.txt --cross-check",
    ],
)
def test_bad_options_exit_2(options):
    result = run_solve(*options.split())
    assert result[:2] == (2, "")
    assert result.err


@pytest.mark.parametrize("options", ["", "--count", "--mode all"])
def test_cross_check_agrees(options):
    result = run_solve("--cross-check", *options.split())
    assert result.status == 0
    assert "the backtracker agrees" in result.err


def test_cross_check_prints_the_boards_that_differ(monkeypatch):
    monkeypatch.setitem(
        ENCODERS, NoRepeats, lambda _, v: v.formula.add_clause(-v.placements_by_word["COW"][0])
    )
    result = run_solve("--mode", "all", "--engine", "sat", "--cross-check")
    assert result.status == 70
    assert "only the backtracker found:\nC#T\nO#O\nW#E" in result.err


def test_invalid_board_is_never_printed(monkeypatch):
    monkeypatch.setitem(
        ENCODERS, Symmetric, lambda _, v: v.formula.add_clause(v.placements_by_word["CAT"][0])
    )
    assert run_solve("--symmetric", "--engine", "sat")[:2] == (70, "")


def test_cross_check_timeout_is_reported(monkeypatch):
    monkeypatch.setattr("cpfill.grading.verification.BACKTRACKER_TIMEOUT", 0)
    result = run_solve("--count", "--cross-check")
    assert result[:2] == (3, format_output(count=3))
    assert "not checked" in result.err


@pytest.mark.parametrize(
    ("text", "options", "status", "expected_text"),
    [
        (format_output(*BOARDS), "--mode all", 0, "none missing"),
        (
            format_output(*BOARDS, heading="Board").lower().replace("\n", "\r\n"),
            "--mode all",
            0,
            "OK",
        ),
        ("CAT\nO##\nW##\n", "", 0, "OK"),
        ("CAT\nO##\nW##\n\nCAT\n##O\n##E\n", "", 0, "2 valid"),
        (format_output(count=3), "--mode all", 0, "OK"),
        ("3\n", "", 0, "OK"),
        (f"Searching...\n{format_output(*BOARDS)}Time: 0.02s\n", "--mode all", 0, "3 valid boards"),
        (format_output(count="at least 2"), "", 0, "OK"),
        (format_output(count="at least 4"), "", 1, "the number of boards is 3"),
        (format_output(count=1), "", 0, "there is a solution"),
        (format_output(count=1), "--mode all", 1, "the number of boards is 3"),
        (format_output(count=4), "", 1, "the number of boards is 3"),
        (format_output(), "", 1, "is missing"),
        (format_output(*BOARDS[:2]), "--mode all", 1, "missing board:\nCAT\nO##\nW##"),
        (format_output(*BOARDS, BOARDS[0]), "--mode all", 1, "board 4 (line 15) repeats board 1"),
        (format_output(*BOARDS, count=4), "", 1, "the count says 4"),
        ("CAT\nOX#\nW##\n", "", 1, "row 2, column 1: OX (across) is a run of two"),
        ("CAT\nO##\nW#E\n", "", 1, "row 3, column 3: E is not part of any entry"),
        ("CAB\nO##\nW##\n", "", 1, "row 1, column 3: the board has B where the grid has T"),
        ("CAT\n###\nWXE\n", "", 1, "row 3, column 1: WXE (across) is not in the word list"),
        ("CAT\n###\n###\n", "", 1, "runs of 3 letters: the board has 1, not 2"),
        ("C#T\nO#O\nW#E\n", "--connected", 1, "is not connected"),
        ("CAT\nO##\nW##\n", "--symmetric", 1, "no symmetric partner"),
        ("Board:\nCAT\nO##\n", "", 1, "the board is 2x3, not 3x3"),
        ("Board:\nCAT\nO#\nW##\n", "", 1, "row 2: this row has 2 cells"),
    ],
)
def test_verify(text, options, status, expected_text):
    Path("theirs.txt").write_bytes(text.encode())
    result = run_solve("--verify", "theirs.txt", *options.split())
    assert result.status == status
    assert expected_text in result.out


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_ctrl_c_while_explaining_keeps_the_verdict(monkeypatch, output_format):
    def interrupt(*_):
        raise KeyboardInterrupt

    # Patch the importing module: its lazy import would keep a patched definition after the test.
    monkeypatch.setattr("cpfill.search.termination.explain_infeasibility", interrupt)
    result = run_solve("--lengths", "3,3,3,3", "--format", output_format)
    assert result.status == 1
    assert result.out == format_output() or json.loads(result.out)["status"] == "impossible"


def test_json_file_is_overwritten_only_with_force():
    Path("out.json").write_text("mine")
    assert run_solve("-o", "out.json").status == 2
    assert run_solve("-o", "out.json", "--force", "--lengths", "9").status == 1
    assert Path("out.json").read_text() == "mine"
    result = run_solve("-o", "out.json", "--force", "--mode", "all", "--format", "json")
    assert Path("out.json").read_text() == result.out


@pytest.mark.parametrize(
    ("arguments", "count", "printed_count"),
    [
        ("all_solutions print_boards", 3, 3),
        ("all_solutions count_only", 3, 0),
        ("all_solutions count_only gc", 2, 0),
        ("one_solution print_boards", 1, 1),
        ("one_solution count_only gc", 1, 0),
    ],
)
def test_drop_in_output(arguments, count, printed_count):
    result = run_command("words.txt", "grid.txt", *arguments.split(), dropin=True)
    assert result == (0, format_output(*parse_boards(result.out), count=count), "")
    assert len(parse_boards(result.out)) == printed_count


def test_drop_in_exit_codes():
    Path("words.txt").write_text("DOG\n")
    assert run_command("words.txt", "grid.txt", "all_solutions", "print_boards", dropin=True) == (
        0,
        format_output(),
        "",
    )
    assert (
        run_command("words.txt", "grid.txt", "some_solutions", "print_boards", dropin=True).status
        == 2
    )


@pytest.mark.parametrize(
    "command", ["solve", "place", "theme", "fill", "design", "make", "convert"]
)
def test_help_has_examples(command):
    result = run_command(command, "--help")
    assert result.status == 0
    assert f"cpfill {command} " in result.out.partition("Examples:")[2]


def test_control_characters_are_escaped():
    assert "\x1b" not in run_command("solve", "\x1b[2Jgrid.txt").err
