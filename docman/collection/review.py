"""Classifying, reviewing and filing. Each call first brings the group's model up to date."""

from collections.abc import Iterable, Mapping

from docman.collection.base import CollectionBase
from docman.types import (
    Doubt,
    Explanation,
    GroupStatus,
    Prediction,
    Predictions,
    Question,
    QueueItem,
    Sheet,
    Status,
    Suggestions,
    TellingPassage,
)


class ReviewMethods(CollectionBase):
    def queue(self, limit: int | None = 10, *, group: str | None = None) -> list[QueueItem]:
        """The questions most worth answering next. Only the spot checks among them are evidence for filing."""
        from docman.workflow.review import conflicts

        return conflicts.queue(self._workspace, limit, group)

    def question(
        self, about: str | Doubt | None = None, *, group: str | None = None, avoid: Iterable[str] = ()
    ) -> Question | None:
        """The head of the queue, ready to be shown; None if nothing is left to ask.

        `about` names a document, or one of `doubts`, to ask about instead. The ids in `avoid`, such as
        those that other reviewers have open, come up only if there is no other.
        """
        from docman.workflow import questions

        return questions.in_group(self._workspace, about, group, set(avoid))

    def skip(self, ids: Iterable[str], *, group: str | None = None) -> None:
        """Send documents to the end of the queue. `undo` brings them back."""
        from docman.labels import asking

        asking.skip(self._workspace, ids, group)

    def checks(
        self, limit: int | None = None, *, category: str | None = None, group: str | None = None
    ) -> Sheet:
        """The pending spot checks as one sheet: by default, as many as the next proof needs.

        With `category`, they are drawn from its suggestions alone, to judge those before `accept`.
        Asking again gives the same checks until they are answered.
        """
        from docman.workflow.review import sheet

        return sheet.sheet(self._workspace, group, category, limit)

    def answer_checks(
        self,
        labels: Mapping[str, str | None],
        rejections: Mapping[str, str] | None = None,
        *,
        group: str | None = None,
    ) -> int | None:
        """Store a sheet's answers as one action, and return its number.

        Both go by document id: `labels` say what each is (None is none of these), and `rejections` what it is not.
        """
        from docman.workflow.review import sheet

        return sheet.answer(self._workspace, labels, rejections or {}, group)

    def predictions(
        self,
        ids: Iterable[str] | None = None,
        *,
        group: str | None = None,
        category: str | None = None,
        status: Status | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Predictions:
        """Some documents' predictions, or all. Among tags there is one for each tag of a document, and at least one."""
        from docman.workflow.review import predictions

        return predictions.predictions(self._workspace, ids, group, category, status, limit, offset)

    def predict(self, text: str, *, title: str = "", group: str | None = None) -> list[Prediction]:
        """Classify a text without storing it. The predictions' `id` is empty."""
        from docman.workflow.review import predictions

        return predictions.predict(self._workspace, title, text, group)

    def classify(self, *, group: str | None = None) -> GroupStatus:
        """Like `status`, but raises NotEnoughLabelsError if nothing can be classified yet."""
        from docman.workflow.review import status

        return status.classify(self._workspace, group)

    def status(self, *, group: str | None = None) -> GroupStatus:
        """Counts by category, the precision that the evidence shows, and how it has moved."""
        from docman.workflow.review import status

        return status.status(self._workspace, group)

    def suggestions(self, category: str, *, group: str | None = None, sample: int = 8) -> Suggestions:
        """What `accept` would take, with a random sample and the precision so far."""
        from docman.workflow.review import predictions

        return predictions.suggestions(self._workspace, category, group, sample)

    def accept(self, category: str, ids: Iterable[str] | None = None, *, group: str | None = None) -> int:
        """Take a category's suggestions, or the given documents, unread. One action, and no training data."""
        from docman.workflow.review import predictions

        return predictions.accept(self._workspace, category, ids, group)

    def explain(
        self, id: str, category: str | None = None, against: str | None = None, *, group: str | None = None
    ) -> Explanation:
        """Why a document is in one category and not in another; by default, the model's best two."""
        from docman.workflow.review import reasons

        return reasons.explain(self._workspace, id, category, against, group)

    def passage(self, id: str, category: str | None = None, *, group: str | None = None) -> TellingPassage:
        """A document's text, with the words highlighted that speak for a category, or for its candidates."""
        from docman.workflow.review import reasons

        return reasons.passage(self._workspace, id, category, group)

    def defining_words(self, limit: int = 8, *, group: str | None = None) -> dict[str, tuple[str, ...]]:
        """For each category, the words that set it apart from the others."""
        from docman.workflow.review import reasons

        return reasons.defining_words(self._workspace, group, limit)

    def doubts(self, limit: int | None = 20, *, group: str | None = None) -> list[Doubt]:
        """The labels that the others contradict most. Labelling a document again, even the same, ends its doubt."""
        from docman.workflow.review import reasons

        return reasons.doubts(self._workspace, limit, group)
