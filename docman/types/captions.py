"""What a list or a card says of a document, besides its text."""

import datetime as dt
from dataclasses import dataclass

from docman.types.labels import DEFAULT_GROUP
from docman.types.review import Status


@dataclass(frozen=True)
class Assignment:
    """A document's category in one group. `category` is None for "none of these"."""

    group: str
    category: str | None
    status: Status

    @property
    def wording(self) -> str:
        where = "" if self.group == DEFAULT_GROUP else f"{self.group}: "
        return f"{where}{self.category or 'none of these'} ({self.status})"


@dataclass(frozen=True)
class Caption:
    """`heading` is the title, or the file's name where the title is noise from a scan."""

    id: str
    heading: str
    date: dt.date | None
    sender: str
    file_name: str
    categories: tuple[Assignment, ...]

    @property
    def origin(self) -> str:
        """The sender, or else the file's name unless that is the heading."""
        return self.sender or (self.file_name if self.file_name != self.heading else "")

    @property
    def line(self) -> str:
        """The date, the origin and the categories."""
        parts = [str(self.date or ""), self.origin, *(one.wording for one in self.categories)]
        return " · ".join(filter(None, parts))
