"""Carry out steps in the host, so that an interruption at any request loses and repeats nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from docman.errors import HostError
from docman.hosts import Host, HostRefusal
from docman.store import hosts
from docman.sync import advice, journal
from docman.sync.authors import Provenance
from docman.sync.observe import observe
from docman.sync.planning import Step, is_safe_write
from docman.sync.taxonomy import Taxonomy
from docman.types.mirror import HostKey, Link, Mark, Mirror, Write
from docman.workspace import Workspace

BATCH = 250
MAX_REFUSALS = 40  # enough to single out a few bad documents; more means that the host refuses everything


class Writer:
    """Sends steps in bulk requests, one category and direction at a time."""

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
        by_request = defaultdict(list)
        for step in sorted(steps, key=self._write_order):
            by_request[step.key, step.name, step.present].append(step)
        handled = 0
        for request in by_request.values():
            first = request[0]
            key = self._create(first) if first.key.id is None else first.key
            if key is not None:
                for start in range(0, len(request), BATCH):
                    self._send(run, [replace(step, key=key) for step in request[start : start + BATCH]])
            handled += len(request)
            self.workspace.progress("Writing", handled, len(steps))
        return self._done

    def _write_order(self, step: Step) -> tuple[bool, bool, int]:
        """Sort key: removals (children first), then additions (parents first), then review tags."""
        depth = len(self.taxonomy.ancestors(step.key))
        return step.present, step.mark is Mark.REVIEW, depth if step.present else -depth

    def _create(self, step: Step) -> HostKey | None:
        # If interrupted before the link is saved, the next sync finds the new category by its name.
        try:
            id = self.host.create_category(step.key.field, step.name)
        except HostRefusal as refusal:
            self.notes.append(f"{step.name} could not be created: {refusal}")
            return None
        link = Link(
            HostKey(step.key.field, id),
            step.name,
            None if step.reviews else step.category,
            step.reviews,
            created=True,
        )
        with self.workspace.database.write() as db:
            hosts.save_links(db, [link])
        return link.key

    def _send(self, run: int, steps: Sequence[Step]) -> None:
        revisions = self._unchanged_revisions([self.mirrors[step.document] for step in steps])
        steps = [
            step
            for step in steps
            if step.document in revisions
            and is_safe_write(self.mirrors[step.document], step.key, step.present, self.taxonomy)
        ]
        if not steps:
            return
        key, present = steps[0].key, steps[0].present
        if (reviewed := steps[0].reviews) and present:
            asked = [step.question for step in steps if step.question]
            advice.offer(self.workspace, self.taxonomy.catalogues[reviewed].group.name, asked)
        writes = self._record_pending(run, steps, revisions)
        host_ids = [self.mirrors[step.document].host_id for step in steps]
        try:
            self.host.write(key.field, str(key.id), host_ids, present)
        except HostRefusal as refusal:
            with self.workspace.database.write() as db:
                hosts.withdraw(db, writes)
            self._bisect_refused(run, steps, refusal)
        else:
            with self.workspace.database.write() as db:
                journal.confirm(db, writes, self.mirrors)
            self._done += steps

    def _unchanged_revisions(self, mirrors: Sequence[Mirror]) -> dict[int, str]:
        """Read the documents again, and return the revisions of those whose categories are unchanged.

        The others are left for the next sync, which first learns from the change.
        """
        entries = {
            (entry.id, entry.birth): entry for entry in self.host.entries([one.host_id for one in mirrors])
        }
        return {
            mirror.document: entry.revision
            for mirror in mirrors
            if (entry := entries.get((mirror.host_id, mirror.birth)))
            and entry.editable
            and entry.inbox == mirror.inbox
            and observe(mirror, entry, self.taxonomy, Provenance()).marks == mirror.marks
        }

    def _record_pending(self, run: int, steps: Sequence[Step], revisions: Mapping[int, str]) -> list[Write]:
        with self.workspace.database.write() as db:
            for step in steps:
                if step.reviews and step.present and not self.taxonomy.is_exclusive(step.reviews):
                    self.mirrors[step.document].asked_tag = step.category
                    hosts.save_mirrors(db, [self.mirrors[step.document]])
            writes = [
                Write(step.document, step.key, step.present, step.mark, revisions[step.document])
                for step in steps
            ]
            return hosts.record_pending(db, run, writes)

    def _bisect_refused(self, run: int, steps: Sequence[Step], refusal: HostRefusal) -> None:
        """A refusal does not name the document at fault, so each half is tried alone."""
        self._refusals += 1
        if self._refusals > MAX_REFUSALS:
            raise HostError(f"The host keeps refusing to write. {refusal}")
        if len(steps) == 1:
            self.notes.append(
                f"Document {self.mirrors[steps[0].document].host_id} was not changed: {refusal}"
            )
        else:
            self._send(run, steps[: len(steps) // 2])
            self._send(run, steps[len(steps) // 2 :])
