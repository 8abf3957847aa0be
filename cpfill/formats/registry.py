"""The registry of file formats, and format detection by signature.

To add a format, add a module and an entry in FORMATS. Readers and writers are referenced by
name, so each module is imported on first use.
"""

import re
from importlib import import_module
from typing import Any, NamedTuple


class FileFormat(NamedTuple):
    reader: str | None  # a function of (content, dialect) that returns a Crossword
    writer: str | None  # a subclass of Writer
    text_signature: str | None = None  # text formats: regex that matches the start of a file
    magic: bytes | None = None  # binary formats: a byte string in every file
    print_options: tuple[str, ...] = ()  # supported by a format that presents a puzzle to a solver


PAPER_OPTIONS = ("show", "font", "paper", "layout", "word_bank", "versions")
# By suffix, or by name for a format that has no suffix of its own.
FORMATS = {
    ".txt": FileFormat("textgrid:parse_text_grid", "textgrid_write:TextWriter"),
    ".ipuz": FileFormat(
        "ipuz_read:parse_ipuz", "ipuz_write:IpuzWriter", r'\s*(ipuz\s*\(\s*)?\{\s*"'
    ),
    ".puz": FileFormat("acrosslite:parse_puz", "acrosslite:PuzWriter", magic=b"ACROSS&DOWN\0"),
    ".jpz": FileFormat("jpz:parse_jpz", None, magic=b"rectangular-puzzle"),
    ".xd": FileFormat(
        "xd_read:parse_xd",
        "xd_write:XdWriter",
        r"(?s)\s*(## |\w+:).*\n[ \t]*([AD]\d+\.[^\n]* ~|## Grid\s)",
    ),
    "Across Lite text": FileFormat("acrosslite:parse_puz_text", None, r"(?i)\s*<ACROSS PUZZLE"),
    ".svg": FileFormat(None, "picture:SvgWriter", print_options=PAPER_OPTIONS),
    ".pdf": FileFormat(None, "picture:PdfWriter", print_options=PAPER_OPTIONS),
    ".html": FileFormat(None, "web:HtmlWriter", print_options=("word_bank",)),
    ".csv": FileFormat(None, "cluesheet:ClueSheetWriter"),
}
SIGNATURE_SEARCH_LENGTH = 100_000  # length of the prefix searched for a signature
WRITER_BY_SUFFIX = {suffix: row.writer for suffix, row in FORMATS.items() if row.writer}


def detect_format(content: bytes | str) -> str:
    """Return the FORMATS key whose signature matches `content`, or ""."""
    prefix = content[:SIGNATURE_SEARCH_LENGTH]
    for key, file_format in FORMATS.items():
        if isinstance(prefix, bytes):
            if file_format.magic and file_format.magic in prefix:
                return key
        elif file_format.text_signature and re.match(file_format.text_signature, prefix):
            return key
    return ""


def import_object(name: str) -> Any:
    """Import the reader or writer `name`, given as "module:attribute"."""
    module, _, attribute = name.partition(":")
    return getattr(import_module(f"cpfill.formats.{module}"), attribute)
