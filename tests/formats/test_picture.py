"""PDF, SVG and terminal rendering: content, escaping and page bounds."""

import io
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
import reportlab
from fontTools.ttLib import TTFont
from support.pictures import read_pdf_pages

from cpfill import make, parse_words, read_crossword
from cpfill.cli.drawing import draw_board
from cpfill.construct.output.files import write
from cpfill.errors import InputError
from cpfill.formats.crossword import Clue, Crossword
from cpfill.formats.markup import HtmlText
from cpfill.formats.picture.fallback_fonts import build_fallback_font
from cpfill.formats.picture.page import MARGIN, PAPERS, WHITE, Rectangle, Square, TextElement
from cpfill.formats.picture.typeface import Typeface
from cpfill.formats.picture.typesetter import Typesetter
from cpfill.formats.print_options import PrintOptions
from cpfill.jobs import Place
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import Grid

MARKUP_TEXT = "<b>&amp;</b>"
FILL_IN_RULES = "Write each word in the grid once, across or down, with one letter in each square."
GRID = Grid.of("КОТ ##И ##Р")
PUZZLE = Crossword(
    GRID, title=MARKUP_TEXT, clues=(Clue("1", "across", f"{MARKUP_TEXT}\x1b\0α", (0, 1, 2)),)
)


def read_svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_svg_escapes_text_and_writes_separate_answer_file(tmp_path):
    puzzle, answer = write(tmp_path / "out.svg", PUZZLE)
    assert read_svg_texts(puzzle) == [MARKUP_TEXT, "1", "2", "Across", "1", f"{MARKUP_TEXT} α"]
    assert answer.name == "out-answer.svg"
    assert read_svg_texts(answer) == [f"{MARKUP_TEXT}: answer", "1", "К", "О", "2", "Т", "И", "Р"]


@pytest.mark.parametrize(
    ("show", "answers"), [(None, [False, True]), ("puzzle", [False]), ("answer", [True])]
)
def test_show_selects_pdf_pages(tmp_path, show, answers):
    pages = read_pdf_pages(*write(tmp_path / "out.pdf", PUZZLE, show=show))
    assert [": answer" in page for page in pages] == answers
    assert all(f"({MARKUP_TEXT}" in page for page in pages)


def test_undrawable_features_log_a_warning(tmp_path, caplog):
    title, styles = HtmlText.from_html("<u>A &amp; B</u> <c>"), {0: {"shapebg": "star"}}
    (path,) = write(tmp_path / "out.svg", Crossword(Grid.of("--"), title=title, styles=styles))
    assert read_svg_texts(path)[0] == "A & B <c>"
    assert "leaves out this puzzle's styles and markup" in caplog.text


def test_a_blackout_prints_as_its_letters_and_lengths(tmp_path):
    blackout = Crossword(Grid.of("CAT OXO WXE"), (3, 3))
    board = Board(Grid.of("CAT O## W##").cells, 3)
    puzzle, answer = map(read_svg_texts, write(tmp_path / "out.svg", blackout, board))
    assert puzzle[-11:] == [*"CATOXOWXE", "Lengths", "2 words of 3 letters"]
    assert "".join(filter(str.isupper, answer)) == "CATOW"
    with pytest.raises(InputError, match="no answer to show"):
        write(tmp_path / "out.pdf", blackout, show="answer")


def test_a_fill_in_prints_its_given_letters_and_its_words(tmp_path):
    puzzle = Place(Grid.of("--T -##"), ("CO", "CAT"), "slots")
    paths = write(tmp_path / "out.svg", puzzle, Board(tuple("CATO##"), 3), show="puzzle")
    assert read_svg_texts(*paths) == [
        "Name:",
        "Date:",
        FILL_IN_RULES,
        "T",
        "2 letters",
        "CO",
        "3 letters",
        "CAT",
    ]


@pytest.mark.parametrize(
    ("title", "message"), [("猫", r"no font has 猫 \(U\+732B\).*`font`"), ("שלום", "right to left")]
)
def test_unrenderable_text_is_rejected(tmp_path, title, message):
    with pytest.raises(InputError, match=message):
        write(tmp_path / "out.pdf", replace(PUZZLE, title=title))
    assert not list(tmp_path.iterdir())


SYMBOLS = "♠ ♥ ♡ ♭ ♯ 𝄞 ★ ☆ ✓ ✗ ∈ 😀 🧩"


@pytest.mark.parametrize("font", [None, Path(reportlab.__file__).parent / "fonts" / "Vera.ttf"])
def test_symbols_and_emoji_are_printed_with_fallback_fonts(tmp_path, font):
    text = HtmlText.from_html(f"<i>{SYMBOLS}</i> ❤\ufe0f 👍\U0001f3fd")
    puzzle = replace(PUZZLE, clues=(replace(PUZZLE.clues[0], text=text),))
    (path,) = write(tmp_path / "out.pdf", puzzle, font=font)
    embedded = re.findall(rb"/BaseFont /\w+\+Fallback-([0-9A-F]+)", path.read_bytes())
    assert {chr(int(code, 16)) for code in embedded} >= {*SYMBOLS.split(), "❤", "👍"}
    assert "/ActualText <feffd83dde00>" in "".join(read_pdf_pages(path))  # 😀 can be copied
    svg_path, _ = write(tmp_path / "out.svg", puzzle, font=font)
    assert SYMBOLS in svg_path.read_text(encoding="utf-8")


@pytest.mark.parametrize("character", SYMBOLS.split())
def test_fallback_glyph_has_an_outline_and_a_width(character):
    font = TTFont(io.BytesIO(build_fallback_font(character)))
    assert font["glyf"][font.getBestCmap()[ord(character)]].numberOfContours > 0
    assert 3 < Typeface(None, embedded=True).measure_width(character, 10) < 15


def test_missing_character_is_reported_with_its_clue(tmp_path):
    puzzle = replace(PUZZLE, clues=(replace(PUZZLE.clues[0], text="Cat, or 猫"),))
    with pytest.raises(InputError, match=r"猫 \(U\+732B\), in the clue for 1-Across, 'Cat, or 猫'"):
        write(tmp_path / "out.pdf", puzzle)
    assert write(tmp_path / "out.pdf", puzzle, show="answer")  # which prints no clue


def test_all_voids_look_alike():
    grid = Grid.of("------# -#-##-# -#-##-# -----##")
    voids = frozenset(cell for cell, letter in enumerate(grid.cells) if letter == "#")
    typesetter = Typesetter(Typeface(None, embedded=True), PrintOptions())
    ((background, *elements),) = typesetter.typeset_puzzle(Crossword(grid, voids=voids))
    squares = [element for element in elements if isinstance(element, Square)]
    assert [square.fill for square in squares] == [WHITE] * 17
    assert isinstance(background, Rectangle)
    assert (background.width, background.height) == (6 * squares[0].side, 4 * squares[0].side)


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.parametrize("max_word_count", [3, 6, 9])
def test_a_15x15_and_its_clues_fit_one_page(paper, max_word_count):
    rows = ["----#-----#----"] * 3 + ["###---###---###"]
    grid = Grid.of(" ".join((rows * 4)[:15]))
    clues = [
        Clue("10", "across" if n < 39 else "down", "clue " * (1 + n % max_word_count), (0, 1))
        for n in range(78)
    ]
    crossword = Crossword(grid, title="Daily", author="A. Setter", clues=tuple(clues))
    typeface = Typeface(None, embedded=True)
    (page,) = Typesetter(typeface, PrintOptions(paper=paper)).typeset_puzzle(crossword)
    squares = [element for element in page if isinstance(element, Square)]
    lines = [element for element in page if "clue" in getattr(element, "text", "")]
    assert sum(line.text.count("clue") for line in lines) == sum(len(c.text) // 5 for c in clues)
    for line in lines:
        is_beside = line.x + typeface.measure_width(line.text, line.size) < squares[0].x
        assert is_beside or line.y - line.size > squares[-1].y + squares[-1].side
        assert line.size >= 8 and line.y <= PAPERS[paper].bottom


def test_a_generated_blackout_prints_no_file_name_or_seed(tmp_path):
    words = parse_words(["ice cream", "cat"])
    generated = make(["ice cream"], words, size=8, entries=1, decoys=0, seed=7)
    assert "Seed 7" in generated.crossword.notes
    (text_path,) = write(tmp_path / "out.txt", generated.crossword)
    path, _ = write(
        tmp_path / "out.svg", read_crossword(text_path, blackout=True), generated.answer
    )
    assert "Black out letters" in path.read_text() and "Seed" not in path.read_text()
    path, _ = write(tmp_path / "bank.svg", generated.puzzle, generated.answer, word_bank=True)
    assert "ICE CREAM" in read_svg_texts(path)


def test_an_unclued_phrase_keeps_its_spaces_in_the_word_bank(tmp_path):
    clue = Clue("1", "across", "", tuple(range(6)), extra={"enumeration": "3,3"})
    crossword = Crossword(Grid.of("ICEAGE"), clues=(clue,))
    path, _ = write(tmp_path / "out.svg", crossword, word_bank=True)
    assert "ICE AGE" in read_svg_texts(path)


def test_custom_font(tmp_path):
    vera = Path(reportlab.__file__).parent / "fonts" / "Vera.ttf"
    (path,) = write(tmp_path / "out.pdf", Grid.of("AB"), font=vera)
    assert b"BitstreamVeraSans" in path.read_bytes()
    with pytest.raises(InputError, match="not a TrueType"):
        write(tmp_path / "other.pdf", Grid.of("AB"), font=__file__)


@pytest.mark.parametrize(("side", "words_per_clue"), [(3, 2000), (15, 4), (40, 30)])
def test_every_word_is_printed_inside_the_margins(side, words_per_clue):
    grid, typeface = Grid.empty(side, side), Typeface(None, embedded=True)
    text = "word " * words_per_clue + "x" * 200
    clues = [Clue(str(grid.numbers[s[0]]), grid.get_direction(s), text, s) for s in grid.slots]
    pages = Typesetter(typeface, PrintOptions()).typeset_puzzle(
        Crossword(grid, clues=tuple(clues), notes=text)
    )
    elements = [element for page in pages for element in page if isinstance(element, TextElement)]
    assert sum(element.text.count("word") for element in elements) == words_per_clue * (
        len(clues) + 1
    )
    assert sum(element.text.count("x") for element in elements) == 200 * (len(clues) + 1)
    assert all(MARGIN <= element.y <= PAPERS["a4"].bottom for element in elements)
    right_edges = (
        element.x + typeface.measure_width(element.text, element.size, element.bold)
        for element in elements
        if element.anchor == "start"
    )
    assert max(right_edges) <= PAPERS["a4"].width - MARGIN + 0.01


def test_terminal_board_aligns_cells_and_respects_no_color(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    lines = draw_board(("[ABC]", "猫", "-", "#"), 2, marked=[(1, 0)]).split("\n")
    assert lines == [" ABC  猫  ", "[ · ]█████"]


def test_a_terminal_board_shows_bars_and_given_letters(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    grid = replace(Grid.of("A- --"), bars=frozenset({(0, 1), (1, 3)}))
    rendered = draw_board(tuple("ABCD"), 2, grid=grid)
    assert re.sub(r"\x1b\[[\d;]*m", "", rendered).split("\n") == [" A ┃ B ", "    ━━━", " C   D "]
    colours = {letter: code for code, letter in re.findall(r"\x1b\[([\d;]*)m ([A-D])", rendered)}
    assert colours["A"] != colours["B"] == colours["C"]
