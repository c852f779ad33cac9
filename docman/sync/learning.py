"""Turn what people did in the host into labels. The mirrors are updated in the same transaction."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from docman.hosts import HostEntry
from docman.labels import copies
from docman.labels.labeling import mention
from docman.store import Connection, documents, history, hosts, labels
from docman.store.labels import Change
from docman.sync.authors import Provenance, keys_of
from docman.sync.observe import HostDecision, observe
from docman.sync.taxonomy import Listing, Taxonomy
from docman.types.mirror import HostKey, Mark, Mirror

Seen = list[tuple[Mirror, HostEntry]]


@dataclass
class Learned:
    labels: int = 0
    anything: bool = False
    """Whether any document's values have changed, even in a way that is no label."""


def deleted_categories(seen: Seen, listing: Listing) -> set[HostKey]:
    """The categories that are gone from both the host's listing and their documents.

    A category that is merely hidden from the token's user leaves the listing, but stays on its documents.
    """
    shown = {key for _, entry in seen for key in keys_of(entry)}
    known = {key for mirror, _ in seen for key, mark in mirror.marks.items() if mark.present}
    return {key for key in known - shown - listing.categories.keys() if key.field in listing.fields}


def learn(
    db: Connection,
    who: str,
    seen: Seen,
    provenances: Mapping[int, Provenance],
    taxonomy: Taxonomy,
    notes: list[str],
) -> Learned:
    """Record as labels, in the name of `who`, every difference between the host and the mirrors."""
    decided: dict[str, list[tuple[Mirror, HostDecision]]] = defaultdict(list)
    changed, unread = [], 0
    for mirror, entry in seen:
        observation = observe(mirror, entry, taxonomy, provenances.get(mirror.document, Provenance()))
        unread += not mirror.marks and not entry.inbox and Mark.UNREAD in observation.marks.values()
        now = observation.marks, entry.editable, entry.inbox, entry.owner
        if now != (mirror.marks, mirror.editable, mirror.inbox, mirror.owner):
            mirror.marks, mirror.editable, mirror.inbox, mirror.owner = now
            changed.append(mirror)
        for decision in observation.decisions:
            decided[decision.field].append((mirror, decision))
    hosts.save_mirrors(db, changed)
    if unread:
        notes.append(
            f"No person has checked the values on {unread:,} of the new documents, so they are not learned from. "
            "To trust them, run `docman connect` with --learn-from-inbox."
        )
    recorded = sum(_record(db, who, field, found, taxonomy, notes) for field, found in decided.items())
    return Learned(recorded, bool(changed))


def _record(
    db: Connection,
    who: str,
    field: str,
    decided: list[tuple[Mirror, HostDecision]],
    taxonomy: Taxonomy,
    notes: list[str],
) -> int:
    """Record one field's decisions as one action. Returns how many labels that made."""
    known = taxonomy.catalogues[field]
    current = labels.decisions_of(db, known, {mirror.document for mirror, _ in decided})
    changes = []
    overruled: dict[int, None] = {}
    for mirror, decision in decided:
        change = Change(mirror.document, decision.verdict, decision.category)
        old = current.get(mirror.document)
        if old and _repeats(change, old):
            continue
        if old and old.origin != "host" and _contradicts(change, old, known.group.exclusive):
            if decision.implied:
                continue
            overruled[mirror.document] = None
        changes.append(change)
    if changes:
        ids = documents.ids_of(db, list(dict.fromkeys(change.key for change in changes)))
        action = history.begin(db, who, "label", f"{mention(ids)}: {field} as people set it in {who}")
        copies.record(db, action, known, changes, origin="host")
    if overruled:
        ids = documents.ids_of(db, list(overruled))
        notes.append(
            f"A person changed the {field} of {mention(ids)} in {who}, which replaces the label here."
        )
    return len(changes)


def _repeats(change: Change, old: labels.Decision) -> bool:
    if change.verdict == "none":
        return old.none
    return change.category in (old.members if change.verdict == "is" else old.rejected)


def _contradicts(change: Change, old: labels.Decision, exclusive: bool) -> bool:
    if change.verdict == "is":
        return change.category in old.rejected or (exclusive and bool(old.members))
    return bool(old.members) if change.verdict == "none" else change.category in old.members
