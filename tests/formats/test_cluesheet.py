"""Clue sheets, enumerations, italics, and the submission layout."""

import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support.commands import run_command

import cpfill
from cpfill import Clue, Crossword, Grid, InputError
from cpfill.formats.markup import HtmlText

GRID = Grid.of("BAT ORE WED")
SVG = "{http://www.w3.org/2000/svg}"


def build_crossword(*texts):
    clues = (
        Clue(str(GRID.numbers[slot[0]]), GRID.get_direction(slot), text, slot)
        for slot, text in zip(GRID.slots, texts, strict=False)
    )
    return Crossword(GRID, clues=tuple(clues))


def convert_with_sheet(tmp_path, sheet, crossword=None):
    cpfill.write(tmp_path / "in.ipuz", crossword or build_crossword(), force=True)
    (tmp_path / "sheet.csv").write_bytes(sheet if isinstance(sheet, bytes) else sheet.encode())
    cpfill.convert(
        tmp_path / "in.ipuz", tmp_path / "out.ipuz", clues=tmp_path / "sheet.csv", force=True
    )
    return cpfill.read_crossword(tmp_path / "out.ipuz")


def get_clues_by_answer(crossword):
    return {
        crossword.get_answer(clue): crossword.format_clue(clue)
        for clue in crossword.clues
        if clue.text
    }


def parse_csv_rows(sheet):
    return list(csv.reader(io.StringIO(sheet.decode("utf-8-sig"))))


def test_a_sheet_has_a_row_for_each_entry():
    assert parse_csv_rows(cpfill.to_bytes(build_crossword("Club"), ".csv"))[:3] == [
        ["number", "answer", "clue"],
        ["1A", "BAT", "Club"],
        ["4A", "ORE", ""],
    ]


@pytest.mark.parametrize(
    ("text", "is_escaped"),
    [
        *((text, True) for text in ["=1+1", "-ish", "+", "@home", "1/2", "007", "May 5", "True"]),
        *((text, True) for text in ["'=1", "5 pm", "$5"]),
        *((text, False) for text in ["'Tis so", 'Say "hi", café', "2 of them", "May", "a\nb"]),
    ],
)
def test_formula_like_text_is_escaped_and_round_trips(tmp_path, text, is_escaped):
    sheet = cpfill.to_bytes(build_crossword(text), ".csv")
    assert parse_csv_rows(sheet)[1][2] == ("'" + text if is_escaped else text)
    assert get_clues_by_answer(convert_with_sheet(tmp_path, sheet)) == {"BAT": text}


@pytest.mark.parametrize(
    "sheet",
    [
        '1A,BAT,"Club, say"\n1D,BOW,Knot\n',
        "My puzzle;;\r\n\r\nNumber;Answer;Clue\r\n1 across;bat;Club, say\r\n;;\r\n1-Down;Bow;Knot",
        "clue\tanswer\nKnot\tBOW\nClub, say\tBAT\n",
        'Across\n1,BAT,"Club, say"\nDown\n1,BOW,Knot\n',
        'number,clue\n1A,"Club, say"\n1D,Knot\n',
        '7A,BAT,"Club, say"\n9D,BOW,Knot\n4A,OLD,Of an entry that has been revised away\n',
    ],
)
def test_sheet_layout_variants(tmp_path, sheet):
    assert get_clues_by_answer(convert_with_sheet(tmp_path, sheet)) == {
        "BAT": "Club, say",
        "BOW": "Knot",
    }


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("1A,BAT,Club, say\n", "sheet.csv:1: this row has too many columns"),
        ("1A,BAT,Club\n1A,BAT,Flier\n", "sheet.csv:2: this entry has a different clue on line 1"),
        ("number,clue\n1,Club\n", "sheet.csv:2: '1' matches more than one entry"),
        ("number,clue\n9A,Club\n", "sheet.csv:2: '9A' matches no entry"),
        ('1A,BAT,"Club\n1D,BOW,Knot\n', "sheet.csv:1: .*quotation mark"),
        ("1A,CAT,Pet\n", "no row of this clue sheet matches an entry"),
    ],
)
def test_invalid_sheet_raises_input_error(tmp_path, sheet, message):
    with pytest.raises(InputError, match=message):
        convert_with_sheet(tmp_path, sheet)


def test_empty_row_preserves_existing_clue(tmp_path):
    converted = convert_with_sheet(tmp_path, "1A,BAT,\n1D,BOW,Knot\n", build_crossword("Club"))
    assert get_clues_by_answer(converted) == {"BAT": "Club", "BOW": "Knot"}


def test_phrases_give_enumerations(tmp_path):
    converted = convert_with_sheet(
        tmp_path, "1A,free-to-play,Gratis\n", Crossword(Grid.of("FREETOPLAY"))
    )
    assert get_clues_by_answer(converted) == {"FREETOPLAY": "Gratis (4-2-4)"}
    assert parse_csv_rows(cpfill.to_bytes(converted, ".csv"))[1] == ["1A", "FREE-TO-PLAY", "Gratis"]


def test_every_clue_of_a_british_grid_has_its_length(tmp_path):
    converted = convert_with_sheet(tmp_path, "1A,BAT,Club\n", Crossword(Grid.of("BAT O#E WED")))
    assert get_clues_by_answer(converted) == {"BAT": "Club (3)"}


def test_a_theme_phrase_keeps_its_spaces_for_the_sheet(tmp_path):
    (tmp_path / "row.txt").write_text("--------\n")
    run_command(
        "theme", "ice cream", "--templates", tmp_path / "row.txt", "-o", tmp_path / "a.ipuz"
    )
    run_command("convert", tmp_path / "a.ipuz", tmp_path / "a.csv")
    assert parse_csv_rows((tmp_path / "a.csv").read_bytes())[1] == ["1A", "ICE CREAM", ""]


@pytest.mark.parametrize("layout", ["standard", "submission"])
def test_italics_print_as_italics(tmp_path, caplog, layout):
    converted = convert_with_sheet(tmp_path, "1A,BAT,The <i>Die Fledermaus</i> beast\n")
    svg = ElementTree.fromstring(cpfill.to_bytes(converted, ".svg", layout=layout))
    [span] = svg.iter(f"{SVG}tspan")
    assert (span.text, span.get("font-style"), span.tail) == ("Die Fledermaus ", "italic", "beast")
    assert b"FiraGO-Italic" in cpfill.to_bytes(converted, ".pdf", layout=layout)
    assert "markup" not in caplog.text
    cpfill.to_bytes(build_crossword(HtmlText.from_html("H<sub>2</sub>O")), ".svg", layout=layout)
    assert "leaves out this puzzle's markup" in caplog.text


def test_a_submission_has_the_answer_grid_then_double_spaced_clues_with_answers():
    crossword = replace(build_crossword(*"abcdef"), author="A. Setter\n1 Main St", title="Small")
    svg = ElementTree.fromstring(cpfill.to_bytes(crossword, ".svg", layout="submission"))
    grid, across, down = (
        {element.text: element for element in page.iter(f"{SVG}text")}
        for page in svg.iter(f"{SVG}g")
    )
    assert {"A. Setter", "1 Main St", "Small", "B", "5"} <= set(grid)
    assert {"ACROSS", "a", "A. Setter · Small"} <= set(across)
    assert len({across[word].get("x") for word in ("BAT", "ORE", "WED")}) == 1
    assert down["b"].get("y") == down["BOW"].get("y")
    step = float(down["c"].get("y")) - float(down["b"].get("y"))
    assert step == 2 * float(down["b"].get("font-size"))
    with pytest.raises(InputError, match="needs a filled crossword"):
        cpfill.to_bytes(Crossword(GRID.clear_letters()), ".pdf", layout="submission")
