"""Adding, reading and removing documents."""

from collections.abc import Iterable

from docman.collection.base import CollectionBase
from docman.store import documents, revisions
from docman.types import Added, Document


class DocumentMethods(CollectionBase):
    def add(self, documents: Iterable[Document]) -> Added:
        """Add or update documents from any iterable. What was read before an error or Ctrl-C is kept."""
        from docman.importing import from_program

        return from_program.add(
            self._workspace, [documents] if isinstance(documents, Document) else documents
        )

    def remove(self, ids: Iterable[str]) -> int:
        """Erase documents' text, and return how many there were. Their labels are kept, should they come back."""
        from docman.importing import removal

        return removal.remove(self._workspace, ids)

    def document(self, id: str) -> Document:
        with self._workspace.database.read() as db:
            (key,) = documents.keys_of(db, [str(id)])
            return documents.whole(db, [key])[key]

    def count(self) -> int:
        """How many documents there are."""
        with self._workspace.database.read() as db:
            return documents.count(db)

    @property
    def language(self) -> str:
        """The language that words are stemmed in."""
        with self._workspace.database.read() as db:
            return revisions.latest(db).language
