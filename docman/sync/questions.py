"""Put one field's queue to the people in the host, by way of its review tag."""

from collections.abc import Mapping
from dataclasses import dataclass

from docman.store import hosts
from docman.store.labels import Ledger
from docman.sync import advice
from docman.sync.planning import Plan, Step
from docman.sync.taxonomy import Taxonomy
from docman.types.mirror import HostKey, Mark, Mirror
from docman.workflow.review.queue import QueueEntry
from docman.workspace import Workspace


@dataclass
class ReviewTagPlanner:
    """Adds to a plan the steps that put one field's review tag on documents, or take it off."""

    workspace: Workspace
    ledger: Ledger
    field: str
    taxonomy: Taxonomy
    plan: Plan

    def renew(self, mirrors: Mapping[int, Mirror], notes: list[str]) -> None:
        """Withdraw the questions that have been answered, and ask new ones in their place."""
        doubted = self._update_doubts(mirrors)
        if tag := self.taxonomy.review_key(self.field):
            still_open = self._withdraw_answered(tag, mirrors)
            self._ask(tag, mirrors, doubted, still_open)
        elif self.taxonomy.listing.review_field and self.workspace.config.sync.review_size:
            notes.append(
                f"The review tag for {self.field} is deleted or hidden. For more questions, make a tag named "
                f'"{self.taxonomy.review_name(self.field)}"; to end this note, set sync.review_size to 0.'
            )

    def _update_doubts(self, mirrors: Mapping[int, Mirror]) -> list[tuple[int, int]]:
        """Store and return the (document, category) pairs that docman wrote and is no longer sure of."""
        unconfirmed: dict[Mark, list[tuple[int, int]]] = {Mark.FILED: [], Mark.UNSURE: []}
        synced = {key for key in self.taxonomy.synced if key.field == self.field}
        leaving = {(step.document, step.key) for step in self.plan.steps if not step.present}
        for mirror in mirrors.values():
            for key, mark in mirror.marks.items():
                if mark in unconfirmed and key in synced and (mirror.document, key) not in leaving:
                    unconfirmed[mark].append((mirror.document, self.taxonomy.synced[key]))
        doubted = advice.doubts(self.workspace, self.ledger, unconfirmed[Mark.FILED])
        doubted += unconfirmed[Mark.UNSURE]
        doubted = sorted({filing for filing in doubted if not self._decided(*filing)})
        with self.workspace.database.write() as db:
            if hosts.doubts(db, self.ledger.group.id) != doubted:
                hosts.save_doubts(db, self.ledger.group.id, doubted)
        return doubted

    def _withdraw_answered(self, tag: HostKey, mirrors: Mapping[int, Mirror]) -> int:
        """Take the tag off answered documents, and return how many questions stay open.

        An open question stays even if the queue no longer has it, since a person may be working on it.
        """
        still_open = 0
        for mirror in mirrors.values():
            if mirror.marks.get(tag) is Mark.REVIEW:
                if self.workspace.config.sync.review_size and not self._answered(mirror):
                    still_open += 1
                else:
                    self.plan.steps.append(Step(mirror.document, tag, self._name(tag), False, Mark.REVIEW))
        return still_open

    def _ask(
        self, tag: HostKey, mirrors: Mapping[int, Mirror], doubted: list[tuple[int, int]], still_open: int
    ) -> None:
        size = self.workspace.config.sync.review_size
        # This leaves out documents that have the tag, those from which a person took it, and those that
        # wait for a person anyway.
        askable = {key for key, mirror in mirrors.items() if tag not in mirror.marks and not mirror.inbox}
        # Doubts about values that the host already shows come first, and may double the number of questions.
        urgent = [(key, category) for key, category in dict(doubted).items() if key in askable]
        asked = [
            QueueEntry(key, "doubted filing", None, None, 0.0, [category])
            for key, category in urgent[: max(0, 2 * size - still_open)]
        ]
        if (room := size - still_open - len(asked)) > 0:
            others = askable - {question.key for question in asked}
            found = advice.questions(self.workspace, self.ledger, others, room, self._tags_not_to_ask())
            asked += [question for question in found if self._can_be_answered(question)]
        for question in asked:
            category = None if self.ledger.group.exclusive else question.candidates[0]
            self.plan.steps.append(
                Step(question.key, tag, self._name(tag), True, Mark.REVIEW, category, self.field, question)
            )

    def _answered(self, mirror: Mirror) -> bool:
        if not self.ledger.group.exclusive:
            gone = mirror.asked_tag not in self.ledger.catalogue.names
            return gone or self._decided(mirror.document, mirror.asked_tag)
        decision = self.ledger.decisions.get(mirror.document)
        return decision is not None and bool(decision.members or decision.none)

    def _decided(self, document: int, category: int | None) -> bool:
        if (decision := self.ledger.decisions.get(document)) is None:
            return False
        has_its_category = self.ledger.group.exclusive and bool(decision.members)
        return has_its_category or category in decision.members | decision.rejected

    def _can_be_answered(self, question: QueueEntry) -> bool:
        return (
            self.ledger.group.exclusive
            or self.taxonomy.key_of(self.field, question.candidates[0]) is not None
        )

    def _tags_not_to_ask(self) -> set[int]:
        """Those that the host lacks or nobody has used. With the fewest labels, they would take every turn."""
        if self.ledger.group.exclusive:
            return set()
        used = {id for decision in self.ledger.decisions.values() for id in decision.members}
        names = self.ledger.catalogue.names
        return {id for id in names if id not in used or self.taxonomy.key_of(self.field, id) is None}

    def _name(self, tag: HostKey) -> str:
        return self.taxonomy.review_name(self.field) if tag.id is None else self.taxonomy.name(tag)
