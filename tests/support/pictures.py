"""Read written PDF files."""

import base64
import re
import zlib


def read_pdf_pages(path):
    """Return the content stream of each page. ASCII text appears in it literally."""
    streams = re.findall(rb"stream\n([^\n]*~>)endstream", path.read_bytes())
    return [zlib.decompress(base64.a85decode(s, adobe=True)).decode("latin-1") for s in streams]
