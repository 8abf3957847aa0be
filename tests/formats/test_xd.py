"""Both versions of .xd: the rules that tell them apart, their markup, and the written form."""

from dataclasses import replace

import pytest
import xdformat
from test_other_formats import XD_4, to_ipuz_fields
from test_round_trip import build_clued_crossword, get_clue_texts

from cpfill import Crossword, Dialect, Grid, InputError, losses, parse_crossword, to_bytes
from cpfill.formats.markup import HtmlText, to_html
from cpfill.formats.xd_markup import format_xd_markup, parse_xd_markup


def build_xd(rows, clues="", metadata="Title: T", has_headings=True):
    sections = {"Metadata": metadata, "Grid": rows.replace(" ", "\n"), "Clues": clues}
    if has_headings:
        return "".join(f"## {name}\n{body}\n" for name, body in sections.items())
    return "\n\n\n".join(sections.values())


def parse_xd(*args, **options):
    return parse_crossword(build_xd(*args, **options), source="x.xd")


def test_version_4_sections():
    parsed = parse_crossword(XD_4)
    assert parsed.grid == replace(Grid.of("C[AR]T O#-"), bars=frozenset({(2, 5)}))
    assert (parsed.circles, parsed.given_cells) == ({0, 5}, {0})
    assert to_html(parsed.title) == "<i>Pets</i>"
    assert get_clue_texts(parsed) == {"1A": "Wagon\nA cart", "1D": "Firm"}
    assert parsed.clues[0].extra == {"xd:hint": "Cart"}


@pytest.mark.parametrize("has_headings", [False, True])
@pytest.mark.parametrize(
    ("rows", "clues", "expected"),
    [
        ("HE. ONE PDQ", "A1. x ~ HE", "HE# ONE PDQ"),
        ("HE. ONE PDQ", "A1. x ~ H|E", "HE# ONE PDQ"),
        ("HE. ONE PDQ", "A1. x ~ HE.", "HE- ONE PDQ"),
        ("HE. ONE PDQ", "A1. x ~ HEX", "HE- ONE PDQ"),
        ("H|. ONE", "A1. x ~ H|.", "H[|]- ONE"),
        ("HE. O#E", "", "HE- O#E"),
        ("HE. O?E", "", "HE# O-E"),
        (".. ..", "", "-- --"),
    ],
)
def test_dot_is_a_block_or_an_open_cell(rows, clues, expected, has_headings):
    assert parse_xd(rows, clues, has_headings=has_headings).grid == Grid.of(expected)


def test_ambiguous_dot_is_rejected_with_options_that_work():
    text = build_xd("HE. ONE")
    with pytest.raises(InputError, match=r"give `block` '\.' or `open` '\.'"):
        parse_crossword(text)
    assert parse_crossword(text, Dialect(block=".")).grid == Grid.of("HE# ONE")
    assert parse_crossword(text, Dialect(open=".")).grid == Grid.of("HE- ONE")


def test_backslash_is_a_line_break_only_in_version_3():
    assert parse_xd("AB", r"A1. a\b ~ AB", has_headings=False).clues[0].text == "a\nb"
    assert parse_xd("AB", r"A1. a\b ~ AB").clues[0].text == r"a\b"
    assert parse_xd("AB", r"A1. a\b{\\}c ~ AB", has_headings=False).clues[0].text == "a\\b\nc"


@pytest.mark.parametrize(
    ("rows", "metadata", "clues"),
    [
        ("H1T", "Rebus: 1=I/U", "A1. x ~ HIT"),
        ("H1T", "Rebus: 1=I|U", "A1. x ~ HIT ~ HUT"),
        ("H1T", "Rebus: 1=I 1=U", "A1. x ~ HIT ~ HUT"),
        ("H*T", "Title: T", "A1. x ~ HIT\nA1 ^alt: HUT"),
    ],
)
def test_cell_with_multiple_answers_is_rejected(rows, metadata, clues):
    with pytest.raises(InputError, match="row 1, column 2 has multiple answers"):
        parse_xd(rows, clues, metadata)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (build_xd("AB", "Purrs ~ AB"), "x.xd:6: .* is not a clue"),
        (build_xd("AB", "D1. x ~ AB"), "x.xd:6: the clue 'D1' matches no entry"),
        (build_xd("AB C"), "x.xd:5: .* is not a row of 2 cells"),
        (build_xd("AB", metadata="Title: a\ntitle: b"), "x.xd:3: .*'title' is given twice"),
        (build_xd("AB CD") + "## Design\n..", "design section must have 2 rows, got 1"),
        (build_xd("AB", "<!-- x\nA1. x ~ AB"), "has no -->"),
        ("Title: T", "there is no grid"),
    ],
)
def test_errors_name_the_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_crossword(text, source="x.xd")


def test_ignored_data_is_reported(caplog):
    design = "## Design\nA { background-image: url('a;b.png') }\nA.\n## Scores\n1"
    parse_crossword(build_xd("AB", "A1. x ~ AX") + design)
    for expected in ("section 'Scores'", "background-image", "1-Across is AB in the grid"):
        assert expected in caplog.text


@pytest.mark.parametrize(
    ("markup", "source"),
    [
        (
            "{/{*a*}/} {~b~}{^c^}{_d_}{-e-}",
            "<i><b>a</b></i> <sub>b</sub><sup>c</sup><u>d</u><s>e</s>",
        ),
        ("{=a=}", '<span style="font-variant: small-caps">a</span>'),
        (r"a {\~\} b{\\}{\{\}-1} \ {x}", r"a ~ b<br />{-1} \ {x}"),
        ("{@{*a*} | href: http://b?c&d@}", '<a href="http://b?c&amp;d"><b>a</b></a>'),
        ("{!a | src: 'data:b;c'!}", '<img src="data:b;c" alt="a" />'),
    ],
)
def test_markup_converts_in_both_directions(markup, source):
    assert to_html(parse_xd_markup(markup, 4)) == source
    assert format_xd_markup(HtmlText.from_html(source)) == markup


@pytest.mark.parametrize(
    "markup", ["{@ a | b.html @}", "{! b.png | a | 1 | 2 !}", "{!![b.png|a]!}", "{#a|#f00|#c00#}"]
)
def test_puzzmo_markup_before_version_4_keeps_its_text(markup):
    assert parse_xd_markup(markup, 4) == "a"


@pytest.mark.parametrize(
    ("metadata", "answer"), [("Title: T", "A|BC"), ("SplitCharacter: /", "A/BC")]
)
def test_word_breaks_are_the_enumeration_and_are_written_back(metadata, answer):
    parsed = parse_xd("ABC", f"A1. x ~ {answer}", metadata)
    assert parsed.clues[0].enumeration == "1,2"
    copy = parse_crossword(to_bytes(parsed, ".ipuz"))
    assert f"A1. x ~ {answer}\n" in to_bytes(copy, ".xd").decode()


def test_html_metadata_is_ignored_once_the_clue_is_edited():
    crossword = build_clued_crossword(Grid.of("AB"))
    clue = replace(crossword.clues[0], text=HtmlText.from_html("<em>old</em>"))
    text = to_bytes(replace(crossword, clues=(clue,)), ".xd").decode()
    for body, expected in [("{/old/}", "<em>old</em>"), ("{/new/}", "<i>new</i>")]:
        fields = to_ipuz_fields(parse_crossword(text.replace("{/old/}", body)))
        assert fields["clues"]["Across"] == [[1, expected]]


def test_written_file_has_no_dot_and_xdformat_reads_it():
    crossword = build_clued_crossword(Grid.of("C[AR]T O#- W-E"), circles=frozenset({1}))
    text = to_bytes(crossword, ".xd").decode()
    file = xdformat.xdfile(text)
    assert file.grid == ["C1T", "O#?", "W?E"]
    assert [answer for *_, answer in file.iteranswers()] == ["CART", "COW", "T?E", "W?E"]
    assert text.endswith("<style>\nA { background: circle }\n</style>\n\n.A.\n...\n...\n")


def test_writer_rejects_what_other_programs_would_misread():
    with pytest.raises(InputError, match=r"cannot hold \[A/B\]"):
        to_bytes(Crossword(Grid(1, 2, ("[A/B]", "C"))), ".xd")
    shaded = Crossword(Grid.of("AB"), styles={0: {"highlight": True}})
    assert losses(replace(shaded, circles=frozenset({1})), ".xd") == []
    assert losses(replace(shaded, circles=frozenset({0})), ".xd") == ["shading"]


def test_slash_in_a_cell_outside_every_entry_is_text():
    assert parse_xd("1#", metadata="Rebus: 1=A/B").grid.cells == ("[A/B]", "#")
