"""One round of sync: read what people did, then write what docman holds, or take back what it wrote."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

from docman.errors import HostError, NotFoundError
from docman.hosts import Host, HostRefusal, HostWithDeletion
from docman.store import documents, hosts
from docman.sync import absences, authors, connecting, journal, learning, taxonomy
from docman.sync.desired_state import make_plan
from docman.sync.fetching import Fetched, Fetcher
from docman.sync.notes import NoteWriter
from docman.sync.planning import Plan, plan_take_back, plan_undo
from docman.sync.writing import Writer
from docman.types.hosts import HostChange, HostChangeReason, HostConflict, HostConnection, Synced
from docman.types.mirror import Mirror
from docman.workspace import Workspace
from docman.workspace.arguments import id_list


def sync(workspace: Workspace, *, dry_run: bool, allow_removals: bool) -> Synced:
    with _round(workspace) as round:
        round.pull_all(allow_removals)
        return round.push(write=round.connection.write_back and not dry_run)


def sync_documents(workspace: Workspace, host_ids: Iterable[str]) -> Synced:
    with _round(workspace) as round:
        # A host's webhook also reports docman's own writes. They bring no news, so no endless loop starts.
        if round.pull_ids(id_list(host_ids)):
            return round.push(write=round.connection.write_back)
        return round.report(Plan(), written=round.connection.write_back)


def undo(workspace: Workspace, *, dry_run: bool) -> Synced:
    with _round(workspace) as round:
        with workspace.database.write() as db:
            if (run := hosts.last_run(db, "writing", "written", "undoing")) is None:
                raise NotFoundError("No sync has written anything that is still to undo.")
            if not dry_run:
                hosts.set_run(db, run, "undoing")
                hosts.switch_write_back(db, False)  # or the next sync would write it all again
        round.pull_all(allow_removals=False)
        return round.revert(run, write=not dry_run)


def disconnect(workspace: Workspace, *, take_back: bool, dry_run: bool) -> Synced:
    if not take_back:  # this needs no host, which may be gone for good
        with connecting.sync_lock(workspace), workspace.database.write() as db:
            connecting.required_connection(workspace)
            if not dry_run:
                hosts.disconnect(db)
        return Synced(0, 0, 0, 0, changes=(), written=not dry_run, conflicts=(), notes=())
    with _round(workspace) as round:
        if not dry_run:
            connecting.switch_write_back(workspace, False)
        round.pull_all(allow_removals=False)
        return round.take_back(write=not dry_run)


@contextmanager
def _round(workspace: Workspace) -> Iterator["_Round"]:
    with connecting.sync_lock(workspace):
        connection = connecting.required_connection(workspace)
        with connecting.connected_host(workspace, connection) as host:
            yield _Round(workspace, host, connection)


class _Round:
    """A pull, which sets the three attributes below, and then `push`, `revert` or `take_back`."""

    fetched: Fetched
    learned: learning.Learned
    taxonomy: taxonomy.Taxonomy

    def __init__(self, workspace: Workspace, host: Host, connection: HostConnection) -> None:
        self.workspace, self.host, self.connection = workspace, host, connection
        self.notes: list[str] = []
        self._fetcher = Fetcher(workspace, host, connection, self.notes)

    def pull_all(self, allow_removals: bool) -> None:
        entries = list(self.host.entries())
        if not entries and not allow_removals:
            raise HostError(
                connecting.SEES_NOTHING.format(kind=self.connection.kind, address=self.host.address)
            )
        self._learn(self._fetcher.fetch_all(entries, allow_removals=allow_removals))

    def pull_ids(self, host_ids: list[str]) -> bool:
        """Returns whether there was any news."""
        with self.workspace.database.read() as db:
            unsettled = hosts.pending_host_ids(db)
        self._learn(self._fetcher.fetch_ids([*host_ids, *unsettled]))
        return bool(unsettled or self.fetched.added or self.fetched.updated or self.learned.anything)

    def _learn(self, fetched: Fetched) -> None:
        self.fetched = fetched
        # Read after the documents: a tag deleted in between must not look as if people had taken it off.
        listing = taxonomy.read_listing(self.host, self.connection, self.notes)
        with self.workspace.database.write() as db:
            journal.recover(db, fetched.seen)
            restored = hosts.was_restored(db)
        provenances = authors.trace(
            self.host,
            fetched.seen,
            listing,
            self.workspace.progress,
            self.notes,
            is_first_sync=fetched.complete and not any(mirror.marks for mirror, _ in fetched.seen),
            after_restore=restored,
        )
        with self.workspace.database.write() as db:
            gone = learning.deleted_categories(fetched.seen, listing) if fetched.complete else set()
            prefix = self.workspace.config.sync.review_tag
            self.taxonomy = taxonomy.align(db, self.connection, listing, gone, prefix, self.notes)
            self.learned = learning.learn(
                db, self.connection.kind, fetched.seen, provenances, self.taxonomy, self.notes
            )
            if restored and fetched.complete:
                hosts.set_restored(db, False)
        if fetched.complete or self.learned.anything:
            who = self.connection.kind
            self.learned.labels += absences.learn(self.workspace, who, self._mirrors(), self.taxonomy)

    def push(self, *, write: bool) -> Synced:
        mirrors = self._writable_mirrors()
        plan = make_plan(self.workspace, mirrors, self.taxonomy, self.notes)
        if write:
            if plan.steps:
                with self.workspace.database.write() as db:
                    run = hosts.last_run(db, "writing") or hosts.begin_run(db)  # resume if interrupted
                plan.steps = self._writer(mirrors).write(run, plan.steps)
            with self.workspace.database.write() as db:
                hosts.finish_runs(db)
            is_first_sync = self.fetched.arrived >= mirrors.keys()
            self._note_writer().renew(mirrors, () if is_first_sync else self.fetched.arrived)
        return self.report(plan, written=write)

    def revert(self, run: int, *, write: bool) -> Synced:
        mirrors = self._writable_mirrors()
        with self.workspace.database.read() as db:
            plan, total = plan_undo(hosts.written(db, run), mirrors, self.taxonomy)
        if write:
            plan.steps = self._writer(mirrors).write(run, plan.steps)
            self._note_writer().remove_all(mirrors)
            with self.workspace.database.write() as db:
                hosts.set_run(db, run, "undone")
        if left := total - len(plan.steps):
            self.notes.append(
                f"Left as they are: {left:,} of that sync's changes, which people have since confirmed or "
                "corrected, or whose documents cannot be edited now."
            )
        return self.report(plan, written=write)

    def take_back(self, *, write: bool) -> Synced:
        """Remove from the host all that is still docman's, and end the connection."""
        mirrors = self._writable_mirrors()
        with self.workspace.database.read() as db:
            plan = plan_take_back(hosts.replaced_guesses(db), mirrors, self.taxonomy)
        if write:
            with self.workspace.database.write() as db:
                run = hosts.last_run(db, "writing") or hosts.begin_run(db)
            plan.steps = self._writer(mirrors).write(run, plan.steps)
            self._note_writer().remove_all(mirrors)
            self._delete_own_categories()
            with self.workspace.database.write() as db:
                hosts.set_run(db, run, "undone")
                hosts.disconnect(db)
            if left := sum(any(mark.ours for mark in one.marks.values()) for one in self._mirrors().values()):
                self.notes.append(
                    f"{left:,} documents keep values of docman's, which could not be taken off."
                )
        return self.report(plan, written=write)

    def _delete_own_categories(self) -> None:
        """Delete the review tags, and the other categories that docman created and no document has."""
        host = self.host if isinstance(self.host, HostWithDeletion) else None
        with self.workspace.database.read() as db:
            used = {key for one in hosts.mirrors(db) for key, mark in one.marks.items() if mark.present}
        used |= {
            parent for key in self.taxonomy.listing.categories for parent in self.taxonomy.ancestors(key)
        }
        kept = []
        for key, link in self.taxonomy.links.items():
            if key not in self.taxonomy.listing.categories or not (link.reviews or link.created):
                continue
            if host and (link.reviews or (key not in used and host.lists_everything())):
                with suppress(HostRefusal):
                    host.delete_category(key.field, str(key.id))
                    with self.workspace.database.write() as db:
                        hosts.forget_link(db, key)
                    continue
            kept.append(link.name)
        if kept:
            self.notes.append(
                f"Created by docman, and kept since they may be in use or it may not delete them: {', '.join(kept)}."
            )

    def report(self, plan: Plan, *, written: bool) -> Synced:
        keys = {step.document for step in plan.steps} | {key for key, _, _ in plan.conflicts}
        with self.workspace.database.read() as db:
            stored = documents.by_keys(db, keys)
        changes = tuple(
            HostChange(
                stored[step.document].id,
                stored[step.document].title,
                step.key.field,
                step.name,
                step.present,
                cast(HostChangeReason, step.mark.value),
            )
            for step in plan.steps
        )
        conflicts = tuple(
            HostConflict(stored[key].id, stored[key].title, field, problem)
            for key, field, problem in plan.conflicts
        )
        return Synced(
            added=self.fetched.added,
            updated=self.fetched.updated,
            removed=self.fetched.removed,
            labels=self.learned.labels,
            changes=changes,
            written=written,
            conflicts=conflicts,
            notes=tuple(self.notes),
        )

    def _mirrors(self) -> dict[int, Mirror]:
        with self.workspace.database.read() as db:
            removed = documents.removed_keys(db)
            mirrors = hosts.mirrors(db)
        return {one.document: one for one in mirrors if one.document not in removed}

    def _writable_mirrors(self) -> dict[int, Mirror]:
        return {key: mirror for key, mirror in self._mirrors().items() if mirror.editable}

    def _note_writer(self) -> NoteWriter:
        return NoteWriter(self.workspace, self.host, self.taxonomy, self.notes)

    def _writer(self, mirrors: dict[int, Mirror]) -> Writer:
        return Writer(self.workspace, self.host, self.taxonomy, mirrors, self.notes)
