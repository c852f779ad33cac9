"""Bring the host's documents into the collection, and take out those that have left it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from docman.hosts import Host, HostEntry
from docman.importing import from_program, removal
from docman.store import documents, exclusions, hosts, joins
from docman.types.documents import Document
from docman.types.hosts import HostConnection
from docman.types.mirror import Mirror
from docman.workspace import Workspace

BATCH = 2000
# When more documents than both limits vanish at once, lost permissions are likelier than deletions.
MAX_VANISHED = 10
MAX_VANISHED_SHARE = 0.2

Identity = tuple[str, str]
"""A document's id in the host and its `birth`. A host may use an id twice, but never this pair."""


@dataclass
class Fetched:
    """The host's documents that were looked at, and how many of the collection's changed as a result."""

    seen: list[tuple[Mirror, HostEntry]] = field(default_factory=list)
    arrived: set[int] = field(default_factory=set)
    """The keys of the documents that docman had never seen."""
    added: int = 0
    updated: int = 0
    removed: int = 0
    complete: bool = False
    """Whether `seen` can be taken for the whole of the host."""


class Fetcher:
    """Fetches for one round. Only documents whose revision has changed are downloaded."""

    def __init__(
        self, workspace: Workspace, host: Host, connection: HostConnection, notes: list[str]
    ) -> None:
        self.workspace, self.host, self.connection, self.notes = workspace, host, connection, notes
        self.fetched = Fetched()

    def fetch_all(self, entries: Iterable[HostEntry], *, allow_removals: bool) -> Fetched:
        """Update from a listing of the whole host, and remove the documents that it no longer has."""
        listed = {(entry.id, entry.birth): entry for entry in entries}
        mirrors, removed = self._mirrors(None)
        held = [mirror for mirror in mirrors.values() if mirror.document not in removed]
        # A listing that is read page by page can miss a document, so each absence is checked.
        if missing := [mirror.host_id for mirror in held if (mirror.host_id, mirror.birth) not in listed]:
            listed.update({(entry.id, entry.birth): entry for entry in self.host.entries(missing)})
        vanished = [mirror for mirror in held if (mirror.host_id, mirror.birth) not in listed]
        plausible = len(vanished) <= max(MAX_VANISHED, MAX_VANISHED_SHARE * len(held))
        self.fetched.complete = allow_removals or plausible
        if not self.fetched.complete:
            self._keep_vanished(vanished, len(held))
        elif vanished:
            ids = self.workspace.ids([mirror.document for mirror in vanished])
            self.fetched.removed = removal.remove(self.workspace, ids)
        return self._update(listed.values(), mirrors, removed)

    def fetch_ids(self, ids: Sequence[str]) -> Fetched:
        """Update these documents of the host alone. Nothing is removed."""
        entries = list(self.host.entries(ids))
        return self._update(entries, *self._mirrors([entry.id for entry in entries]))

    def _mirrors(self, ids: Sequence[str] | None) -> tuple[dict[Identity, Mirror], set[int]]:
        """The mirrors of these host ids (None: all), and the keys of the collection's removed documents."""
        with self.workspace.database.read() as db:
            found = {(mirror.host_id, mirror.birth): mirror for mirror in hosts.mirrors(db, ids)}
            return found, documents.removed_keys(db)

    def _keep_vanished(self, vanished: list[Mirror], total: int) -> None:
        self.notes.append(
            f"{len(vanished):,} of {total:,} documents are no longer visible in {self.connection.kind}, and were "
            "kept. Check the permissions of the token's user or, if they are really gone, run "
            "`docman sync --allow-removals`."
        )
        for mirror in vanished:
            mirror.editable = False
        with self.workspace.database.write() as db:
            hosts.save_mirrors(db, vanished)

    def _update(
        self, entries: Iterable[HostEntry], mirrors: dict[Identity, Mirror], removed: set[int]
    ) -> Fetched:
        with self.workspace.database.read() as db:
            kept_out = {*exclusions.sketches(db), *joins.targets(db)}  # by a person's decision
        stale = []
        for entry in entries:
            mirror = mirrors.get((entry.id, entry.birth))
            if mirror is not None and mirror.document in kept_out:
                continue
            if mirror is None or mirror.revision != entry.revision or mirror.document in removed:
                stale.append(entry)
            else:
                self.fetched.seen.append((mirror, entry))
        for start in range(0, len(stale), BATCH):
            self._fetch({entry.id: entry for entry in stale[start : start + BATCH]}, mirrors)
            self.workspace.progress("Fetching documents", min(start + BATCH, len(stale)), len(stale))
        return self.fetched

    def _fetch(self, entries: dict[str, HostEntry], mirrors: dict[Identity, Mirror]) -> None:
        own_ids = self._own_ids(entries)
        arrived = {}
        for found in self.host.documents(list(entries)):
            if len(found.text) > self.workspace.config.add.max_text_mb << 20:
                self.notes.append(f"Document {found.id} is too long, and left out. Raise add.max_text_mb.")
            elif found.id in entries:
                source = self.connection.source
                arrived[found.id] = Document(
                    own_ids[found.id], found.title, found.text, found.metadata, source
                )
        # The text is saved before the mirror. An interruption in between then only repeats the download.
        added = from_program.add(self.workspace, arrived.values())
        changed = []
        for host_id, key in zip(arrived, self.workspace.keys(added.ids), strict=True):
            entry = entries[host_id]
            mirror = mirrors.get((host_id, entry.birth))
            if mirror is None:
                mirror = Mirror(key, host_id, entry.birth, entry.revision, entry.editable)
                self.fetched.arrived.add(key)
            mirror.revision = entry.revision
            changed.append(mirror)
            self.fetched.seen.append((mirror, entry))
        with self.workspace.database.write() as db:
            hosts.save_mirrors(db, changed)
        self.fetched.added += added.added
        self.fetched.updated += added.updated

    def _own_ids(self, entries: dict[str, HostEntry]) -> dict[str, str | None]:
        """The id that each host id gets in the collection: usually the same.

        If the host has reused an id, the newcomer gets `id@birth`, so that it inherits no labels.
        """
        own_ids: dict[str, str | None] = {id: id for id in entries}
        with self.workspace.database.read() as db:
            earlier = hosts.mirrors(db, entries)
            stored = documents.by_keys(db, (mirror.document for mirror in earlier))
        for mirror in earlier:
            own_ids[mirror.host_id] = f"{mirror.host_id}@{entries[mirror.host_id].birth}"
        for mirror in earlier:
            if mirror.birth == entries[mirror.host_id].birth:
                own_ids[mirror.host_id] = stored[mirror.document].own_id
        return own_ids
