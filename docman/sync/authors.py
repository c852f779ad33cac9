"""Find out who is behind the changes to a document, and whether leaving the inbox means that it was checked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from docman.hosts import Author, Host, HostEdit, HostEntry, HostWithHistory
from docman.sync.taxonomy import Listing
from docman.types.documents import Progress
from docman.types.mirror import HostKey, Mark, Mirror

# Documents that may leave the inbox at a stroke and count as checked. Each one that a person has corrected
# shows that they looked, and allows as many again.
MOST_AT_A_STROKE = 25

Departure = Literal["checked", "swept", "automatic"]
"""How a document left the inbox: a person looked at it, cleared it unread among many, or no person did it."""


@dataclass(frozen=True)
class Provenance:
    """What is known about one document's changes. With nothing known, they count as a person's."""

    edits: Sequence[HostEdit] = ()
    departure: Departure | None = None
    after_restore: bool = False

    def added_by(self, key: HostKey) -> Author | None:
        """Who put a value on, or None if that is not known."""
        edit = _last([edit for edit in self.edits if edit.field == key.field and key.id in edit.added])
        # docman adds one value at a time. More means a gap in the history, which may hide a person's value.
        if edit and edit.author == "docman" and len(edit.added) > 1:
            return "program"
        return self._author(edit)

    def removed_by(self, key: HostKey) -> Author | None:
        return self._author(
            _last([edit for edit in self.edits if edit.field == key.field and key.id in edit.removed])
        )

    def _author(self, edit: HostEdit | None) -> Author | None:
        # A backup does not know docman's later writes, which are in bulk and may carry a person's name.
        if self.after_restore and (edit is None or (edit.author == "person" and edit.batch)):
            return "program"
        return edit.author if edit else None

    def saved_with(self, key: HostKey) -> bool:
        """Whether a person sorted this very document after a program had set the value, and left that on."""
        is_saved = False
        for edit in reversed(self.edits):
            if edit.field == key.field and key.id in edit.added:
                return is_saved and edit.author == "program"
            is_saved |= edit.author == "person" and edit.batch is None
        return False

    def left_inbox_with(self, key: HostKey) -> bool:
        """Whether the value was on the document when it left the inbox, rather than added afterwards."""
        for edit in reversed(self.edits):
            if edit.left_inbox:
                return True
            if edit.field == key.field and key.id in edit.added:
                return False
        return True


def keys_of(entry: HostEntry) -> set[HostKey]:
    """Every category that the host shows on a document."""
    return {HostKey(field, id_) for field, ids in entry.values.items() for id_ in ids}


def trace(
    host: Host,
    seen: Sequence[tuple[Mirror, HostEntry]],
    listing: Listing,
    progress: Progress,
    notes: list[str],
    *,
    is_first_sync: bool,
    after_restore: bool,
) -> dict[int, Provenance]:
    """The provenance of each document that has changed, by its key."""
    changed = [(mirror, entry) for mirror, entry in seen if _has_changed(mirror, entry, listing)]
    found: dict[int, Provenance] = {}
    strokes: dict[str, list[tuple[Mirror, HostEntry]]] = defaultdict(list)
    histories = _histories(host, [entry for _, entry in changed], progress)
    if is_first_sync and _is_imported(histories):
        histories = [
            edits if entry.inbox else [edit for edit in edits if edit.author != "program"]
            for (_, entry), edits in zip(changed, histories, strict=True)
        ]
    for (mirror, entry), edits in zip(changed, histories, strict=True):
        departure: Departure | None = None
        if edit := _departure(mirror, entry, edits, listing):
            departure = "checked" if edit.author == "person" else "automatic"
            if departure == "checked" and edit.batch is not None:
                strokes[edit.batch].append((mirror, entry))
        found[mirror.document] = Provenance(edits, departure, after_restore)
    for stroke in strokes.values():
        corrected = sum(
            _was_corrected(mirror, entry, found[mirror.document].edits, listing) for mirror, entry in stroke
        )
        if len(stroke) > MOST_AT_A_STROKE * (1 + corrected):
            notes.append(
                f"{len(stroke):,} documents left the inbox at a stroke. The guesses on them stay, but are "
                "not learned from, since nobody may have looked."
            )
            for mirror, _ in stroke:
                found[mirror.document] = replace(found[mirror.document], departure="swept")
    if changed and isinstance(host, HostWithHistory) and (advice := host.history_advice()):
        notes.append(advice)
    return found


def _histories(host: Host, entries: Sequence[HostEntry], progress: Progress) -> list[Sequence[HostEdit]]:
    histories = []
    for entry in entries:
        histories.append((host.history(entry) if isinstance(host, HostWithHistory) else None) or ())
        progress("Reading histories", len(histories), len(entries))
    return histories


def _is_imported(histories: Sequence[Sequence[HostEdit]]) -> bool:
    """Whether an archive's values were brought in by a script, as when moving from another program.

    They are if no person has set any, since then the host had no examples to guess from.
    """
    return all(histories) and all(edit.author == "program" for edits in histories for edit in edits)


def _last(edits: Sequence[HostEdit]) -> HostEdit | None:
    return edits[-1] if edits else None


def _differences(mirror: Mirror, entry: HostEntry, listing: Listing) -> set[HostKey]:
    known = {key for key, mark in mirror.marks.items() if mark.present}
    return {key for key in known ^ keys_of(entry) if key in listing.categories}


def _has_changed(mirror: Mirror, entry: HostEntry, listing: Listing) -> bool:
    return (mirror.inbox and not entry.inbox) or bool(_differences(mirror, entry, listing))


def _departure(
    mirror: Mirror, entry: HostEntry, edits: Sequence[HostEdit], listing: Listing
) -> HostEdit | None:
    """The edit by which the document left the inbox since docman last saw it, if it did."""
    if entry.inbox:
        return None
    logged = _last([edit for edit in edits if edit.left_inbox])
    if not mirror.inbox:
        is_first_sight = not mirror.marks
        return logged if is_first_sight else None
    # Without a history, all that left since the last sync may have left at one stroke.
    unlogged = HostEdit("person", "", batch="")
    return logged or _last([edit for edit in edits if edit.field == listing.review_field]) or unlogged


def _was_corrected(mirror: Mirror, entry: HostEntry, edits: Sequence[HostEdit], listing: Listing) -> bool:
    if edits:
        return any(edit.author == "person" and edit.batch is None for edit in edits)
    marks = (mark for key, mark in mirror.marks.items() if key in listing.categories)
    return any(mark in (Mark.PERSON, Mark.REMOVED) for mark in marks) or bool(
        _differences(mirror, entry, listing)
    )
