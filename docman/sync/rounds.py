"""One round of sync: read what people did, then write what docman holds, or take back what it wrote."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

from docman.errors import HostError, NotFoundError
from docman.hosts import Host
from docman.store import documents, hosts
from docman.sync import connecting, journal, learning, taxonomy
from docman.sync.desired_state import make_plan
from docman.sync.fetching import Fetched, Fetcher
from docman.sync.planning import Plan, plan_undo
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


@contextmanager
def _round(workspace: Workspace) -> Iterator["_Round"]:
    with connecting.sync_lock(workspace):
        connection = connecting.required_connection(workspace)
        with connecting.connected_host(workspace, connection) as host:
            yield _Round(workspace, host, connection)


class _Round:
    """A pull, which sets the three attributes below, and then either `push` or `revert`."""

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
            gone = learning.deleted_categories(fetched.seen, listing) if fetched.complete else set()
            prefix = self.workspace.config.sync.review_tag
            self.taxonomy = taxonomy.align(db, self.connection, listing, gone, prefix, self.notes)
            self.learned = learning.learn(db, self.connection.kind, fetched.seen, self.taxonomy, self.notes)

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
        return self.report(plan, written=write)

    def revert(self, run: int, *, write: bool) -> Synced:
        mirrors = self._writable_mirrors()
        with self.workspace.database.read() as db:
            plan, total = plan_undo(hosts.written(db, run), mirrors, self.taxonomy)
        if write:
            plan.steps = self._writer(mirrors).write(run, plan.steps)
            with self.workspace.database.write() as db:
                hosts.set_run(db, run, "undone")
        if left := total - len(plan.steps):
            self.notes.append(
                f"Left as they are: {left:,} of that sync's changes, which people have since confirmed or "
                "corrected, or whose documents cannot be edited now."
            )
        return self.report(plan, written=write)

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

    def _writable_mirrors(self) -> dict[int, Mirror]:
        with self.workspace.database.read() as db:
            removed = documents.removed_keys(db)
            mirrors = hosts.mirrors(db)
        return {one.document: one for one in mirrors if one.editable and one.document not in removed}

    def _writer(self, mirrors: dict[int, Mirror]) -> Writer:
        return Writer(self.workspace, self.host, self.taxonomy, mirrors, self.notes)
