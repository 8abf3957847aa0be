"""Download, check and store the standard word list. No other word list code uses the network."""

import hashlib
import logging
import os
import re
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.request import urlopen

from cpfill.errors import InputError
from cpfill.formats.output_files import write_atomically
from cpfill.formats.source import Dialect, FilePath, check_path, decode_text, read_bytes
from cpfill.formats.wordlists.merge import merge_scores
from cpfill.formats.wordlists.read import read_words
from cpfill.formats.wordlists.standard import get_standard_path, standard_words
from cpfill.puzzle.words import WordList

log = logging.getLogger(__name__)

SOCKET_TIMEOUT_SECONDS = 30
SCORE_FIELD = re.compile(r";\s*(\d{1,9})\s*$")
COMMENT_FIELD = re.compile(r"(; *\d+) *;.*")
# A `phrase;score` line whose phrase has a digit or a symbol, such as "0% APR": it is no entry.
SYMBOL_LINE = re.compile(r"[^;]*?(?:\d|[^\w\s;'’.,:?!-]|[:,]\w)[^;]*+;")


class ListSource(NamedTuple):
    location: str  # a path or an HTTP address
    credit: str = ""
    blob_id: str = ""  # the expected git blob id, if known

    def __str__(self) -> str:
        return f"{self.credit} from {self.location}" if self.credit else self.location


DEFAULT_SOURCES = (
    ListSource(
        "https://raw.githubusercontent.com/Crossword-Nexus/collaborative-word-list/"
        "b51b2ad6876c1dc3f9df212e1ed8535fc9e4770a/xwordlist.dict",
        "the Collaborative Word List (Crossword Nexus, MIT licence)",
        "59d82fc400052c266e33a0f4488b12116b378d1f",
    ),
    ListSource(
        "https://raw.githubusercontent.com/jkugelman/wordlist/"
        "6f71574845a80fd84f151f7fad62443a4e378cb8/jkugelman-wordlist.txt",
        "John Kugelman's word list (MIT licence)",
        "d21c898daae0472affcff1bc84102e697e3bbeb3",
    ),
)


def describe_default_sources() -> str:
    return " and ".join(source.credit for source in DEFAULT_SOURCES)


def install_words(base: FilePath | None = None, corrections: FilePath | None = None) -> WordList:
    """Merge two lists with the built-in list, and store the result as the standard list.

    Without arguments, download the Collaborative Word List and John Kugelman's list (both MIT).

    Args:
        base: The path or HTTP address of a text list with scores from 0 to 100.
        corrections: The same, for a list in which 60 is good, 30 poor, 20 junk and 10 offensive.

    Returns:
        The installed list.

    Raises:
        InputError: Only one list is given, or a list cannot be fetched, fails its checksum or is
            invalid. The list that was installed before is unchanged.
    """
    sources = DEFAULT_SOURCES
    if base is not None and corrections is not None:
        check_path(base)
        check_path(corrections)
        sources = ListSource(os.fspath(base)), ListSource(os.fspath(corrections))
    elif (base, corrections) != (None, None):
        raise InputError("give both the base list and the corrections, or neither")
    path = get_standard_path()
    base_list, correction_list = map(_load_source, sources)
    scores = merge_scores(base_list.scores, correction_list.scores, correction_list.phrases)
    lines = [
        "# cpfill's standard word list. 'cpfill words install' replaces this file.",
        *(f"# Made with {str(source)!r}" for source in sources),
        *(f"{word};{score}" for word, score in scores.items()),
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, "\n".join([*lines, ""]).encode(), force=True)
    return standard_words()


def _load_source(source: ListSource) -> WordList:
    """Read a list. A word with several spellings, such as hip-hop and hip hop, scores its best."""
    is_address = source.location.lower().startswith(("http://", "https://"))
    log.info("%s %s", "fetching" if is_address else "reading", source)
    data = _download_list(source) if is_address else read_bytes(source.location)
    text, _ = decode_text(data, Dialect(), source.location)
    lines = [
        line for line in COMMENT_FIELD.sub(r"\1", text).split("\n") if not SYMBOL_LINE.match(line)
    ]
    # `read_words` keeps a word's last score.
    lines.sort(key=lambda line: int(field[1]) if (field := SCORE_FIELD.search(line)) else -1)
    if not any(map(SCORE_FIELD.search, lines)):
        raise InputError("expected a scored word list, with lines like OREO;50", source.location)
    with TemporaryDirectory() as directory:
        copy = Path(directory, "sorted by score.dict")
        copy.write_text("\n".join(lines), "utf-8")
        try:
            return read_words(copy, dialect=Dialect(fold_accents=True))
        except InputError as error:
            raise InputError(error.cause, source.location) from None


def _download_list(source: ListSource) -> bytes:
    try:
        with urlopen(source.location, timeout=SOCKET_TIMEOUT_SECONDS) as response:
            data: bytes = response.read()
            is_web_page = response.headers.get_content_type() == "text/html"
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"the download failed: {error}", source.location) from None
    if is_web_page:
        raise InputError("this is a web page, but a raw word list is expected", source.location)
    blob_id = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
    if source.blob_id and blob_id != source.blob_id:
        message = f"the download has git blob id {blob_id}, expected {source.blob_id}"
        raise InputError(message, source.location)
    return data
