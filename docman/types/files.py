"""Values that describe files going in and out."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

DateOrder = Literal["dmy", "mdy"]

# Starts the last clause of a reader's message, if that names a command or an option.
IN_TERMINAL = "; on the command line, "


class Cause(StrEnum):
    """Why a file or record was skipped."""

    EMPTY = "empty"
    ENCRYPTED = "encrypted"
    DAMAGED = "damaged"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too large"
    NEEDS_OCR = "needs OCR"
    ILLEGIBLE = "illegible"
    UNCLEAR = "unclear"
    UNREADABLE = "unreadable"
    PASSED_OVER = "passed over"


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file, or a piece of one, that gave no text. `part` names an archive member, sheet or attachment."""

    file: str
    part: str
    line: int | None
    cause: Cause
    detail: str

    @property
    def failed(self) -> bool:
        """Whether text may have been missed, which is not so for something empty, or for a song."""
        return self.cause not in (Cause.EMPTY, Cause.PASSED_OVER)

    @property
    def without_commands(self) -> str:
        """The detail, for somebody who has no terminal."""
        return self.detail.partition(IN_TERMINAL)[0]


@dataclass(frozen=True, slots=True)
class Remark:
    """Something worth knowing about how a file was read, such as which columns were chosen."""

    file: str
    part: str
    message: str

    @property
    def without_commands(self) -> str:
        """The message, for somebody who has no terminal."""
        return self.message.partition(IN_TERMINAL)[0]


@dataclass(frozen=True, slots=True)
class Columns:
    """How to read tables. Whatever is left out is found by its usual names."""

    title: str | None = None
    text: tuple[str, ...] = ()
    id: str | None = None
    date_order: DateOrder | None = None


@dataclass(frozen=True)
class Imported:
    """What became of every record in the files given to `add_files`.

    `moved` counts those of the `updated` that are now in another file. `duplicates` are stored too, each
    under its own id. `gone` holds the ids of documents that their files no longer have. `joined` counts the papers
    that were there already from another database, `left_out` the documents that a person had removed, and
    `unsure` the collection's `unsure_pairs`.
    """

    added: int
    updated: int
    moved: int
    unchanged: int
    duplicates: int
    skipped: tuple[Skipped, ...]
    gone: tuple[str, ...]
    removed: int
    remarks: tuple[Remark, ...]
    labels: "ImportedLabels | None"
    joined: int = 0
    left_out: int = 0
    unsure: int = 0

    @property
    def failed(self) -> bool:
        """Whether text or labels were missed."""
        return any(one.failed for one in self.skipped) or bool(self.labels and self.labels.problems)


@dataclass(frozen=True)
class ImportedLabels:
    """`kept` counts the documents where a person had decided otherwise, whose decision stands."""

    labeled: int
    unchanged: int
    kept: int
    created: tuple[str, ...]
    problems: tuple[str, ...]


@dataclass(frozen=True)
class NearCopy:
    """`overlap` is the share of their distinct words that the two documents have in common."""

    id: str
    title: str
    overlap: float
