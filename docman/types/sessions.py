"""Similar documents, and the values of isolation sessions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeAlias

from docman.types.documents import Hit

OfferReason: TypeAlias = Literal["ranked", "exploring", "skipped", "sample", "picked"]
"""How a session came to a document. `picked` means that the user chose it, as by a search."""


@dataclass(frozen=True)
class SimilarHit(Hit):
    """A document that is like the examples."""

    find_shared_words: Callable[[], tuple[str, ...]] = field(repr=False, compare=False)

    @property
    def shared_words(self) -> tuple[str, ...]:
        """The words that it shares with the examples, the most telling first."""
        return self.find_shared_words()


@dataclass(frozen=True)
class SessionHit(Hit):
    """A document that a session puts to the user."""

    reason: OfferReason


@dataclass(frozen=True)
class Answer:
    """A document that has been read for a session's category."""

    id: str
    title: str
    relevant: bool
    reason: OfferReason
    note: str
    who: str  # gave the first answer
    at: datetime


@dataclass(frozen=True)
class SessionDocument:
    """A document that a session has put into its category."""

    id: str
    title: str
    accepted: bool  # unread, rather than answered yes
    note: str


@dataclass(frozen=True)
class SessionQuery:
    """What a session started from (`query`, `description`), its scope (`within`), or a `search` made during it."""

    kind: Literal["query", "description", "within", "search"]
    text: str
    at: datetime


@dataclass(frozen=True)
class Estimate:
    """A value, and an interval that holds the true one at the session's confidence."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Border:
    """A cut through the ranked list of unread documents: the first `cut` of them would be accepted."""

    cut: int
    proposed: int
    unread: int
    precision: Estimate  # of the documents above the cut
    recall: Estimate  # of those together with the ones found by reading, or accepted before
    sampled: int
    samples_wanted: int  # answer so many more of `Session.sample` before relying on the estimates


@dataclass(frozen=True)
class SessionStatus:
    """How far a session has come within its scope. Exact copies count once."""

    name: str
    group: str
    found: int
    read: int
    unread: int  # without those accepted into this category, or labelled as in another that excludes it
    skipped: int  # of the unread: skipped, or drawn and passed over
    accepted: int
    remaining: int | None  # about how many members are unread; None until the finds have thinned out
    most_remaining: int  # at the stated confidence
    recall: float  # the share of the category that can be claimed as found, at the stated confidence
    proven_recall: float  # the same if the ranking is no better than chance
    target: float
    confidence: float
    can_stop: bool  # `recall` meets the target
    more_reads: int | None  # about how many until `can_stop`; None before there is evidence
    only_skipped_left: bool  # it could stop but for the skipped documents
    since_last_find: int
    dry: bool  # finds have dried up: a good time to search for `keywords`
    finished: bool
    added_since: int  # unread documents that came after the session was finished
    advice: str
    likely_done: bool  # stopping is reasonable, though not proven; `can_stop` implies it
    more_reads_likely: int | None  # about how many until `likely_done`
    within: str | None  # the scope, with the starting query's filters; None is the whole collection
    border: Border | None  # what the accepted documents are worth, if there are any
