"""Isolation sessions."""

from collections.abc import Iterable

from docman.collection.base import CollectionBase
from docman.store import sessions
from docman.types import (
    Answer,
    Border,
    Hits,
    Labeled,
    Question,
    SessionDocument,
    SessionHit,
    SessionQuery,
    SessionStatus,
    TellingPassage,
)
from docman.workflow.sessions import handle
from docman.workflow.sessions.handle import Handle


class Session:
    """The isolation of one category. All of its state is in the collection, whose `undo` reverts its steps."""

    def __init__(self, session: Handle, opening: Labeled | None = None) -> None:
        self._session = session
        self.opening = opening
        """What `isolate` changed on the way: a category created, labels replaced by `like`."""

    @property
    def name(self) -> str:
        return handle.name_of(self._session)

    @property
    def group(self) -> str:
        return self._session.group

    @property
    def number(self) -> int:
        """The number of its category, which outlasts a renaming."""
        return self._session.category

    def next(self, count: int = 1) -> list[SessionHit]:
        """The best unread documents, given every mark so far. Skipped ones come last.

        One that is passed over counts as a missing member, and comes first, until it is answered or skipped.
        """
        from docman.workflow.sessions import offering

        return offering.next_hits(self._session, count)

    def question(
        self,
        about: str | SessionHit | None = None,
        *,
        sample: bool = False,
        cut: int | None = None,
        avoid: Iterable[str] = (),
        recall: float | None = None,
        confidence: float | None = None,
    ) -> Question | None:
        """The best unread document, ready to be shown; None if nothing is left to read.

        With `sample`, it is one drawn around the `cut`, or around the list's end if that has moved above it.
        `about` names a document to ask about instead.
        The ids in `avoid`, such as those that other reviewers have open, come up only if there is no other.
        A skipped document comes back once, when it stands in the way of stopping at `recall` and `confidence`.
        """
        from docman.workflow import questions

        return questions.in_session(self._session, about, sample, cut, set(avoid), recall, confidence)

    def prepare(self, id: str) -> None:
        """Retrain for either answer to a document, so that the next one comes sooner.

        Call it while a person reads. It stores nothing, and changes nothing that is offered.
        """
        from docman.workflow.sessions import offering

        offering.prepare(self._session, id)

    def mark(self, id: str | Iterable[str], relevant: bool, *, thread: bool = False) -> Labeled:
        """Say whether a document, offered or not, is in the category. Marking it again changes the answer.

        With `thread`, the answer goes to every message in its thread.
        """
        if thread:
            from docman.workflow.finding import mail_threads

            id = mail_threads.with_threads(self._session.workspace, id)
        return handle.mark(self._session, id, relevant)

    def skip(self, id: str | Iterable[str]) -> None:
        """Put a document off. Until it is answered, it counts as a member that may be missing."""
        handle.skip(self._session, id)

    def skipped(self) -> list[SessionHit]:
        """The documents that were skipped or passed over, and are still unread."""
        from docman.workflow.sessions import offering

        return offering.skipped_hits(self._session)

    def note(self, id: str, text: str) -> None:
        """Keep a note on a document, in place of any earlier one. An empty text removes it."""
        handle.note(self._session, id, text)

    def notes(self) -> dict[str, str]:
        """The notes, by document id."""
        return handle.notes_by_id(self._session)

    def search(self, query: str, limit: int | None = 20, *, offset: int = 0) -> Hits:
        """Search the collection, and keep the query for the report."""
        return handle.search(self._session, query, limit, offset)

    def queries(self) -> list[SessionQuery]:
        """The queries, descriptions, scopes and searches, oldest first."""
        with self._session.workspace.database.read() as db:
            return sessions.queries_of(db, self._session.category)

    def answers(self) -> list[Answer]:
        """What has been read, in order."""
        from docman.workflow.sessions import answers

        return answers.answers(self._session)

    def curve(self) -> list[int]:
        """Finds against reads: entry n counts the members among the first n read. Exact copies count once."""
        from docman.workflow.sessions import answers

        return answers.curve(self._session)

    def documents(self) -> list[SessionDocument]:
        """What the session has put into its category: the finds, then those accepted unread."""
        from docman.workflow.sessions import answers

        return answers.members(self._session)

    def passage(self, id: str) -> TellingPassage:
        """A document's whole text, with the words that speak for the category highlighted."""
        from docman.workflow.sessions import words

        return words.passage(self._session, id)

    def keywords(self, limit: int = 8) -> list[str]:
        """Words to search for next: typical of the members, not tried yet, and in unread documents."""
        from docman.workflow.sessions import words

        return words.keywords(self._session, limit)

    def defining_words(self, limit: int = 12) -> list[str]:
        """The words that set the members apart from the rest."""
        from docman.workflow.sessions import words

        return words.defining_words(self._session, limit)

    def status(self, *, recall: float | None = None, confidence: float | None = None) -> SessionStatus:
        """Counts, what remains, and whether to stop. The target defaults to the `[session]` settings."""
        from docman.workflow.sessions import progress

        return progress.status(self._session, recall, confidence)

    def finish(self) -> None:
        """Record that the reading is done. From now on, `caught` watches the documents that are added."""
        handle.finish(self._session)

    def caught(self, limit: int | None = None) -> list[SessionHit]:
        """The unread documents that were added after the finish and look like members, best first."""
        from docman.workflow.sessions import catching

        return catching.caught(self._session, limit)

    def ranked(self, limit: int | None = 20, *, offset: int = 0) -> list[SessionHit]:
        """A page of the list that the border cuts: all unread documents, best first."""
        from docman.workflow.sessions import border

        return border.ranked_hits(self._session, limit, offset)

    def sample(self, count: int = 1, *, cut: int | None = None) -> list[SessionHit]:
        """Documents at random around a cut, by default the proposed one. `mark` them to inform `border`."""
        from docman.workflow.sessions import border

        return border.sample(self._session, count, cut)

    def border(self, cut: int | None = None) -> Border:
        """The precision and recall of taking the first `cut` of `ranked`; by default, of the proposed cut."""
        from docman.workflow.sessions import border

        return border.border(self._session, cut)

    def accept(self, cut: int | None = None) -> Border:
        """Accept everything above the cut and finish, as one step. The accepted are not training data."""
        from docman.workflow.sessions import border

        return border.accept(self._session, cut)

    def report(self, *, recall: float | None = None, confidence: float | None = None) -> str:
        """A self-contained HTML page, to be saved as UTF-8."""
        from docman.workflow.sessions import report

        return report.report(self._session, recall, confidence)


class SessionMethods(CollectionBase):
    def isolate(
        self,
        name: str,
        *,
        query: str | None = None,
        like: Iterable[str] = (),
        description: str | None = None,
        within: str | None = None,
        group: str | None = None,
    ) -> Session:
        """Start or resume the session of a category, which is created if need be.

        The documents in `like` are labelled as members. A `query` and a sentence of `description`
        guide the ranking until real examples outweigh them. The session offers, counts and estimates among
        the hits of `within` alone, and of any filters in `query`; "*" is the whole collection.
        Each of the three replaces the session's earlier one.
        """
        return Session(*handle.start(self._workspace, name, group, query, like, description, within))

    def session(self, name: str, *, group: str | None = None) -> Session:
        """A session that has been started, in whichever group has it. Unlike `isolate`, this changes nothing."""
        return Session(handle.find(self._workspace, name, group))

    def sessions(
        self, *, recall: float | None = None, confidence: float | None = None
    ) -> list[SessionStatus]:
        """The progress of every session, in every group, oldest first."""
        return [
            Session(session).status(recall=recall, confidence=confidence)
            for session in handle.existing(self._workspace)
        ]
