"""Request schemas, which msgspec validates."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Cells = tuple[int, ...]
Region = tuple[int, int, int, int]  # top, left, bottom, right
ConfirmationType = Literal["exists", "changed", "lossy"]
TabId = Annotated[str, Meta(max_length=64)]


class ConfirmationRequiredError(Exception):
    """The request would lose data. The client prompts the user, and resends it as confirmed."""

    def __init__(self, confirmation_type: ConfirmationType, message: str) -> None:
        super().__init__(message)
        self.confirmation_type = confirmation_type


class EditOperation(Struct):
    """One edit. `type` determines which other fields apply, and `serial` increases within a tab.

    The browser stores unacknowledged edits in this form, so the field names must not change.
    """

    type: str
    serial: int
    document: str
    cell: int = 0
    cells: Cells = ()
    slot: Cells = ()
    text: str = ""
    name: str = ""
    on: bool = True
    is_partial: bool = False  # `text` is still being typed, so an error is not reported


class EditBatch(Struct):
    tab: TabId
    edits: list[EditOperation]


class AnalysisRequest(Struct):
    tab: TabId
    slot: Cells
    limit: Annotated[int, Meta(ge=1, le=10_000)]
    pattern: Annotated[str, Meta(max_length=100)] = ""  # see `analysis.matches_filter`
    min_score: float | None = None


class DocumentRequest(Struct, kw_only=True):
    """A request that is valid only while `document` is the ID of the open document."""

    document: str
    confirmed: tuple[ConfirmationType, ...] = ()


class JobRequest(DocumentRequest):
    type: Literal["fill", "improve", "design"]
    region: Region | None = None
    theme: tuple[str, ...] = ()
    size: int = 15
    style: str = "american"


class OpenRequest(DocumentRequest):
    source: Literal["empty", "template", "design", "file", "snapshot"]
    name: str = ""  # of the template, design, file or snapshot
    height: int = 15
    width: int = 15


class DiscardRequest(DocumentRequest):
    name: str  # of the snapshot


class ScoreRequest(DocumentRequest):
    word: str
    score: int  # for the personal list


class SaveRequest(DocumentRequest):
    name: str | None = None  # None for the document's own file


class DownloadRequest(DocumentRequest):
    format: Literal["ipuz", "puz", "puzzle", "answer", "submission", "html"]
