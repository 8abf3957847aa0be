"""Detect the type of a file that is not plain text, for use in error messages."""

import re
from pathlib import PurePath

WORKBOOK = "a spreadsheet workbook"
ARCHIVE = "a zip archive"
ZIP_MAGIC = b"PK\x03\x04"
SIGNATURE_SEARCH_BYTES = 1024  # length of the prefix searched for a signature

# A zip archive lists its members' names uncompressed.
TYPE_BY_ZIP_MEMBER = {
    b"xl/workbook.": WORKBOOK,
    b"opendocument.spreadsheet": WORKBOOK,
    b"word/document.xml": "a Word document (.docx)",
    b"ppt/presentation.xml": "a PowerPoint presentation (.pptx)",
    b"opendocument.text": "an OpenDocument text (.odt)",
    b"Index/Document.iwa": "an Apple Numbers or Pages document",
}
TYPE_BY_SIGNATURE = {
    rb"%PDF-": "a PDF file",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"\xd0\xcf\x11\xe0": "an old or locked Office file (.xls or .doc)",
    rb"\{\\rtf": "a rich text (RTF) file",
    rb"\x1f\x8b": "a gzip archive",
    rb"(?s)\W*<.*\bCROSSFIRE\b": "a CrossFire (.cfp) puzzle",
    rb"(?s)\W*<(.*<)?svg\b": "an SVG picture",
    rb"(?is)\W*<(!doctype html|html)": "a web page (HTML)",
    rb"\W*<\?xml": "an XML file",
    rb"(?is).*\bexolve-begin\b": "an Exolve puzzle",
    rb"#QXW2": "a Qxw (.qxw) puzzle",
}
TYPE_BY_SUFFIX = {
    ".ccw": "a Crossword Compiler (.ccw) puzzle",
    ".ccj": "a Crossword Compiler applet (.ccj) puzzle",
    ".cfp": "a CrossFire (.cfp) puzzle",
    ".ecw": "an EclipseCrossword (.ecw) puzzle",
    ".rg": "a Rows Garden (.rg) puzzle",
    ".rgz": "a Rows Garden (.rgz) puzzle",
    ".xpf": "an XPF puzzle",
}


def detect_file_type(data: bytes, source: str) -> str:
    """Return a description such as "a PDF file", or "" for plain text and unknown types."""
    if suffix_type := TYPE_BY_SUFFIX.get(PurePath(source).suffix.lower()):
        return suffix_type
    if data.startswith(ZIP_MAGIC):
        return next(
            (file_type for signature, file_type in TYPE_BY_ZIP_MEMBER.items() if signature in data),
            ARCHIVE,
        )
    prefix = data[:SIGNATURE_SEARCH_BYTES]
    if re.fullmatch(rb"[\w\s,;.'#+!-]*", prefix):  # plain text: skip compiling the patterns
        prefix = prefix if b"exolve" in prefix or b"QXW" in prefix else b""
    matches = (
        file_type
        for signature, file_type in TYPE_BY_SIGNATURE.items()
        if prefix and re.match(signature, prefix)
    )
    return next(matches, "")
