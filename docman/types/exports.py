"""What exporting, and keeping a folder sorted, report."""

from dataclasses import dataclass

from docman.types.files import Imported
from docman.types.opinions import Agreement


@dataclass(frozen=True)
class Exported:
    path: str
    documents: int
    cut: int  # cells that were longer than a spreadsheet allows
    screened_for: str | None
    agreement: tuple[Agreement, ...] = ()  # between people who labelled the same documents
    # Ids of documents that are no messages, or are no longer in their mail files.
    left_out: tuple[str, ...] = ()
    # Ids of documents written as text, since their files have changed or are gone.
    as_text: tuple[str, ...] = ()


@dataclass(frozen=True)
class Arranged:
    """What one round did to a folder that is kept sorted. `documents` and `guessed` count what it now holds."""

    path: str
    documents: int
    guessed: int
    placed: int
    moved: int
    removed: int
    left: tuple[str, ...]  # files that are out of place but were not touched: edited ones, and last copies
    as_text: tuple[str, ...]  # ids of documents written as text, since their files have changed or are gone
    imported: Imported | None = None  # from the inboxes

    @property
    def has_news(self) -> bool:
        return bool(self.placed or self.moved or self.removed or (self.imported and self.imported.failed))
