"""Messages for the user of the page. They name its controls, not API parameters or full paths."""

import re
from pathlib import Path

from cpfill import InputError, Manuscript
from cpfill.messages import render_message

# How the page names the API parameters for which it has a control.
CONTROL_NAMES = {"size": "Size", "banned": "the ban on", "layout": "a PDF for"}
UNAVAILABLE_MARK = "\0"  # precedes any other parameter
# A parenthesis or a trailing clause that recommends an unavailable parameter.
UNAVAILABLE_ADVICE = re.compile(r" \([^()]*\0[^()]*\)|(?:[:;.]|, or) [^:;.]*\0[^;]*")


def format_sentence(message: str) -> str:
    """Format a library message as a sentence, without advice that the page cannot follow."""
    text = render_message(
        message,
        lambda parameter: CONTROL_NAMES.get(parameter.name, UNAVAILABLE_MARK + parameter.name),
    )
    text = UNAVAILABLE_ADVICE.sub("", text).replace(UNAVAILABLE_MARK, "").strip()
    starts_with_file = re.match(r"\S+\.\w+[: ]", text)
    text = text if starts_with_file else text[:1].upper() + text[1:]
    return text if text.endswith((".", "?")) else f"{text}."


def format_error(error: Exception) -> str:
    """Format `error` as a sentence that names its file without the directory."""
    if isinstance(error, OSError) and error.filename:
        error = InputError(str(error.strerror), str(error.filename))
    if isinstance(error, InputError) and error.source:
        line = f", line {error.line}" if error.line else ""
        return f"{Path(error.source).name}{line}: {format_sentence(error.cause)}"
    return format_sentence(str(error))


def describe_detached_clues(before: Manuscript, after: Manuscript) -> list[str]:
    """Return a notice if clues in `before` became spare clues in `after`."""
    answers = [
        spare_clue.answers[0]
        for spare_clue in after.spare_clues
        if spare_clue.clue.text
        and spare_clue.answers not in (old.answers for old in before.spare_clues)
    ]
    if not answers:
        return []
    remainder = f" and {len(answers) - 1} more" if len(answers) > 1 else ""
    return [f"Clue detached from {answers[0]}{remainder}. It is restored if its word returns."]


def describe_restored_text(before: Manuscript, after: Manuscript) -> list[str]:
    """Return a notice of the first text that an undo or redo changed, as it may be out of view."""
    if before.grid != after.grid:
        return []
    old_texts, new_texts = _list_texts(before), _list_texts(after)
    return [
        f"Changed the {name} from “{old_texts[name]}” to “{text}”."
        for name, text in new_texts.items()
        if text != old_texts[name]
    ][:1]


def _list_texts(manuscript: Manuscript) -> dict[str, str]:
    crossword, slots = manuscript.crossword, manuscript.slots
    return {
        **{f"clue of {slot.name}": slot.markup for slot in slots},
        **{f"enumeration of {slot.name}": slot.enumeration for slot in slots},
        **{name: getattr(crossword, name) for name in ("title", "author", "copyright")},
        "banned words": ", ".join(manuscript.banned),
    }
