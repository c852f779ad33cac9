"""One document as it is put to a person: by the review queue, among the doubtful labels, or in a session."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from docman.types.captions import Caption
from docman.types.files import NearCopy
from docman.types.review import QueueReason, TellingPassage
from docman.types.sessions import OfferReason

QuestionReason: TypeAlias = QueueReason | OfferReason | Literal["doubted label"]


@dataclass(frozen=True)
class Question:
    """All that a front end needs to ask about a document, wording included.

    `prompt` is the question itself, and `why` is a phrase that says why this document comes up.
    If `category` is set, the answer is yes or no to it. Otherwise it is a category, most likely one of the
    `candidates`. `copies` are the document's near-copies, which may be given the same answer.
    So may `thread`, the ids of the other messages in a message's thread.
    """

    id: str
    caption: Caption
    prompt: str
    reason: QuestionReason
    why: str
    category: str | None
    candidates: tuple[str, ...]
    passage: TellingPassage
    copies: tuple[NearCopy, ...]
    thread: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.caption.heading
