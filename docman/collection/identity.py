"""Which documents are the same: settling doubts, splitting, and bringing back what was removed."""

from collections.abc import Iterable

from docman.collection.base import CollectionBase
from docman.types import DocumentSource, UnsurePair


class IdentityMethods(CollectionBase):
    def unsure_pairs(self) -> list[UnsurePair]:
        """The pairs of documents that may be one, for a person to `settle`."""
        from docman.importing.identity import settling

        return settling.unsure_pairs(self._workspace)

    def settle(self, old: str, new: str, *, same: bool) -> None:
        """Say whether two documents are one. If they are, `new` gets the labels, and both ids name it.

        Any two documents can be joined so. Either answer is a step for `undo`.
        """
        from docman.importing.identity import settling

        settling.settle(self._workspace, str(old), str(new), same)

    def sources(self, id: str) -> list[DocumentSource]:
        """Where a document came from: first the source of its text, then those that were joined to it."""
        from docman.importing.identity import joining

        return joining.sources_of(self._workspace, str(id))

    def split(self, id: str) -> list[str]:
        """Make a document of each of a document's sources, and return their ids. They are not joined again.

        Given the id of a later source, only that one is split off. Labels stay with the one they were given to.
        """
        from docman.importing.identity import settling

        return settling.split(self._workspace, str(id))

    def removed(self) -> list[DocumentSource]:
        """The documents that were removed with `remove`, and that their files and hosts do not bring back."""
        from docman.importing import removal

        return removal.excluded(self._workspace)

    def bring_back(self, ids: Iterable[str]) -> list[str]:
        """Let removed documents in again, with their labels, and return the ids of those that are back.

        Their files are read at once. A host's documents return with the next sync.
        """
        from docman.importing.from_files import bring_back

        return bring_back(self._workspace, ids)
