"""Writing and reading a crossword round-trips, or the lost features are reported."""

import json
import os
import random
from contextlib import nullcontext, suppress
from dataclasses import replace

import puz
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.paths import DATA

from cpfill import losses
from cpfill.construct.output.files import convert, write
from cpfill.construct.output.output import Output
from cpfill.errors import InputError
from cpfill.formats.acrosslite import PuzWriter
from cpfill.formats.crossword import Clue, Crossword
from cpfill.formats.ipuz_write import IpuzWriter
from cpfill.formats.output_files import write_atomically
from cpfill.formats.read import parse_crossword, read_crossword
from cpfill.formats.textgrid_write import text_bytes
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.grid import BLOCK, Grid

encode_ipuz, encode_puz = IpuzWriter().to_bytes, PuzWriter().to_bytes

REAL_FILES = sorted(DATA.glob("formats/*/*"))
TEXT_STRATEGY = st.text("aЖé“<b>&;# ", max_size=8).map(lambda text: " ".join(text.split()))


def build_clued_crossword(grid, **fields):
    """Build a crossword in which each clue is its answer in lowercase."""
    clues = [
        Clue(
            str(grid.numbers[slot[0]]), grid.get_direction(slot), grid.get_text(slot).lower(), slot
        )
        for slot in grid.slots
    ]
    return Crossword(grid, clues=tuple(clues), **fields)


def build_board(rows, *entries):
    grid = Grid.of(rows)
    return Board(grid.cells, grid.width, entries)


def get_clue_texts(crossword):
    return {f"{c.number}{c.direction[0].upper()}": c.text for c in crossword.clues if c.text}


def normalize_clues(crossword):
    """Normalize away the empty clues and cross-references that writers add."""
    return replace(crossword, clues=tuple(c for c in crossword.list_printed_clues() if c.text))


SAMPLE = build_clued_crossword(
    Grid.of("C[AR]T O#O WOE"), title="Pets", author="Me", circles=frozenset({0})
)


@st.composite
def draw_crossword(draw, letters, decorated=False):
    height, width = draw(st.integers(1, 4)), draw(st.integers(1, 4))
    size = height * width
    cells = draw(st.tuples(*[st.sampled_from(["#", "-", "A", "0", "[HEART]", *letters])] * size))
    subsets = st.frozensets(st.integers(0, size - 1))
    bars = [(c, c + width) for c in draw(subsets) if c + width < size]
    bars += [(c, c + 1) for c in draw(subsets) if (c + 1) % width]
    grid = Grid(height, width, cells, frozenset(bars if decorated else ()))
    crossword = build_clued_crossword(
        grid, title=draw(TEXT_STRATEGY), author=draw(TEXT_STRATEGY), notes=draw(TEXT_STRATEGY)
    )
    clues = sorted(crossword.clues, key=lambda clue: decorated and clue.direction)
    return replace(
        crossword,
        clues=tuple(replace(clue, text=draw(TEXT_STRATEGY)) for clue in clues),
        circles=draw(subsets),
        voids=frozenset(c for c in draw(subsets) if decorated and cells[c] == BLOCK),
        diagramless=draw(st.booleans()),
    )


@settings(max_examples=60)
@given(draw_crossword(["Ж", "[$]", "[#]", "[:]"], decorated=True))
def test_ipuz_round_trip(crossword):
    assert replace(parse_crossword(encode_ipuz(crossword).decode()), extra={}) == crossword


@settings(max_examples=60)
@given(draw_crossword(["[$]", "[.]", "[-]", "[ЖУК]"]))
def test_puz_round_trip(crossword):
    assert parse_crossword(encode_puz(crossword), source="x.puz") == crossword


@settings(max_examples=60)
@given(draw_crossword(["Ж", "[!]", "[A,B]", "[NEW YORK]", "[;]", '["]']))
def test_text_round_trip(crossword):
    plain = replace(crossword, clues=(), diagramless=False)
    assert parse_crossword(text_bytes(plain).decode()) == plain


def test_blackout_and_contest_files_read_back(tmp_path):
    blackout = Crossword(Grid.of("CAT OXO WXE"), (3, 3), notes="Words: mine\nSeed: 1")
    contest = Crossword(Grid.of("--- -#- ---"), words=("CAT", "COW"))
    for crossword in (blackout, contest):
        (path,) = write(tmp_path / "out.txt", crossword, force=True)
        assert read_crossword(path, blackout=None) == crossword


@pytest.mark.parametrize("path", REAL_FILES, ids=lambda path: path.name)
def test_real_files_are_written_back_intact(path, tmp_path):
    if path.name == "spiral.ipuz":
        with pytest.raises(InputError, match=r"not an across-and-down crossword.*Inward"):
            read_crossword(path)
        return
    (copy,) = convert(path, tmp_path / path.name)
    given = read_crossword(path)
    assert normalize_clues(read_crossword(copy)) == normalize_clues(given)
    if path.suffix == ".puz":
        old, new = puz.read(path), puz.read(copy)  # which verifies the checksums
        assert (new.clues, new.title, new.notes) == (old.clues, old.title, old.notes)
        assert new.solution.replace(":", ".") == old.solution


@pytest.mark.skipif(not REAL_FILES, reason="needs the outside data")
def test_one_puzzle_reads_the_same_from_both_formats():
    one, other = (read_crossword(DATA / "formats/kotwords" / n) for n in ("test.ipuz", "test.puz"))
    assert one.grid == other.grid == Grid.of("ABCD# EFGH# IJ[XYZ]LM #NOPQ #12[$][@]")
    assert (one.circles, get_clue_texts(one)) == (other.circles, get_clue_texts(other))


def build_ipuz(**fields):
    base = {"kind": ["http://ipuz.org/crossword#1"], "dimensions": {"width": 2, "height": 2}}
    return json.dumps({**base, "puzzle": [[1, 2], [3, 0]], **fields})


def test_ipuz_third_party_variants():
    text = build_ipuz(
        styles={"ring": {"shapebg": "circle", "barred": "RT"}},
        puzzle=[[{"cell": 1, "style": "ring"}, {"cell": "2", "value": "b"}], ["7", 0]],
        solution=[[{"value": "a"}, None], ["", "star"]],
        clues={"Down:Abajo": [{"number": 2, "clue": "R&amp;B<br>x", "cells": [[1, 0], [1, 1]]}]},
    )
    crossword = parse_crossword(f"ipuz({text});")
    assert crossword.grid == replace(Grid.of("AB -[STAR]"), bars=frozenset({(0, 1)}))
    assert (crossword.circles, crossword.given_cells) == ({0}, {1})
    assert crossword.numbering == {0: "1", 1: "2", 2: "7"}
    assert [(c.text, c.cells, c.heading) for c in crossword.clues] == [("R&B\nx", (1, 3), "Abajo")]
    assert normalize_clues(parse_crossword(encode_ipuz(crossword))) == normalize_clues(crossword)


def test_clue_numbers_in_a_solution_are_not_letters_but_digits_are():
    assert parse_crossword(build_ipuz(solution=[[1, 2], [3, 0]])).grid == Grid.of("-- --")
    assert parse_crossword(build_ipuz(solution=[[1, 2], [4, 9]])).grid == Grid.of("12 49")


def test_written_ipuz_has_the_fields_that_the_specification_requires():
    fields = json.loads(encode_ipuz(replace(SAMPLE, title="<b>&")))
    assert fields["version"] == "http://ipuz.org/v2"
    assert fields["kind"] == ["http://ipuz.org/crossword#1"]
    assert fields["dimensions"] == {"width": 3, "height": 3}
    assert fields["title"] == "&lt;b&gt;&amp;"
    assert fields["puzzle"][0] == [{"cell": 1, "style": {"shapebg": "circle"}}, 0, 2]
    assert fields["solution"][:2] == [["C", "AR", "T"], ["O", "#", "O"]]
    assert fields["clues"]["Down"] == [[1, "cow"], [2, "toe"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"kind":\n[}', "<text>:2: not valid ipuz"),
        (build_ipuz(kind=["http://ipuz.org/sudoku#1"]), "sudoku#1', not a crossword"),
        (build_ipuz(clues={"Diagonal": [[1, "x"]]}), "not an across-and-down crossword"),
        (build_ipuz(puzzle=[[1, 2]]), "the puzzle must match the dimensions, 2x2"),
        (build_ipuz(dimensions={"width": 10**9, "height": 10**9}), "1 to 200 rows"),
        ('{"a":' + "[" * 10**5, "nested too deeply"),
    ],
    ids=lambda text: text[-20:],
)
def test_invalid_ipuz_error_messages(text, message):
    with pytest.raises(InputError, match=message):
        parse_crossword(text)


def test_locked_puz_and_wrong_clue_count_are_rejected():
    file = puz.load(encode_puz(build_clued_crossword(Grid.of("CAT O#O WOE"))))
    file.clues.pop()
    with pytest.raises(InputError, match="3 clues for 4 entries"):
        parse_crossword(file.tobytes(), source="x.puz")
    file.lock_solution(1234)
    with pytest.raises(InputError, match="locked"):
        parse_crossword(file.tobytes(), source="x.puz")


def mutate_json(value, rng):
    """Replace one randomly chosen value in the JSON tree `value`."""
    if isinstance(value, list | dict) and value and rng.random() < 0.85:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutate_json(value[key], rng)
        return value
    return rng.choice([None, True, 0, -1, 9, 1.5, "", "#", "[", "\ud800", [], [[]], {}, {"a": 1}])


def test_fuzzed_ipuz_raises_input_error_or_is_writable(tmp_path):
    rng, parsed_count = random.Random(0), 0
    link = {"continued": [{"direction": "Down", "number": 1}], "cells": [[1, 1], [2, 1], [3, 1]]}
    linked = replace(SAMPLE, clues=(replace(SAMPLE.clues[0], extra=link),))
    for attempt in range(1500):
        text = json.dumps(mutate_json(json.loads(encode_ipuz(linked)), rng))
        with suppress(InputError):
            crossword = parse_crossword(text, source="x.ipuz")
            parsed_count += 1
            assert parse_crossword(encode_ipuz(crossword).decode()).grid == crossword.grid
            if attempt % 10 == 0:
                suffix = rng.choice(["txt", "puz", "svg"])
                write(tmp_path / f"{attempt}.{suffix}", crossword, drop=["all"])
    assert 100 < parsed_count < 1400


def test_fuzzed_puz_raises_input_error_or_parses():
    rng, original, error_count = random.Random(0), encode_puz(SAMPLE), 0
    for _ in range(1500):
        data = bytearray(original)
        data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            parse_crossword(
                bytes(data[: rng.choice([None, rng.randrange(len(data))])]), source="x.puz"
            )
        except InputError:
            error_count += 1
    assert error_count > 1000


def test_feature_loss_requires_drop(tmp_path):
    path = tmp_path / "out.txt"
    partly_solved = replace(SAMPLE, progress={0: "C"})
    assert losses(partly_solved, ".txt") == ["clues", "progress"]
    with pytest.raises(InputError, match="`drop` clues,progress"):
        Output(path).check(partly_solved)
    with pytest.raises(InputError, match="cannot hold this puzzle's progress"):
        write(path, partly_solved, drop=["clues"])
    assert not path.exists()
    write(path, partly_solved, drop=["clues,progress"])
    assert read_crossword(path) == replace(SAMPLE, clues=())


def test_puz_rejects_unsupported_features(tmp_path):
    barred = build_clued_crossword(replace(Grid.of("CAT OXO"), bars=frozenset({(3, 4)})))
    with pytest.raises(InputError, match="`drop` bars,clues"):
        write(tmp_path / "out.puz", barred)
    with pytest.raises(InputError, match="cell cannot hold Ñ"):
        Output(tmp_path / "out.puz").check(Crossword(Grid.of("---")), word_list=["AÑO"])


def test_filling_keeps_all_but_the_clues_of_changed_entries(tmp_path, caplog):
    started = replace(SAMPLE, grid=Grid.of("C[AR]T O#- W--"))
    for name in ("out.ipuz", "out.puz"):
        (path,) = write(
            tmp_path / name, started, build_board("C[AR]T O#I WIN"), clues={"WIN": "Beat"}
        )
        solved = read_crossword(path)
        assert get_clue_texts(solved) == {"1A": "c[ar]t", "1D": "cow", "3A": "Beat"}
        assert (solved.title, solved.author, solved.circles) == ("Pets", "Me", {0})
    assert "entries that changed (2): 3-Across and 2-Down" in caplog.text
    assert "no clue for TIN" in caplog.text


def test_clues_follow_their_entries_when_blocks_renumber_the_grid(tmp_path):
    (path,) = write(
        tmp_path / "out.ipuz",
        build_clued_crossword(Grid.of("CAT O#O WOE")),
        build_board("##T ##O WOE"),
    )
    assert get_clue_texts(read_crossword(path)) == {"1D": "toe", "2A": "woe"}


def test_blanking_keeps_blocks_and_circles_but_no_clue(tmp_path):
    (source,) = write(tmp_path / "in.ipuz", SAMPLE)
    blank = read_crossword(*convert(source, tmp_path / "out.puz", blank=True))
    assert (blank.grid, blank.circles, get_clue_texts(blank)) == (Grid.of("--- -#- ---"), {0}, {})


def test_placed_words_become_a_shaped_crossword(tmp_path):
    empty, placed = Crossword(Grid.of("C-- --- ---")), build_board("CAT O-- W--")
    for name in ("out.ipuz", "out.puz"):
        Output(tmp_path / name).write(empty, [placed], clues={"COW": "Moos"}, close_open=True)
        solved = read_crossword(tmp_path / name)
        assert (solved.grid, get_clue_texts(solved)) == (Grid.of("CAT O## W##"), {"1D": "Moos"})
    shaped = read_crossword(tmp_path / "out.ipuz")
    assert (shaped.voids, shaped.given_cells) == ({4, 5, 7, 8}, {0})


def test_adjacent_entries_keep_their_clues(tmp_path):
    placed = build_board("CATOWL", Entry("CAT", 0, 0, "across"), Entry("OWL", 0, 3, "across"))
    clues = {"CAT": "Purrs", "OWL": "Hoots"}
    solved = read_crossword(*write(tmp_path / "out.ipuz", Grid.empty(1, 6), placed, clues=clues))
    assert [(c.number, c.cells) for c in solved.clues] == [("1", (0, 1, 2)), ("2", (3, 4, 5))]


def test_multiple_boards_are_written_atomically(tmp_path):
    boards = [build_board("AT"), build_board("TO")]
    (tmp_path / "out-2.txt").write_text("mine")
    with pytest.raises(InputError, match=r"out-2.txt: the file exists: give `force`"):
        write(tmp_path / "out.txt", Grid.of("--"), boards)
    assert [path.name for path in tmp_path.iterdir()] == ["out-2.txt"]
    paths = write(tmp_path / "out.txt", Grid.of("--"), boards, force=True)
    assert {p.name: p.read_text() for p in paths} == {"out-1.txt": "AT\n", "out-2.txt": "TO\n"}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.doc", {}, "extension must be one of"),
        ("missing/out.txt", {}, "output directory .* does not exist"),
        ("out.txt", {"drop": ["clue"]}, "`drop` items must be"),
        ("out.txt", {"show": "answer"}, "applies only to .svg and .pdf"),
    ],
)
def test_output_validates_on_construction(tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        Output(tmp_path / name, **options)


def test_failed_write_keeps_old_file_and_removes_temporary_file(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.txt"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, b"new", force=True)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.skipif(os.name == "nt", reason="needs links and permissions")
def test_replacing_a_file_keeps_its_permissions_and_links(tmp_path):
    path, link = tmp_path / "out.txt", tmp_path / "link.txt"
    path.touch(0o600)
    link.symlink_to(path)
    write_atomically(link, b"new", force=True)
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o600,
        True,
    )


def test_blackout_file_has_no_spaces_and_round_trips():
    notes = "Words of my_list 2.txt\n\nC:\\_x"
    blackout = Crossword(Grid.of("CAT OXO WXE"), (3, 3), title="Week 3", notes=notes)
    text = text_bytes(blackout).decode()
    assert text.split() == text.splitlines()
    assert parse_crossword(text, blackout=True) == blackout
    assert parse_crossword("! my_list\n+3\nCAT", blackout=True).notes == "my_list"


@pytest.mark.parametrize(
    ("max_board_count", "has_conflict"), [(1, False), (2, False), (3, True), (None, True)]
)
def test_numbered_file_conflict_is_detected_before_solving(tmp_path, max_board_count, has_conflict):
    (tmp_path / "out-3-answer.svg").touch()
    with pytest.raises(InputError, match="3-answer") if has_conflict else nullcontext():
        Output(tmp_path / "out.svg", max_boards=max_board_count)


@pytest.mark.parametrize("name", ["out.svg", "out-answer.svg", "out-2.svg"])
def test_a_word_list_is_never_replaced(tmp_path, name):
    words = tmp_path / "words"
    words.write_text("at")
    os.link(words, tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: this is a word list"):
        Output(tmp_path / "out.svg", force=True, max_boards=2, protected=["-", words])


def test_stale_numbered_files_are_reported(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    boards = [build_board("AT"), build_board("TO"), build_board("ON")]
    write("out.txt", Grid.of("--"), boards)
    assert not caplog.messages
    write("out.txt", Grid.of("--"), boards[:2], force=True)
    write("out.txt", Grid.of("--"), boards[:1], force=True)
    stale = [message.partition(": ")[2] for message in caplog.messages]
    assert stale == ["out-3.txt", "out-1.txt, out-2.txt and out-3.txt"]
