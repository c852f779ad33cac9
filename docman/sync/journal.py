"""Every write is recorded before it is sent. This finds out what became of those that were cut off."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from docman.hosts import HostEntry
from docman.store import Connection, hosts
from docman.sync.observe import keys_of
from docman.types.mirror import Mark, Mirror, Write


def arrived(db: Connection, writes: Sequence[Write], mirrors: Mapping[int, Mirror]) -> None:
    for write in writes:
        marks = mirrors[write.document].marks
        if write.present:
            marks[write.key] = write.mark
        else:
            marks.pop(write.key, None)
    hosts.confirm(db, writes)
    hosts.save_mirrors(db, (mirrors[write.document] for write in writes))


def settle(db: Connection, seen: Sequence[tuple[Mirror, HostEntry]]) -> None:
    """Judge pending writes by what the host shows now. Those on documents out of sight go on waiting."""
    mirrors = {mirror.document: mirror for mirror, _ in seen}
    entries = {mirror.document: entry for mirror, entry in seen}
    requests = defaultdict(list)
    for write in hosts.pending(db):
        if write.document in mirrors:
            requests[write.run, write.key, write.present].append(write)
    for writes in requests.values():
        showing = [one for one in writes if (one.key in keys_of(entries[one.document])) == one.present]
        # A request is all or nothing. If it arrived, the documents that differ were changed by a person
        # since, and `observe` will see that.
        if 2 * len(showing) > len(writes):
            arrived(db, writes, mirrors)
            continue
        arrived(db, showing, mirrors)
        missing = [write for write in writes if write not in showing]
        hosts.withdraw(db, missing)
        if all(entries[write.document].revision != write.revision for write in writes):
            _hold_back(db, missing, mirrors)


def _hold_back(db: Connection, missing: Sequence[Write], mirrors: Mapping[int, Mirror]) -> None:
    """Each document was edited since, so a person may have taken the value off. It is not put back."""
    # An earlier write of the same run explains an edit too: a host may be late to move the revision.
    explained = {write.document for write in hosts.written(db, missing[0].run)}
    for write in missing:
        if write.present and write.mark is not Mark.REVIEW and write.document not in explained:
            mirrors[write.document].marks[write.key] = Mark.UNSURE
            hosts.save_mirrors(db, [mirrors[write.document]])
