"""Serialize the JSON document of a Result.

The "solutions" array may be too large for memory, so the text before and after its items is
available separately. This module takes plain data and imports nothing from cpfill, so that
`Result.to_json` can call it.
"""

import json
from collections.abc import Iterable, Mapping

ITEM_SEPARATOR = ", "
HEADER_KEYS = ("status", "count", "complete", "engine")  # the members before "solutions"


def format_json_envelope(fields: Mapping[str, object]) -> tuple[str, str]:
    """Return the text before and after the items of "solutions". `fields` has the other members."""
    members = {
        key: f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in fields.items()
    }
    header = ITEM_SEPARATOR.join(members.pop(key) for key in HEADER_KEYS)
    trailer = ITEM_SEPARATOR.join(members.values())
    return f'{{{header}, "solutions": [', f"], {trailer}}}\n"


def format_json_document(fields: Mapping[str, object], solutions: Iterable[str]) -> str:
    """Return the complete document. Each item of `solutions` is a serialized board."""
    prefix, suffix = format_json_envelope(fields)
    return prefix + ITEM_SEPARATOR.join(solutions) + suffix
