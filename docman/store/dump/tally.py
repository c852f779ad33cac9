"""Count what becomes of each decision in a dump that is being applied."""

from collections.abc import Mapping

from sqlalchemy import Connection

from docman.store import documents
from docman.store.categories import Catalogue
from docman.types.backup import Conflict

Clash = tuple[str, str]  # what stands here, and what was dumped


class Tally:
    def __init__(self, db: Connection, keys: Mapping[int, int], *, replace: bool) -> None:
        self._db, self._keys, self._replace = db, keys, replace
        self.applied = self.present = self.second_opinions = 0
        self.conflicts: list[Conflict] = []
        self.missing: set[int] = set()

    def key_of(self, document: int) -> int | None:
        """The key here of a document that has a dumped decision. If it has none, it is reported as missing."""
        if document not in self._keys:
            self.missing.add(document)
        return self._keys.get(document)

    def should_apply(
        self,
        key: int,
        known: Catalogue | None,  # None for a decision that is in no group, such as a date
        *,
        present: bool,
        clash: Clash | None,
        outranks: bool = False,
        disputed: bool = False,
    ) -> bool:
        """Whether to apply one dumped decision. It is also counted, and listed if it clashes."""
        if present:
            self.present += 1
            return False
        wanted = self._replace or outranks or not clash
        if clash:
            (id,) = documents.ids_of(self._db, [key])
            queued = disputed and not wanted
            self.conflicts.append(
                Conflict(id, known.group.name if known else "", *clash, replaced=wanted, queued=queued)
            )
        self.applied += wanted
        return wanted
