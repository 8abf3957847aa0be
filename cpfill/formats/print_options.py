"""Options for PDF and SVG output. They are outside `picture`, whose import loads reportlab."""

from dataclasses import dataclass

from cpfill.errors import InputError, check_booleans
from cpfill.formats.languages import get_language
from cpfill.formats.source import FilePath
from cpfill.messages import Parameter

SHOW_CHOICES, PAPER_NAMES = ("puzzle", "answer", "both"), ("a4", "letter")
LAYOUTS = ("standard", "submission")


@dataclass(frozen=True)
class PrintOptions:
    """Options for PDF and SVG output."""

    show: str = "both"
    font: FilePath | None = None
    paper: str = "a4"
    layout: str = "standard"
    word_bank: bool = False
    versions: bool = False  # whether all the boards go into one file, as labelled versions
    language: str | None = None  # of the headings

    def __post_init__(self) -> None:
        object.__setattr__(self, "paper", str(self.paper).lower())
        for name, choices in {
            "show": SHOW_CHOICES,
            "paper": PAPER_NAMES,
            "layout": LAYOUTS,
        }.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(
                    t"{Parameter(name)} must be one of {', '.join(choices)}, got {value!r}"
                )
        check_booleans(word_bank=self.word_bank, versions=self.versions)
        if self.layout == "submission" and (self.show != "both" or self.word_bank):
            raise InputError(t"`layout` submission cannot be combined with `show` or `word_bank`")
        get_language(self.language)
