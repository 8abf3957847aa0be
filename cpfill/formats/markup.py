"""Convert between HTML text (ipuz and .jpz) and plain text (all other formats).

Entities and line breaks are decoded, an image becomes its alt text, and other known HTML tags are
removed. Any other "<" or "&" is text, because programs do not always escape them.
"""

import html
import re
from collections.abc import Iterator
from html.entities import html5
from itertools import zip_longest
from typing import Self

LINE_BREAK = re.compile(r"<br\s*/?>|</(?:p|div)>\s*(?=<(?:p|div)\b)", re.IGNORECASE)
TAG_NAMES = (
    "a|b|big|cite|code|del|div|em|font|i|img|ins|mark|p|s|small|span|strike|strong|sub|sup|tt|u"
)
TAG = re.compile(rf"</?(?:{TAG_NAMES})(?:\s[^<>=]*=[^<>]*|\s*/?)>", re.IGNORECASE)
ITALIC_TAG = re.compile(r"<(/?)(?:i|em|cite)(?:\s[^<>=]*=[^<>]*|\s*)>", re.IGNORECASE)
ENTITY = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|(\w+));")
UNPRINTABLE = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class HtmlText(str):
    """Plain text that retains its HTML `source`, so that ipuz round-trips unchanged."""

    source: str

    @classmethod
    def from_html(cls, source: str) -> Self:
        untagged = TAG.sub(_get_alt_text, LINE_BREAK.sub("\n", source))
        text = cls(decode_entities(untagged))
        text.source = source
        return text


def _get_alt_text(tag: re.Match[str]) -> str:
    return html.escape(get_attribute(tag[0], "alt"))


def get_attribute(tag: str, name: str) -> str:
    """Return the value of the quoted attribute `name` in the start tag `tag`, or ""."""
    match = re.search(rf"""(?is)\s{name}\s*=\s*(["'])(.*?)\1""", tag)
    return decode_entities(match[2]) if match else ""


def decode_entities(source: str) -> str:
    """Decode only complete entities: `html.unescape` also decodes the "&not" of "&notes"."""
    return ENTITY.sub(
        lambda match: html5.get(f"{match[1]};", match[0]) if match[1] else html.unescape(match[0]),
        source,
    )


def to_html(text: str) -> str:
    """Return `text` as HTML. `<br />` is self-closing because some programs parse it as XML."""
    if isinstance(text, HtmlText):
        return re.sub("(?i)<br>", "<br />", text.source)
    return html.escape(text, quote=False).replace("\n", "<br />")


def parse_markup(markup: str) -> str:
    """Parse typed text in which only known tags, such as <i>, and &lt; are HTML."""
    parts = re.split(f"({TAG.pattern})", markup, flags=re.IGNORECASE)
    parts[::2] = [to_html(part.replace("&lt;", "<")) for part in parts[::2]]
    return HtmlText.from_html("".join(parts))


def format_markup(text: str) -> str:
    """Return `text` in the form that `parse_markup` reads."""
    parts = re.split(f"({TAG.pattern})", to_html(text), flags=re.IGNORECASE)
    parts[::2] = [
        TAG.sub(lambda tag: "&lt;" + tag[0][1:], HtmlText.from_html(part)) for part in parts[::2]
    ]
    return "".join(parts)


def append_text(text: str, suffix: str) -> str:
    """Return `text` + `suffix`, preserving the markup of `text`."""
    return (
        HtmlText.from_html(to_html(text) + to_html(suffix)) if has_markup(text) else text + suffix
    )


def iter_italic_runs(text: str) -> Iterator[tuple[str, bool]]:
    """Yield (plain text, is_italic) for each run of `text`."""
    if not has_markup(text):
        yield text, False
        return
    depth, parts = 0, ITALIC_TAG.split(to_html(text))
    for fragment, closing in zip_longest(parts[::2], parts[1::2]):
        yield HtmlText.from_html(fragment), depth > 0
        depth = max(0, depth - 1) if closing else depth + 1


def has_non_italic_markup(text: str) -> bool:
    return has_markup(text) and bool(TAG.search(ITALIC_TAG.sub("", to_html(text))))


def has_markup(text: str) -> bool:
    return isinstance(text, HtmlText) and bool(TAG.search(text.source))


def replace_control_characters(text: str) -> str:
    """Replace control characters other than line feeds with spaces."""
    return UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))
