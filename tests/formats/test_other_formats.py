""".jpz, .xd, Across Lite text, decorated text grids, and interoperability of written files."""

import io
import json
import random
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import puz
import pytest
import xdformat
from hypothesis import given, settings
from support.paths import DATA
from test_round_trip import (
    SAMPLE,
    build_board,
    build_clued_crossword,
    build_ipuz,
    draw_crossword,
    get_clue_texts,
)

import cpfill
from cpfill import Dialect, Grid, InputError, parse_crossword, to_bytes
from cpfill.puzzle.letters import expand_rebuses

JPZ = """<?xml version="1.0"?>
<crossword-compiler xmlns="urn:a"><rectangular-puzzle xmlns="urn:b">
<metadata><title>Tom &amp;&nbsp;co</title><creator>Me</creator></metadata>
<crossword><grid width="3" height="2">
<cell x="1" y="1" solution="C" number="1" background-shape="circle"/>
<cell x="2" y="1" solution="AR" solve-state="E"/><cell x="3" y="1" solution="T" hint="true"/>
<cell x="1" y="2" solution="O" right-bar="true"/><cell x="2" y="2" type="block"/>
<cell x="3" y="2" type="void"/></grid>
<word id="1" x="1-3" y="1"/><word id="2"><cells x="1" y="1"/><cells x="1" y="2"/></word>
<clues><title><b>Orizzontali</b></title>
<clue word="1" number="1" format="1,2"><i>A</i> b</clue></clues>
<clues><title>Down</title><clue word="2" number="1">Firm</clue></clues>
</crossword></rectangular-puzzle></crossword-compiler>"""
XD = """Title: Pets
Editor: Ed
Rebus: 1=AR
Special: circle


c1T
O#_


A1. {/Big/} ''wagon'' ~ x ~ CART
A1 ^Refs: D1

D1. Two\\lines ~ CO


A note.
"""
ACROSS_LITE = """<ACROSS PUZZLE V2>
<TITLE>
\tPets
<SIZE>
\t3x2
<GRID>
\tc1T
\tO..
<REBUS>
\tMARK;
\t1:AR:A
<ACROSS>
\tWagon
<DOWN>
\tFirm
"""
XD_4 = """## Metadata
<!-- A comment -->
title: {/Pets/}
rebus: ❶=AR

## Grid
C❶T
O.?

## Clues
A1. {@ Wagon | href: https://example.com @}{\\\\}{!A cart | src: cart.png!} ~ CA|RT
A1 ^hint: Cart
D1. Firm ~ CO

## Design
<style>O, P { background: circle } P { bar-top: true; }</style>
O..
.#P

## Start
C..
.#.
"""
DECORATED_GRID = "3 3\n(C)A|T\nO=#([AR])\nW(-)|=E\n"


def build_zip(text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("puzzle.xml", text)
    return data.getvalue()


@pytest.mark.parametrize("content", [JPZ.encode(), build_zip(JPZ), JPZ], ids=["xml", "zip", "text"])
def test_jpz(content):
    parsed = parse_crossword(content)
    assert parsed.grid == replace(Grid.of("C[AR]T O##"), bars=frozenset({(3, 4)}))
    assert (parsed.title, parsed.author, parsed.progress) == ("Tom &\xa0co", "Me", {1: "E"})
    assert (parsed.circles, parsed.voids, parsed.given_cells) == ({0}, {5}, {2})
    clues = [(c.heading, parsed.format_clue(c), c.cells) for c in parsed.clues]
    assert clues == [("Orizzontali", "A b (1,2)", (0, 1, 2)), ("", "Firm", (0, 3))]


def test_xd_text_round_trip():
    parsed = parse_crossword(XD)
    assert (parsed.grid, parsed.circles, parsed.voids) == (Grid.of("C[AR]T O##"), {0}, {5})
    assert get_clue_texts(parsed) == {"1A": "Big ''wagon'' ~ x", "1D": "Two\nlines"}
    content = to_bytes(parsed, ".xd").decode()
    assert parse_crossword(content) == parsed
    assert [answer for *_, answer in xdformat.xdfile(content).iteranswers()] == ["CART", "CO"]


def test_across_lite_text():
    parsed = parse_crossword(ACROSS_LITE)
    assert (parsed.grid, parsed.circles, parsed.title) == (Grid.of("C[AR]T O##"), {0}, "Pets")
    assert get_clue_texts(parsed) == {"1A": "Wagon", "1D": "Firm"}


@pytest.mark.parametrize("path", sorted(DATA.glob("more-formats/*/*")), ids=lambda path: path.name)
def test_real_files_convert_to_ipuz_losslessly(path):
    parsed = cpfill.read_crossword(path)
    copy = parse_crossword(to_bytes(parsed, ".ipuz"))
    assert (copy.grid, copy.circles, get_clue_texts(copy)) == (
        parsed.grid,
        parsed.circles,
        get_clue_texts(parsed),
    )
    assert len(parsed.clues) == len(parsed.grid.slots)


@settings(max_examples=60)
@given(
    draw_crossword(
        ["Ж", "ẞ", "İ", "Ĳ", "1", "[$]", "[.]", "[#]", "[_]", "[~]", "[?]"], decorated=True
    )
)
def test_xd_round_trip(crossword):
    expected = replace(crossword, diagramless=False)
    assert cpfill.losses(expected, ".xd") == []
    parsed = parse_crossword(to_bytes(expected, ".xd"), Dialect(language="nl"), source="x.xd")
    assert (get_clue_texts(parsed), replace(parsed, clues=())) == (
        get_clue_texts(expected),
        replace(expected, clues=()),
    )


@settings(max_examples=150)
@given(draw_crossword(["2", "[|]", "[=]", "[(]"], decorated=True))
def test_text_round_trip_with_circles_and_bars(crossword):
    expected = replace(crossword, clues=(), voids=frozenset(), diagramless=False)
    if not cpfill.losses(expected, ".txt"):
        assert parse_crossword(to_bytes(expected, ".txt")) == expected


@pytest.mark.parametrize(
    "text",
    [
        DECORATED_GRID,
        "My pets\n3x3\n(c) a | t\no= # ([ar])\nw (.)|= e",
        "(C),A|,T\nO=,#,([AR])\nW,()|,E",
    ],
)
def test_circles_bars_and_a_size_line(text):
    parsed = parse_crossword(text)
    assert parsed.grid == replace(
        Grid.of("CAT O#[AR] W-E"), bars=frozenset({(1, 2), (3, 6), (7, 8)})
    )
    assert parsed.circles == {0, 5, 7}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("2 2\n--\n--", "-- --"),
        ("2 2\n1 2\n3 4", "22 12 34"),
        ("12\n34", "12 34"),
        ("1\nA", "1 A"),
        ("2\n--\n-#", "-- -#"),
        ("2,3,\n,,\n,#,", "--- -#-"),
        ("C|A|T\nO|#|", "CAT O#-"),
        ("| C | A |\n| - | # |", "CA -#"),
    ],
)
def test_size_line_and_table_are_distinguished_from_rows(text, rows):
    assert parse_crossword(text).grid == Grid.of(rows)


def test_a_dutch_grid_has_ij_in_one_cell():
    for text in ("Ĳs\n--", "[ij]s\n--", "IJ S\n- -", "ijs\n--"):
        assert parse_crossword(text, Dialect(language="nl")).grid == Grid.of("ĲS --")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("5 5\n---\n---", "gives the size as 5 5, but the grid is 2x3"),
        ("2 3\n---\n--", ":3: this row has 2 cells"),
        ("CATS\n---\n---", "this row has 4 cells"),
        ("(C)ats\n---\n---", "this row has 4 cells"),
        ("(CAT\nARE\nBEE", r"'\(' at column 1"),
        (JPZ.replace("<crossword-c", '<!DOCTYPE a [<!ENTITY b "c">]><crossword-c'), "entities"),
        (JPZ.replace('x="1-3"', 'x="1-9999"'), "a number up to 200"),
        (JPZ.replace("crossword>", "acrostic>"), "'acrostic', not a crossword"),
        (build_zip("hello"), "a zip archive with no .jpz"),
        (XD.replace("O#_", "O#"), "'O#' is not a row of 3 cells"),
        (XD.replace("D1.", "D7."), "'D7' matches no entry"),
        (ACROSS_LITE.replace("Firm", "Firm\nMore"), "2 down clues for 1"),
        (ACROSS_LITE.replace("3x2", "2x3"), "must be 2 wide and 3 high"),
        (b'<?xml version="1.0"?><CROSSFIRE>', "a CrossFire"),
        (b"%PDF-1.4", "a PDF file"),
        (b"exolve-begin\n", "an Exolve puzzle"),
        (b'{"size": 3}', "JSON, but not .ipuz"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_invalid_file_error_messages(content, message):
    with pytest.raises(InputError, match=message):
        parse_crossword(content)


@pytest.mark.parametrize(
    "text", [JPZ, XD, XD_4, ACROSS_LITE, DECORATED_GRID], ids=["jpz", "xd3", "xd4", "lite", "text"]
)
def test_fuzzed_file_raises_input_error_or_is_writable(text):
    rng, parsed_count = random.Random(0), 0
    for _ in range(600):
        start = rng.randrange(len(text))
        patch = rng.choice(
            ["", "\n\n\n", "{/", "<![CDATA[", *'\n09-|(":é.?{}\\~<>&', text[-start:][:20]]
        )
        with suppress(InputError):
            crossword = parse_crossword(
                (text[:start] + patch + text[start + rng.randrange(4) :]).encode()
            )
            parsed_count += 1
            suffix = rng.choice([".ipuz", ".puz", ".xd", ".txt"])
            copy = parse_crossword(to_bytes(crossword, suffix, drop="all"), source=f"x{suffix}")
            assert expand_rebuses(str(copy.grid)) == expand_rebuses(str(crossword.grid))
    assert 20 < parsed_count < 590


def to_ipuz_fields(crossword):
    return json.loads(to_bytes(crossword, ".ipuz"))


def test_ipuz_has_a_clue_for_every_entry_in_order_and_null_for_an_open_cell():
    started = build_clued_crossword(Grid.of("CA- O#O WOE"))
    fields = to_ipuz_fields(replace(started, clues=started.clues[2:]))
    assert fields["clues"] == {"Across": [[1, ""], [3, "woe"]], "Down": [[1, ""], [2, "-oe"]]}
    assert fields["solution"][0] == ["C", "A", None]


def test_ipuz_lists_cells_for_all_clues_or_none(tmp_path):
    entries = [cpfill.Entry(*e) for e in [("AT", 0, 1, "across"), ("CO", 0, 0, "down")]]
    clues = {"AT": "Near", "CO": "Firm"}
    (path,) = cpfill.write(
        tmp_path / "a.ipuz", Grid.of("--- -##"), build_board("CAT O##", *entries), clues=clues
    )
    lists = json.loads(path.read_text())["clues"].values()
    assert [[clue["cells"] for clue in clues] for clues in lists] == [
        [[[2, 1], [3, 1]]],
        [[[1, 1], [1, 2]]],
    ]
    from_zero = {"Across": [{"number": 1, "clue": "a", "cells": [[0, 0], [1, 0]]}]}
    assert to_ipuz_fields(parse_crossword(build_ipuz(clues=from_zero)))["clues"]["Across"][1][
        "cells"
    ] == [
        [0, 1],
        [1, 1],
    ]


@pytest.mark.parametrize(
    "numbers", [{"number": ["1", "2"]}, {"numbers": [1, 2]}, {"number": "1, 2d"}]
)
def test_linked_clues(numbers):
    parsed = parse_crossword(build_ipuz(clues={"Across": [{**numbers, "clue": "Both"}]}))
    for crossword in (parsed, parse_crossword(to_bytes(parsed, ".ipuz"))):
        printed = [(clue.number, clue.text) for clue in crossword.list_printed_clues() if clue.text]
        assert printed == [("1", "Both"), ("2", "See 1-Across")]


@pytest.mark.parametrize(
    ("text", "lengths", "expected"),
    [
        ("a", "1, 1", "a (1,1)"),
        ("a", "1 1", "a (1,1)"),
        ("a", "2 words", "a (2 words)"),
        ("a (2)", 2, "a (2)"),
    ],
)
def test_enumerations(text, lengths, expected):
    clues = {"Across": [{"number": 1, "clue": text, "enumeration": lengths}]}
    parsed = parse_crossword(build_ipuz(clues=clues, showenumerations=True))
    assert puz.load(to_bytes(parsed, ".puz")).clues[0] == expected


def test_markup_is_plain_text_outside_ipuz():
    parsed = parse_crossword(build_ipuz(title="<b>Tom</b> &amp; x<y and z>w"))
    for suffix in (".puz", ".txt", ".xd"):
        assert parse_crossword(to_bytes(parsed, suffix)).title == "Tom & x<y and z>w"
    assert to_ipuz_fields(parsed)["title"] == "<b>Tom</b> &amp; x<y and z>w"


def test_a_style_in_the_solution_and_a_grid_without_numbers():
    circled = {"value": "A", "style": {"shapebg": "circle"}}
    parsed = parse_crossword(
        build_ipuz(puzzle=[[0, 0], [0, 0]], solution=[[circled, "B"], ["C", "D"]])
    )
    assert (parsed.circles, parsed.labels) == ({0}, {0: "1", 1: "2", 2: "3"})


def test_a_note_that_looks_like_a_heading_stays_a_note():
    crossword = cpfill.Crossword(Grid.of("AB"), notes="Author: below\nNote: Title: x\nNote: plain")
    assert parse_crossword(to_bytes(crossword, ".txt")) == crossword


def test_puz_keeps_windows_punctuation_and_the_solvers_letters():
    file = puz.load(to_bytes(replace(SAMPLE, progress={0: "K", 1: "AX"}), ".puz"))
    file.title = "“Don’t” €10".encode("cp1252").decode("latin-1")
    parsed = parse_crossword(file.tobytes())
    assert (parsed.title, parsed.progress) == ("“Don’t” €10", {0: "K", 1: "AX"})
    for suffix in (".puz", ".ipuz"):
        copy = parse_crossword(to_bytes(parsed, suffix))
        assert (copy.title, copy.progress) == (parsed.title, parsed.progress)


RELEASED = Path(__file__).with_name("released")  # written by cpfill 0.1.0


@pytest.mark.parametrize("suffix", [".txt", ".ipuz", ".puz"])
def test_crossword_from_first_release_loads_losslessly(suffix):
    parsed = cpfill.read_crossword(RELEASED / f"pets{suffix}")
    assert (parsed.title, parsed.author, parsed.notes) == (
        "Cats & <b>",
        "Zoë",
        "my_note\nNote: more",
    )
    assert parsed.grid == Grid.of("C[AR]T O#O W-E")
    if suffix != ".txt":
        assert (parsed.circles, get_clue_texts(parsed)) == (
            {0},
            {"1A": "“Wagon”", "1D": "Moos\nloudly"},
        )


def test_crisscross_and_blackout_from_first_release_load_losslessly():
    free = cpfill.read_crossword(RELEASED / "free.ipuz")
    answers = {free.grid.get_text(clue.cells): clue.text for clue in free.clues}
    assert answers == {"CAT": "Purrs", "AT": "Near", "COW": "Moos"}
    made = cpfill.read_blackout(RELEASED / "made.txt")
    assert made.notes == "One solution, with the words of the built-in English list. Seed 1."
    assert cpfill.count(cpfill.Blackout(made.grid, made.lengths)) == 1


@pytest.mark.parametrize("suffix", [".txt", ".ipuz", ".puz", ".xd"])
def test_crossword_from_second_release_loads_losslessly(suffix):
    parsed = cpfill.read_crossword(RELEASED / "0.2.0" / f"pets{suffix}")
    assert parsed.text_fields[:4] == ["Cats & {/dogs/}", "Zoë", "C:\\me", "my_note\nNote: more"]
    assert (parsed.grid.cells, parsed.circles) == (("C", "[AC/DC]", *"TO#OW-E"), {0})
    if suffix != ".txt":
        assert get_clue_texts(parsed) == {
            "1A": "Big R&B ~ “wagon” {^2^}",
            "1D": "Moos\nloudly",
            "2D": "x < y",
        }
    if suffix in (".ipuz", ".xd"):
        fields = to_ipuz_fields(parsed)
        assert fields["date"] == "03/04/2025"
        assert fields["clues"]["Across"][0][1].startswith("<i>Big</i>")


def test_clue_sheet_from_second_release_loads_losslessly(tmp_path):
    directory = RELEASED / "0.2.0"
    cpfill.convert(directory / "pets.txt", tmp_path / "out.ipuz", clues=directory / "pets.csv")
    parsed = cpfill.read_crossword(tmp_path / "out.ipuz")
    assert get_clue_texts(parsed) == get_clue_texts(cpfill.read_crossword(directory / "pets.ipuz"))
    assert parsed.clues[0].text.source.startswith("<i>Big</i>")


def test_unfilled_xd_from_second_release_keeps_its_open_cells():
    assert cpfill.read_crossword(RELEASED / "0.2.0/blank.xd").grid == Grid.empty(3, 3)
    shaded = cpfill.read_crossword(RELEASED / "0.2.0/shaded.xd")
    assert (shaded.grid, shaded.voids) == (Grid.of("B[AR]T ORE W-#"), {8})
    assert (set(shaded.styles), shaded.notes) == ({0, 1}, "## Not a heading")
