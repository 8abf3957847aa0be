"""Workbooks are read as their cells are displayed."""

import datetime
import io
import random
import zipfile
from contextlib import suppress

import openpyxl
import pytest

import cpfill
from cpfill import InputError

ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


@pytest.fixture
def read_list(tmp_path):
    def read_list(content):
        (tmp_path / "list.txt").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return cpfill.read_words(tmp_path / "list.txt", to_place=True)

    return read_list


def build_zip(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


def build_xlsx(cells, number_formats=(), merges=()):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for reference, value in cells.items():
        book.active[reference] = value
    for reference, code in number_formats:
        book.active[reference].number_format = code
    for cell_range in merges:
        book.active.merge_cells(cell_range)
    book.save(data)
    return data.getvalue()


def build_ods(rows, repeats=1):
    """Each cell is its text, or a tuple of its attributes and its XML content."""

    def format_cell(cell):
        attributes, xml = cell if isinstance(cell, tuple) else ("", f"<text:p>{cell}</text:p>")
        repeated = f'table:number-columns-repeated="{repeats}"'
        return f"<table:table-cell {repeated} {attributes}>{xml}</table:table-cell>"

    row = f'<table:table-row table:number-rows-repeated="{repeats}">{{}}</table:table-row>'
    table = "".join(row.format("".join(map(format_cell, cells))) for cells in rows)
    return build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "content.xml": f"<a {ODS_NAMESPACES}><table:table>{table}</table:table></a>",
        }
    )


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (0.75, "0%", "75%"),
        (42, "0000", "0042"),
        (0.75, "# ?/?", "3/4"),
        (1.5, '"£"0.00', "£1.50"),
        (datetime.date(1969, 7, 20), "d mmmm yyyy", "20 July 1969"),
        (datetime.date(1969, 7, 20), "mm-dd-yy", "1969-07-20"),
        (datetime.time(9, 30), "h:mm", "9:30"),
        (datetime.timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
        (123456789012, "General", "123456789012"),
        ('Said "hi"\nonce', "General", 'Said "hi" once'),
    ],
)
def test_xlsx_cells_are_read_as_displayed(read_list, value, code, expected):
    content = build_xlsx({"A1": "Word", "B1": "Clue", "A2": "emu", "B2": value}, [("B2", code)])
    assert read_list(content).clues == {"EMU": expected}


def test_ods_cells_are_read_as_displayed(read_list):
    comment = "<office:annotation><text:p>check</text:p></office:annotation>"
    rows = [
        [("", f"{comment}<text:p>most</text:p>"), ('office:value="0.75"', "<text:p>75%</text:p>")],
        ["emu", "A<text:s/><text:span>big</text:span> bird"],
        ["yak", "Ox"],
    ]
    assert read_list(build_ods(rows)).clues == {"MOST": "75%", "EMU": "A big bird", "YAK": "Ox"}


def test_merged_clue_belongs_to_each_row(read_list):
    cells = {"A1": "Week 3", "A2": "tiny", "B2": "Small", "A3": "wee"}
    merged = ('table:number-rows-spanned="2"', "<text:p>Small</text:p>")
    xlsx = build_xlsx(cells, merges=["A1:B1", "B2:B3"])
    for content in xlsx, build_ods([["Week 3"], ["tiny", merged], ["wee"]]):
        words = read_list(content)
        assert (words.title, words.clues) == ("Week 3", {"TINY": "Small", "WEE": "Small"})


def test_workbooks(read_list):
    cells = {"B2": "Clue", "C2": "Word", "B3": 1, "C3": "uno", "B5": "Two", "C5": "dos"}
    rows = [("Word", "Clue"), ("1. uno", "1"), ("2. dos", "Two")]
    for content in (build_xlsx(cells), build_ods(rows)):
        assert read_list(content).clues == {"UNO": "1", "DOS": "Two"}
    with pytest.raises(InputError, match=r"list.txt:7: read 'a/b'"):
        read_list(build_xlsx({**cells, "C7": "a/b"}))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (build_xlsx({"A1": "cat", "XFD9000": "stray"}), "row 9,000 and column 16,384"),
        (build_ods([["cat"]], repeats=9000), "row 9,000 and column 9,000"),
        (build_xlsx({"A1": "cat"})[:-30], "damaged"),
        (build_zip({"xl/workbook.xml": "<"}), "damaged"),
        (build_zip({"word/document.xml": ""}), "this is a Word document"),
        (b"\xd0\xcf\x11\xe0", r"\.xls or"),
        ('{"kind": []}', r"this is a crossword \(\.ipuz\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unsupported_file_error_names_file_type(read_list, content, message):
    with pytest.raises(InputError, match=message):
        read_list(content)


def test_size_limit_applies_to_uncompressed_archive(read_list, monkeypatch):
    monkeypatch.setattr("cpfill.formats.archive.MAX_FILE_BYTES", 2**20)
    with pytest.raises(InputError, match="uncompressed archive exceeds 1 MB"):
        read_list(build_xlsx({f"A{n}": f"{n}" * 30_000 for n in range(1, 40)}))


def test_fuzzed_workbook_parses_or_raises_input_error(read_list):
    rng, accepted_count = random.Random(0), 0
    originals = build_xlsx({"A1": "cat", "B1": 0.5}, [("B1", "0%")]), build_ods([["cat", "Purrs"]])
    for _ in range(100):
        with zipfile.ZipFile(io.BytesIO(rng.choice(originals))) as archive:
            members = {name: bytearray(archive.read(name)) for name in archive.namelist()}
        member = rng.choice(list(members.values()))
        member[rng.randrange(len(member))] = rng.choice(b'09A<>"/ ')
        with suppress(InputError):
            accepted_count += bool(read_list(build_zip(members)))
    assert accepted_count > 10
