"""Write what people decided as a dump, and apply one to a collection."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import inf
from pathlib import Path

from docman.backup import dump_file, matching
from docman.backup.full_copy import checked_target
from docman.store import copies, revisions, sources, verify
from docman.store.dump import collecting
from docman.store.dump.merging import Horizon, Merger
from docman.store.dump.placing import Places
from docman.store.dump.records import Document
from docman.text.content import storable
from docman.types.backup import Applied, Backup
from docman.workspace import Workspace


def dump(workspace: Workspace, path: Path, *, overwrite: bool) -> Backup:
    target = checked_target(workspace, path, overwrite=overwrite)
    with workspace.database.read() as db:
        records, counts = collecting.collect(db), verify.counts(db)
    with copies.writing(target) as draft:
        dump_file.write(records, draft, path)
    return Backup(path, *counts)


def apply(workspace: Workspace, path: Path, *, replace: bool) -> Applied:
    records = dump_file.read(path)
    with workspace.database.write() as db:
        here = collecting.identities(db)
        origins = sources.origins(db, (one.number for one in here))
        keys = matching.match(
            records.document, here, {key: one.is_whole_file for key, one in origins.items()}
        )
        places = Places(db, records, keys, workspace.who, f"{storable(path.name)} applied")
        horizon = _horizon(records.document, here, keys, revisions.latest(db).slots)
        return Merger(db, records, places, replace=replace).merge(horizon)


def _horizon(
    dumped: Sequence[Document], here: Sequence[Document], keys: Mapping[int, int], slots: int
) -> Horizon:
    """A session's advice to stop must not cover documents that it never had before it."""
    old_slots = {
        (keys[one.number], one.content_hash): one.slot
        for one in dumped
        if one.number in keys and one.slot is not None
    }
    present = sorted(
        (one.slot, old_slots.get((one.number, one.content_hash), inf)) for one in here if one.slot is not None
    )
    newest_so_far = list(accumulate((old for _, old in present), max))
    firsts = [*(slot for slot, _ in present), slots]
    return lambda given_out: firsts[bisect_left(newest_so_far, given_out)]
