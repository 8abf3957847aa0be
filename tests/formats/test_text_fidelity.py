"""Clues, titles, notes and dates are unchanged by conversion between any two formats."""

import html
import json
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_other_formats import ACROSS_LITE, JPZ, to_ipuz_fields
from test_round_trip import build_clued_crossword, build_ipuz, get_clue_texts

from cpfill import Grid, InputError, parse_crossword, to_bytes
from cpfill.formats.markup import HtmlText, to_html

WRITABLE = (".ipuz", ".puz", ".xd")
SYNTAX = [*"&<>\\{}/*_-~^=@!#|;: \"'", "&amp;", "&not", "<i>", "</i>", "<br>", "<!--", "-->"]
SYNTAX += [" ~ ", "## ", "{\\", "\\}", "[XXX]", "<DOWN>", "]]>", "a", "\n"]
# Readers remove byte-order marks and zero-width spaces, as the manual states.
CHARACTERS = st.characters(
    exclude_categories=["Cc", "Cs", "Cn", "Zl", "Zp"], exclude_characters="\ufeff\u200b"
)
FRAGMENTS = st.lists(st.sampled_from(SYNTAX) | CHARACTERS, max_size=10).map("".join)
TEXTS = FRAGMENTS.map(str.strip)
LINES = TEXTS.map(lambda text: text.replace("\n", " ")).filter(bool)
TAGS = st.sampled_from(["i", "em", "b", "strong", "u", "s", "sub", "sup", "small", "code"])
ELEMENTS = st.recursive(
    FRAGMENTS.map(to_html),
    lambda children: st.builds(
        "{1}<{0}>{2}</{0}>".format, TAGS, children, st.lists(children, max_size=2).map("".join)
    ),
    max_leaves=5,
)


def build_crossword(clue_text, **fields):
    crossword = build_clued_crossword(Grid.of("AB"), **fields)
    return replace(crossword, clues=(replace(crossword.clues[0], text=clue_text),))


def convert(crossword, *suffixes):
    for suffix in suffixes:
        crossword = parse_crossword(to_bytes(crossword, suffix), source=f"x{suffix}")
    return crossword


@pytest.mark.parametrize(("first", "second"), list(product(WRITABLE, repeat=2)))
@settings(max_examples=50)
@given(clue=TEXTS, title=TEXTS, notes=TEXTS)
@example(clue="AC\\DC ~ C:\\", title="{/a/} &amp; <i>", notes="a\n\n\n  b\n## Grid\n<!--")
def test_plain_text_survives_each_pair_of_formats(first, second, clue, title, notes):
    crossword = build_crossword(clue, title=title, notes=notes)
    assert convert(crossword, first, second).text_fields == crossword.text_fields


@pytest.mark.parametrize("suffix", WRITABLE)
@settings(max_examples=30)
@given(text=LINES)
def test_text_of_read_only_formats_survives(suffix, text):
    escaped = html.escape(text)
    sources = [JPZ.replace("Firm", escaped), JPZ.replace("Firm", f"<![CDATA[{escaped}]]>")]
    for source in [*sources, ACROSS_LITE.replace("Firm", text)]:
        content = to_bytes(parse_crossword(source), suffix, drop="all")
        assert get_clue_texts(parse_crossword(content))["1D"] == text


@pytest.mark.parametrize("suffix", WRITABLE)
@settings(max_examples=30)
@given(title=LINES)
def test_title_survives_a_text_grid(suffix, title):
    crossword = build_crossword("", title=" ".join(title.split()))
    assert convert(crossword, suffix, ".txt", suffix).title == crossword.title


@settings(max_examples=100)
@given(source=ELEMENTS)
def test_markup_survives_xd(source):
    text = HtmlText.from_html(f"a{source}z")
    copy = convert(build_crossword(text, title=text), ".xd", ".ipuz")
    assert to_html(copy.clues[0].text) == text.source
    assert copy.title == text


@pytest.mark.parametrize(
    ("source", "expected"),
    [("Q&notes &copy", "Q&notes &copy"), ("&not; &#38; &notes;", "¬ & &notes;"), ("<3", "<3")],
)
def test_only_complete_entities_are_decoded(source, expected):
    assert parse_crossword(build_ipuz(title=source)).title == expected


def test_xd_reader_removes_byte_order_marks_and_zero_width_spaces():
    assert convert(build_crossword("a\ufeffb\u200bc"), ".xd").clues[0].text == "abc"


def test_across_lite_line_in_angle_brackets_is_text():
    text = ACROSS_LITE.replace("Wagon", "<down>") + "<NOTEPAD>\na\n<grin>\n<TITLE>\nb"
    parsed = parse_crossword(text)
    assert get_clue_texts(parsed) == {"1A": "<down>", "1D": "Firm"}
    assert (parsed.title, parsed.notes) == ("Pets", "a\n<grin>\n<TITLE>\nb")


@pytest.mark.parametrize(
    ("ipuz_date", "xd_date"), [("01/02/1999", "1999-01-02"), ("Spring 1999", "Spring 1999")]
)
def test_date_has_the_notation_of_each_format(ipuz_date, xd_date):
    content = to_bytes(parse_crossword(build_ipuz(date=ipuz_date)), ".xd")
    assert f"Date: {xd_date}\n" in content.decode()
    assert to_ipuz_fields(parse_crossword(content))["date"] == ipuz_date


def test_ipuz_cell_with_a_value_for_each_direction():
    text = build_ipuz(solution=[["A", {"Across": "B", "Down": "B"}], ["C", "D"]])
    assert parse_crossword(text).grid == Grid.of("AB CD")
    with pytest.raises(InputError, match="row 1, column 2 has multiple answers"):
        parse_crossword(text.replace(json.dumps("B"), json.dumps("X"), 1))
