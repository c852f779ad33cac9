"""Predictions, the review queue, and what can be said of their precision."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from docman.types.documents import Hit, Passage
from docman.types.labels import GroupKind

Status: TypeAlias = Literal["labeled", "accepted", "filed", "suggested", "ambiguous", "unrelated"]
QueueReason: TypeAlias = Literal["between", "near nothing", "spot check", "doubted filing", "conflict"]

STATUSES: tuple[Status, ...] = ("labeled", "accepted", "filed", "suggested", "ambiguous", "unrelated")


@dataclass(frozen=True, slots=True)
class Prediction:
    """One document in one group. None stands for "none of these".

    `margin` is the lead over the runner-up: about 1 for a typical member, 0 for a tie.
    `new` marks an unrelated document that is unlike every category, such as one from a first-time sender.
    """

    id: str
    best: str | None
    status: Status
    runner_up: str | None
    margin: float
    new: bool = False


class Predictions(list[Prediction]):
    """One page of predictions; `total` counts all that match."""

    def __init__(self, predictions: Iterable[Prediction], total: int) -> None:
        super().__init__(predictions)
        self.total = total


@dataclass(frozen=True)
class QueueItem(Hit):
    """An entry of the queue. `score` is the margin, and `why` puts the reason into words.

    In a group of tags the question is whether the document has `tag`, its only candidate.
    """

    candidates: tuple[str, ...]
    reason: QueueReason
    why: str
    tag: str | None


@dataclass(frozen=True)
class Check(Hit):
    """A guess that docman drew at random, to be confirmed or corrected. `score` is its margin."""

    guess: str


@dataclass(frozen=True)
class Sheet:
    """Checks to answer together. If all are right, about `would_file` more documents are filed."""

    checks: tuple[Check, ...]
    would_file: int


@dataclass(frozen=True)
class Precision:
    """The share of some guesses that is right. Each bound holds with a probability of 90%."""

    value: float
    low: float
    high: float
    checks: int


@dataclass(frozen=True)
class Counts:
    """Documents by status. In a group of tags, a document counts once for each tag that it has."""

    labeled: int = 0
    accepted: int = 0
    filed: int = 0
    suggested: int = 0
    ambiguous: int = 0
    unrelated: int = 0


@dataclass(frozen=True)
class CategoryStatus:
    """`precision` is that of the filed documents or, while there are none, of the suggested ones."""

    name: str
    counts: Counts
    precision: Precision | None


@dataclass(frozen=True)
class Round:
    """How a group stood when it was classified."""

    at: datetime
    labeled: int
    filed: int
    precision: Precision | None


@dataclass(frozen=True)
class GroupStatus:
    """Where the sorting of a group stands.

    `precision` is that of the filed documents or, while there are none, of the suggested ones.
    `answers_needed` is about how many more would let filing start: 0 once it has, None if that is not in sight.
    `open_checks` were skipped or passed over, and count as errors until they are answered.
    `unproven_newcomers` are suggestions that the evidence for the filed does not cover, being unlike its documents.
    `missing` says why nothing can be classified yet, and what to do.
    """

    group: str
    kind: GroupKind
    documents: int
    counts: Counts
    categories: tuple[CategoryStatus, ...]
    promised: float
    precision: Precision | None
    answers_needed: int | None
    open_checks: int
    unproven_newcomers: int
    rounds: tuple[Round, ...]
    missing: str | None


@dataclass(frozen=True)
class Suggestions:
    """What `accept` would take for a category, with a random sample of it to look at first."""

    category: str
    ids: tuple[str, ...]
    sample: tuple[Hit, ...]
    precision: Precision | None


@dataclass(frozen=True)
class WordWeight:
    word: str
    weight: float


@dataclass(frozen=True)
class Example:
    """A labelled document, and its cosine to the one being explained."""

    id: str
    title: str
    category: str | None
    similarity: float


@dataclass(frozen=True)
class ViewReason:
    """What one view of a document says. `lead` is its part of the score, and is negative if it favours the rival."""

    view: str
    reason: str  # in plain words, about whichever side it favours
    lead: float
    weight: float  # the view's share in this group, as learned from its labels


@dataclass(frozen=True)
class Explanation:
    """Why `category` and not `rival`. `score` is its lead, and the sum of the `views`' leads.

    It also equals `words + topic + neighbours`, where `topic` is all but the words and the neighbours' topics.
    """

    id: str
    category: str | None
    rival: str | None
    score: float
    words: float
    topic: float
    neighbours: float
    words_for: tuple[WordWeight, ...]
    words_against: tuple[WordWeight, ...]
    examples: tuple[Example, ...]
    views: tuple[ViewReason, ...] = ()


@dataclass(frozen=True)
class TellingPassage(Passage):
    """A document's whole text, with the words highlighted that the model goes by. They are densest from `start` on."""

    start: int = 0


@dataclass(frozen=True)
class Doubt(Hit):
    """A label that the other labels contradict. `score` is how far `likely` leads it. None is "none of these"."""

    labeled: str | None
    likely: str | None
    tag: str | None

    @property
    def why(self) -> str:
        """The doubt in words."""
        nothing = f"not {self.tag}" if self.tag else "none of these"
        return f"labelled {self.labeled or nothing}, but the other labels say {self.likely or nothing}"
