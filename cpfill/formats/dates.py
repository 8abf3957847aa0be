"""Convert a puzzle's date between the notations of ipuz and .xd."""

from datetime import datetime

IPUZ_DATE, XD_DATE = "%m/%d/%Y", "%Y-%m-%d"


def convert_date(text: str, source_format: str, target_format: str) -> str:
    """Return `text` in `target_format`, or unchanged if it is not a date in `source_format`."""
    try:
        return datetime.strptime(text, source_format).strftime(target_format)
    except ValueError:
        return text
