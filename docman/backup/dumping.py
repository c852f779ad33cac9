"""Write what people decided as a dump, and apply one to a collection."""

import dataclasses
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import inf
from pathlib import Path

from docman.backup import dump_file, matching
from docman.backup.full_copy import checked_target
from docman.importing.identity import joining
from docman.store import documents, drafts, inheritance, joins, revisions, verify
from docman.store.dump import collecting
from docman.store.dump.merging import Merger, SlotTranslation
from docman.store.dump.placing import Placement
from docman.store.dump.records import Document
from docman.text.content import storable
from docman.types.backup import Applied, Backup
from docman.workspace import Workspace


def dump(workspace: Workspace, path: Path, *, overwrite: bool) -> Backup:
    target = checked_target(workspace, path, overwrite=overwrite)
    with workspace.database.read() as db:
        records, counts = collecting.collect(db), verify.counts(db)
    with drafts.replacing_privately(target) as draft:
        dump_file.write(records, draft, path)
    return Backup(path, *counts)


def apply(workspace: Workspace, path: Path, *, replace: bool) -> Applied:
    records = dump_file.read(path)
    with workspace.database.write() as db:
        here = matching.comparable(collecting.identities(db), records.document)
        keys = matching.match(db, records, here)
        pairs = [one for one in records.pair if one.document in keys and one.other in keys]
        joining.keep_apart(
            workspace, db, [(keys[one], keys[other]) for one, other, same in pairs if not same]
        )
        placement = Placement(db, records, keys, workspace.who, f"{storable(path.name)} applied")
        translate_slots = _slot_translation(records.document, here, keys, revisions.latest(db).slots)
        applied = Merger(db, records, placement, replace=replace).merge(translate_slots)
        joining.join_unless_apart(db, [(keys[one], keys[other]) for one, other, same in pairs if same])
        inheritance.inherit(db, joins.targets(db, keys.values()))
        # A dump erases nothing: it may be another person's, and applying it must be undoable.
        excluded = documents.by_keys(
            db, (keys[one.document] for one in records.exclusion if one.document in keys)
        )
        return dataclasses.replace(
            applied, removed_there=tuple(one.id for one in excluded.values() if not one.removed)
        )


def _slot_translation(
    dumped: Sequence[Document], here: Sequence[Document], keys: Mapping[int, int], slot_count: int
) -> SlotTranslation:
    """Translate "the first n documents added" from the dump's collection to this one.

    Evidence covers only the documents that were there when it was gathered. Documents may have been added
    here in another order, so the result is the longest run of first slots that were all among those n.
    """
    dumped_slot = {
        (keys[one.number], one.content_hash): one.slot
        for one in dumped
        if one.number in keys and one.slot is not None
    }
    # Each slot here with the slot that the same text had there; infinity if the dump never saw it.
    slot_pairs = sorted(
        (one.slot, dumped_slot.get((one.number, one.content_hash), inf))
        for one in here
        if one.slot is not None
    )
    running_maximum = list(accumulate((there for _, there in slot_pairs), max))
    slots_here = [*(slot for slot, _ in slot_pairs), slot_count]
    return lambda count_there: slots_here[bisect_left(running_maximum, count_there)]
