"""Decide what to write to one document. Only docman's values and the host's guesses are ever taken off."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from docman.sync.taxonomy import Taxonomy
from docman.types.mirror import HostKey, Mark, Mirror, Write
from docman.workflow.review.queue import QueueEntry


@dataclass
class DesiredState:
    """What one field of one document should show, by the collection's category ids."""

    wanted: dict[int, Mark] = field(default_factory=dict)
    """Each category with its grounds: labelled, accepted, filed or suggested."""
    rejected: frozenset[int] = frozenset()
    judged: Container[int] = frozenset()
    """The categories that the model knows well enough to take the host's guess off, with nothing in its place."""


@dataclass(frozen=True)
class Step:
    """A planned write: put the host's category `key` on a document (`present`), or take it off.

    If `key` has no id, the category is first created under `name`. It then stands for the collection's
    `category`, or is the review tag of the field `reviews`.
    """

    document: int
    key: HostKey
    name: str
    present: bool
    mark: Mark
    category: int | None = None
    reviews: str | None = None
    question: QueueEntry | None = None


@dataclass
class Plan:
    """The writes to make, and the labels that cannot be written without undoing a person's work."""

    steps: list[Step] = field(default_factory=list)
    conflicts: list[tuple[int, str, str]] = field(default_factory=list)
    """Document, field and problem."""


def is_safe_write(mirror: Mirror, key: HostKey, present: bool, taxonomy: Taxonomy) -> bool:
    """Whether a write would change this one value, and nothing else along with it."""
    shown = mirror.present(key.field)
    if not present:
        has_children = any(key in taxonomy.ancestors(other) for other in shown)
        mark = mirror.marks.get(key)
        return mark is not None and (mark.ours or mark is Mark.GUESSED) and not has_children
    if taxonomy.is_exclusive(key.field):
        return not shown
    return key not in shown and shown.issuperset(taxonomy.ancestors(key))


class FieldPlanner:
    """Plans one field of one document, on a copy of its marks."""

    def __init__(
        self, mirror: Mirror, field: str, desired: DesiredState, taxonomy: Taxonomy, plan: Plan
    ) -> None:
        self.mirror = replace(mirror, marks=dict(mirror.marks))
        self.field, self.desired, self.taxonomy, self.plan = field, desired, taxonomy, plan
        self.names = taxonomy.catalogues[field].names
        self.exclusive = taxonomy.is_exclusive(field)

    def run(self) -> None:
        self._remove_unwanted()
        for key in sorted(self.mirror.present(self.field)):
            if self.taxonomy.synced.get(key) in self.desired.rejected and not self._decided_otherwise():
                self._conflict(f"it has {self.taxonomy.name(key)}, but is labelled as not that")
        for category, mark in self.desired.wanted.items():
            self._add_wanted(category, mark)

    def _decided_otherwise(self) -> bool:
        """Whether a person has chosen this exclusive field's value, which rules out every other."""
        return self.exclusive and any(
            mark in (Mark.LABELED, Mark.ACCEPTED) for mark in self.desired.wanted.values()
        )

    def _remove_unwanted(self) -> None:
        wanted = (
            self.taxonomy.key_of(self.field, category, self.mirror.owner) for category in self.desired.wanted
        )
        parents = {parent for key in wanted if key for parent in self.taxonomy.ancestors(key)}
        shown = self.mirror.present(self.field) & self.taxonomy.synced.keys()
        has_better = self.exclusive and bool(self.desired.wanted)
        children_first = sorted(shown, key=lambda key: (-len(self.taxonomy.ancestors(key)), key))
        for key in children_first:
            category, mark = self.taxonomy.synced[key], self.mirror.marks[key]
            overruled = category in self.desired.rejected or self._decided_otherwise()
            # Outside the inbox a filing stays when the model changes its mind, until a person decides.
            is_kept_filing = mark is Mark.FILED and not self.mirror.inbox
            is_kept_guess = mark is Mark.GUESSED and category not in self.desired.judged and not has_better
            is_kept = (is_kept_filing or is_kept_guess) and not overruled
            stays = category in self.desired.wanted or key in parents or is_kept
            if not stays and is_safe_write(self.mirror, key, False, self.taxonomy):
                self.plan.steps.append(Step(self.mirror.document, key, self.taxonomy.name(key), False, mark))
                del self.mirror.marks[key]

    def _add_wanted(self, category: int, mark: Mark) -> None:
        shown = self.mirror.present(self.field)
        key = self.taxonomy.key_of(self.field, category, self.mirror.owner)
        if key is None or any(self.taxonomy.synced.get(other) == category for other in shown):
            return
        parents = [parent for parent in reversed(self.taxonomy.ancestors(key)) if parent not in shown]
        if obstacle := next(self._obstacles(key, parents, mark), None):
            if mark is Mark.LABELED:
                self._conflict(f"it is labelled {self.names[category]}, but {obstacle}")
            return
        # The host would add the parents by itself. Written one by one, they are known to be ours.
        for parent in parents:
            reason = self.desired.wanted.get(self.taxonomy.synced[parent], Mark.PARENT)
            self._plan_addition(parent, self.taxonomy.synced[parent], reason)
        self._plan_addition(key, category, mark)

    def _obstacles(self, key: HostKey, parents: list[HostKey], mark: Mark) -> Iterator[str]:
        """Why this category must not be added, each as the end of a conflict's message."""
        if self.exclusive:
            yield from (f"has {self.taxonomy.name(other)}" for other in self.mirror.present(self.field))
        for parent in parents:
            category = self.taxonomy.synced.get(parent)
            is_labeled = category is not None and self.desired.wanted.get(category) is Mark.LABELED
            was_removed = parent in self.mirror.marks and not is_labeled
            if category is None or category in self.desired.rejected or was_removed:
                yield f"must not get its parent tag {self.taxonomy.name(parent)}"
        # A removal became an "is not" label, so a label that says "is" now is a person's later decision.
        before = self.mirror.marks.get(key)
        if before is Mark.UNSURE or (before is Mark.REMOVED and mark is not Mark.LABELED):
            yield "a person may have taken that off"

    def _plan_addition(self, key: HostKey, category: int, mark: Mark) -> None:
        name = self.names[category] if key.id is None else self.taxonomy.name(key)
        self.plan.steps.append(Step(self.mirror.document, key, name, True, mark, category))
        if key.id is not None:
            self.mirror.marks[key] = mark

    def _conflict(self, problem: str) -> None:
        self.plan.conflicts.append((self.mirror.document, self.field, problem))


def plan_undo(
    written: Sequence[Write], mirrors: Mapping[int, Mirror], taxonomy: Taxonomy
) -> tuple[Plan, int]:
    """The steps that reverse a run's writes, and the number of its net changes, reversible or not."""
    # A write followed by its opposite cancels out.
    net_writes: dict[tuple[int, HostKey], Write] = {}
    for write in written:
        earlier = net_writes.pop((write.document, write.key), None)
        if earlier is None or earlier.present == write.present:
            net_writes[write.document, write.key] = write
    plan = Plan()
    for (document, key), write in net_writes.items():
        if document in mirrors and key in taxonomy.listing.categories:
            mark = mirrors[document].marks.get(key)
            still_ours = mark is not None and mark.ours
            # Guesses belong in the inbox. Once a document has left it, what it lacks was approved too.
            may_return = mirrors[document].inbox or write.mark not in (Mark.GUESSED, Mark.SUGGESTED)
            untouched_since = still_ours if write.present else mark is None and may_return
            if untouched_since:
                plan.steps.append(Step(document, key, taxonomy.name(key), not write.present, write.mark))
    return plan, len(net_writes)


def plan_take_back(guesses: Sequence[Write], mirrors: Mapping[int, Mirror], taxonomy: Taxonomy) -> Plan:
    """The steps that take off all that is still docman's, and put back the `guesses` that it replaced."""
    plan, _ = plan_undo(guesses, mirrors, taxonomy)
    for mirror in mirrors.values():
        for key, mark in sorted(mirror.marks.items()):
            if mark.ours and key in taxonomy.listing.categories:
                plan.steps.append(Step(mirror.document, key, taxonomy.name(key), False, mark))
    return plan
