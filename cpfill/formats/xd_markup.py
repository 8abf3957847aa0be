r"""Convert between HTML and the inline markup of .xd, such as {/italic/}.

Version 4 calls this markup xdown. It adds span types, and literals: {\~\} is a tilde, and the empty
literal {\\} is a line break. Version 3 has no escapes, and a backslash is its line break.
"""

import html
import re

from cpfill.formats.markup import (
    LINE_BREAK,
    TAG,
    HtmlText,
    get_attribute,
    replace_control_characters,
    to_html,
)

# The start tag for each span type. "@" (link), "!" (image) and "#" (colour) have attributes.
START_TAGS = {"/": "i", "*": "b", "_": "u", "-": "s", "~": "sub", "^": "sup"}
START_TAGS["="] = 'span style="font-variant: small-caps"'
SPAN_TYPES = {tag: span_type for span_type, tag in START_TAGS.items()}
SPAN_TYPES |= {"em": "/", "cite": "/", "strong": "*", "ins": "_", "del": "-", "strike": "-"}
LITERAL = r"\{\\.{0,999}?\\\}"  # bounded, so that a scan takes linear time
VERSION_3_TOKEN = re.compile(r"(\{[/*_-]|[/*_-]\}|\\)")
VERSION_4_TOKEN = re.compile("(" + LITERAL + r"|\{[/*_~^=@!#-]|[/*_~^=@!#-]\})")
# "{" before ASCII punctuation starts a span, and " ~ " ends a clue. A tag may follow the text.
RESERVED = r"\{(?![^!-/:-@\[-`{-~\n])|(?<!\S)~(?!\S)"
RESERVED_IN_SPAN = RESERVED + r"|[|}]"
URL_ATTRIBUTE = re.compile(r"""\b(?:href|src)\s*:\s*('[^']*'|"[^"]*"|[^;]*)""")
MAX_SPAN_DEPTH = 20  # deeper delimiters are text


def parse_xd_markup(text: str, version: int) -> HtmlText:
    """Parse `text`. A delimiter without its counterpart is text."""
    parts: list[str] = []
    open_spans: list[tuple[str, int]] = []  # (type, index in `parts`)
    tokens = (VERSION_3_TOKEN if version == 3 else VERSION_4_TOKEN).split(text)
    for index, token in enumerate(tokens):
        source = to_html(token)
        if index % 2 == 0:  # the text between two delimiters
            parts.append(source)
            continue
        if token == "\\" or token.startswith("{\\"):
            source = to_html(token[2:-2] or "\n").replace("|", "&#124;")
        elif token[0] == "{" and len(open_spans) < MAX_SPAN_DEPTH:
            open_spans.append((token[1], len(parts)))
        elif (start := dict(open_spans).get(token[0])) is not None:
            source = _format_element(token[0], "".join(parts[start + 1 :]))
            del parts[start:], open_spans[open_spans.index((token[0], start)) :]
        parts.append(source)
    return HtmlText.from_html("".join(parts))


def _format_element(span_type: str, content: str) -> str:
    """Return the HTML element for a span whose `content` is already HTML."""
    if tag := START_TAGS.get(span_type):
        return f"<{tag}>{content}</{tag.split()[0]}>"
    text, _, attributes = (part.strip() for part in content.partition("|"))
    if match := URL_ATTRIBUTE.search(attributes := html.unescape(attributes)):
        url = match[1].strip("'\" ")
    elif span_type == "!":  # before version 4, Puzzmo wrote {![url|text|width]!}
        url, text = html.unescape(text.lstrip("![").rstrip("]")), to_html(attributes.split("|")[0])
        text = text.strip("] ")
    else:
        url = attributes
    if span_type == "!":
        return f'<img src="{html.escape(url)}" alt="{html.escape(HtmlText.from_html(text))}" />'
    return f'<a href="{html.escape(url)}">{text}</a>' if span_type == "@" else text


def format_xd_markup(text: str) -> str:
    """Return `text` as one line of version 4 markup. Tags without a span type are omitted."""
    source, parts, end = LINE_BREAK.sub("\n", to_html(text)), [], 0
    open_spans: list[tuple[str, str]] = []  # (tag name, closing delimiter)
    for match in TAG.finditer(source):
        parts.append(_escape_text(source[end : match.start()], bool(open_spans)))
        end, tag = match.end(), match[0][1:-1]
        name = tag.split()[0].rstrip("/").lower()
        if name == "img":
            alt_text = _escape_text(tag.join("<>"), in_span=True)
            parts.append(f"{{!{alt_text} | src: {_format_url(tag, 'src')}!}}")
        elif name == "a":
            parts.append("{@")
            open_spans.append((name, f" | href: {_format_url(tag, 'href')}@}}"))
        elif span_type := SPAN_TYPES.get(tag) or SPAN_TYPES.get(name):
            parts.append("{" + span_type)
            open_spans.append((name, span_type + "}"))
        elif name.startswith("/") and name[1:] in dict(open_spans[-MAX_SPAN_DEPTH:]):
            while open_spans[-1][0] != name[1:]:  # spans must nest, unlike tags in real files
                parts.append(open_spans.pop()[1])
            parts.append(open_spans.pop()[1])
    parts.append(_escape_text(source[end:], bool(open_spans)))
    return "".join([*parts, *(closing for _, closing in reversed(open_spans))]).strip()


def _escape_text(source: str, in_span: bool) -> str:
    text = replace_control_characters(HtmlText.from_html(source))
    text = re.sub(RESERVED_IN_SPAN if in_span else RESERVED, r"{\\\g<0>\\}", text)
    return text.replace("\n", r"{\\}")


def _format_url(tag: str, attribute: str) -> str:
    url = re.sub(r"[\s{}']", lambda match: f"%{ord(match[0]):02X}", get_attribute(tag, attribute))
    return f"'{url}'" if ";" in url else url
