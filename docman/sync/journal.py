"""A write-ahead log: each write is stored as pending before it is sent, and confirmed once it has arrived."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from docman.hosts import HostEntry
from docman.store import Connection, hosts
from docman.sync.authors import keys_of
from docman.types.mirror import Mark, Mirror, Write


def confirm(db: Connection, writes: Sequence[Write], mirrors: Mapping[int, Mirror]) -> None:
    """Record that these writes have arrived, and apply them to the mirrors."""
    for write in writes:
        marks = mirrors[write.document].marks
        if write.present:
            marks[write.key] = write.mark
        else:
            marks.pop(write.key, None)
    hosts.confirm(db, writes)
    hosts.save_mirrors(db, (mirrors[write.document] for write in writes))


def recover(db: Connection, seen: Sequence[tuple[Mirror, HostEntry]]) -> None:
    """Work out from what the host shows now whether interrupted writes arrived.

    Writes to documents that are not in `seen` stay pending.
    """
    mirrors = {mirror.document: mirror for mirror, _ in seen}
    entries = {mirror.document: entry for mirror, entry in seen}
    requests = defaultdict(list)
    for write in hosts.pending(db):
        if write.document in mirrors:
            requests[write.run, write.key, write.present].append(write)
    for writes in requests.values():
        showing = [write for write in writes if _is_showing(write, entries[write.document])]
        # A request is atomic, so if most documents show it, it arrived. A person has changed the others
        # since, and `observe` will see that.
        if 2 * len(showing) > len(writes):
            confirm(db, writes, mirrors)
            continue
        confirm(db, showing, mirrors)
        missing = [write for write in writes if write not in showing]
        hosts.withdraw(db, missing)
        if all(entries[write.document].revision != write.revision for write in writes):
            _mark_unsure(db, missing, mirrors)


def _is_showing(write: Write, entry: HostEntry) -> bool:
    return (write.key in keys_of(entry)) == write.present


def _mark_unsure(db: Connection, missing: Sequence[Write], mirrors: Mapping[int, Mirror]) -> None:
    """Keep these writes from being repeated.

    All their documents have been edited since, so each write may have arrived and been reverted by a person.
    """
    # A host may update a revision late, so an earlier write of this run also explains a new revision.
    explained = {write.document for write in hosts.written(db, missing[0].run)}
    for write in missing:
        if write.present and write.mark is not Mark.REVIEW and write.document not in explained:
            mirrors[write.document].marks[write.key] = Mark.UNSURE
            hosts.save_mirrors(db, [mirrors[write.document]])
