"""What backing up, restoring and checking report."""

from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

DUMP_FORMAT = "docman dump"  # the type in a dump's first line


def is_dump(path: str | PathLike[str]) -> bool:
    """Whether a file's name stands for a dump of the labels rather than for a whole backup."""
    return fspath(path).lower().endswith((".jsonl", ".jsonl.gz"))


@dataclass(frozen=True)
class Backup:
    """What a backup or a dump holds. `labeled` counts the documents that have a label in any group."""

    path: Path
    documents: int
    labeled: int
    categories: int
    sessions: int


@dataclass(frozen=True)
class Restored:
    """A collection brought back from a backup. `kept` holds what was in its place, if anything was."""

    backup: Backup
    kept: Path | None


@dataclass(frozen=True)
class Conflict:
    """A document on which a dump and the collection disagree, with what each says."""

    id: str
    group: str
    here: str
    dumped: str
    replaced: bool
    queued: bool = False  # it is another person's opinion, and now a conflict in the review queue


@dataclass(frozen=True)
class Applied:
    """What a dump brought. Decisions are labels, acceptances and notes, counted once a document and group."""

    decisions: int  # new ones, and replacing ones
    present: int  # those that the collection had already
    conflicts: tuple[Conflict, ...]
    missing: tuple[str, ...]  # the dump's ids of documents that have decisions, and were not found
    categories: int  # new ones
    sessions: int  # new ones
    second_opinions: int = 0  # documents decided here already, on which another person's labels were added
    # Documents that are here, but had been removed where the dump was made.
    removed_there: tuple[str, ...] = ()


@dataclass(frozen=True)
class Checked:
    """`problems` need a person. `remarks` do not, such as a damaged cache that has been discarded."""

    versions: dict[str, str]
    problems: tuple[str, ...]
    remarks: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems
