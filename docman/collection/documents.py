"""Adding, reading and removing documents."""

import datetime as dt
from collections.abc import Iterable

from docman.collection.base import CollectionBase
from docman.labels import noting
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
        """Erase documents' text, and return how many there were. Their labels are kept.

        They stay out when their files are added again, until `bring_back`. `add` brings them back at once.
        """
        from docman.importing import removal

        return removal.remove(self._workspace, ids, keep_out=True)

    def document(self, id: str) -> Document:
        from docman.workflow.finding import dates

        return dates.dated_document(self._workspace, str(id))

    def thread(self, id: str) -> list[Document]:
        """The messages of a message's thread, oldest first. Any other document is a thread by itself."""
        from docman.workflow.finding import mail_threads

        return mail_threads.thread(self._workspace, str(id))

    def set_date(self, id: str, date: dt.date | str | None) -> dt.date | None:
        """Correct a document's date, and return it; None says that it has none. `undo` takes it back."""
        from docman.workflow.finding import dates

        return dates.set_date(self._workspace, str(id), date)

    def note(self, id: str) -> str:
        """A document's own note; empty if it has none. Each session keeps notes of its own."""
        return noting.own_note(self._workspace, str(id))

    def set_note(self, id: str, text: str) -> None:
        """Replace a document's own note. An empty text removes it, and `undo` takes the change back."""
        noting.write(self._workspace, str(id), text)

    def years(self) -> dict[int, int]:
        """How many documents are dated in each year, the earliest first."""
        from docman.workflow.finding import dates

        return dates.years(self._workspace)

    def count(self) -> int:
        """How many documents there are."""
        with self._workspace.database.read() as db:
            return documents.count(db)

    @property
    def language(self) -> str:
        """The language that words are stemmed in."""
        with self._workspace.database.read() as db:
            return revisions.latest(db).language
