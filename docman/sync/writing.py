"""Carry out steps in the host, so that a cut at any request loses and doubles nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from docman.errors import HostError
from docman.hosts import Host, HostRefusal
from docman.store import hosts
from docman.sync import advice, journal
from docman.sync.observe import observe
from docman.sync.planning import Step, fits
from docman.sync.taxonomy import Taxonomy
from docman.types.mirror import Key, Link, Mark, Mirror, Write
from docman.workspace import Workspace

BATCH = 250
MOST_REFUSALS = 40  # a few bad documents are found with fewer; beyond this, the host refuses everything


class Writer:
    def __init__(
        self,
        workspace: Workspace,
        host: Host,
        taxonomy: Taxonomy,
        mirrors: Mapping[int, Mirror],
        notes: list[str],
    ) -> None:
        self.workspace, self.host, self.taxonomy = workspace, host, taxonomy
        self.mirrors, self.notes = mirrors, notes
        self._done: list[Step] = []
        self._refusals = 0

    def write(self, run: int, steps: Sequence[Step]) -> list[Step]:
        """Returns the steps that were carried out."""
        alike = defaultdict(list)
        for step in sorted(steps, key=self._order):
            alike[step.key, step.name, step.present].append(step)
        handled = 0
        for found in alike.values():
            if key := found[0].key if found[0].key.id is not None else self._create(found[0]):
                for start in range(0, len(found), BATCH):
                    self._send(run, [replace(step, key=key) for step in found[start : start + BATCH]])
            handled += len(found)
            self.workspace.progress("Writing", handled, len(steps))
        return self._done

    def _order(self, step: Step) -> tuple[bool, bool, int]:
        """Removals make room, parents come before children and go after them, and questions come last."""
        depth = len(self.taxonomy.ancestors(step.key))
        return step.present, step.mark is Mark.REVIEW, depth if step.present else -depth

    def _create(self, step: Step) -> Key | None:
        # After a cut before the link is saved, the next sync finds the new category by its name.
        try:
            id = self.host.create_category(step.key.field, step.name)
        except HostRefusal as refusal:
            self.notes.append(f"{step.name} could not be created: {refusal}")
            return None
        link = Link(Key(step.key.field, id), step.name, None if step.reviews else step.category, step.reviews)
        with self.workspace.database.write() as db:
            hosts.save_links(db, [link])
        return link.key

    def _send(self, run: int, steps: Sequence[Step]) -> None:
        revisions = self._still_as_seen([self.mirrors[step.document] for step in steps])
        steps = [
            step
            for step in steps
            if step.document in revisions
            and fits(self.mirrors[step.document], step.key, step.present, self.taxonomy)
        ]
        if not steps:
            return
        key, present = steps[0].key, steps[0].present
        if (reviewed := steps[0].reviews) and present:
            asked = [step.question for step in steps if step.question]
            advice.offer(self.workspace, self.taxonomy.catalogues[reviewed].group.name, asked)
        writes = self._announce(run, steps, revisions)
        try:
            self.host.write(
                key.field, str(key.id), [self.mirrors[one.document].host_id for one in steps], present
            )
        except HostRefusal as refusal:
            with self.workspace.database.write() as db:
                hosts.withdraw(db, writes)
            self._narrow_down(run, steps, refusal)
        else:
            with self.workspace.database.write() as db:
                journal.arrived(db, writes, self.mirrors)
            self._done += steps

    def _still_as_seen(self, mirrors: Sequence[Mirror]) -> dict[int, str]:
        """The revisions of the documents whose values nobody has touched. The others wait for the next sync."""
        entries = {
            (entry.id, entry.birth): entry for entry in self.host.entries([one.host_id for one in mirrors])
        }
        return {
            mirror.document: entry.revision
            for mirror in mirrors
            if (entry := entries.get((mirror.host_id, mirror.birth)))
            and entry.editable
            and observe(mirror, entry, self.taxonomy).marks == mirror.marks
        }

    def _announce(self, run: int, steps: Sequence[Step], revisions: Mapping[int, str]) -> list[Write]:
        with self.workspace.database.write() as db:
            for step in steps:
                if step.reviews and step.present and not self.taxonomy.is_exclusive(step.reviews):
                    self.mirrors[step.document].asked_tag = step.category
                    hosts.save_mirrors(db, [self.mirrors[step.document]])
            writes = [
                Write(step.document, step.key, step.present, step.mark, revisions[step.document])
                for step in steps
            ]
            return hosts.announce(db, run, writes)

    def _narrow_down(self, run: int, steps: Sequence[Step], refusal: HostRefusal) -> None:
        """A refusal does not name the document at fault, so each half is tried alone."""
        self._refusals += 1
        if self._refusals > MOST_REFUSALS:
            raise HostError(f"The host keeps refusing to write. {refusal}")
        if len(steps) == 1:
            self.notes.append(
                f"Document {self.mirrors[steps[0].document].host_id} was not changed: {refusal}"
            )
        else:
            self._send(run, steps[: len(steps) // 2])
            self._send(run, steps[len(steps) // 2 :])
