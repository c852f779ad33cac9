"""Tell what people did to a document by comparing the host with the mirror. Nothing here reads or writes."""

from dataclasses import dataclass, field

from docman.hosts import HostEntry
from docman.sync.authors import Provenance, keys_of
from docman.sync.taxonomy import Taxonomy
from docman.types.labels import Verdict
from docman.types.mirror import HostKey, Mark, Mirror


@dataclass(frozen=True)
class HostDecision:
    """What a person's action in the host says of a document."""

    field: str
    verdict: Verdict
    category: int | None
    implied: bool = False
    """The person left a value in place rather than set it. A label given in docman overrides this."""


@dataclass
class Observation:
    """A document's marks after people's edits, and the decisions that those edits stand for."""

    marks: dict[HostKey, Mark]
    decisions: list[HostDecision] = field(default_factory=list)


def observe(mirror: Mirror, entry: HostEntry, taxonomy: Taxonomy, provenance: Provenance) -> Observation:
    """The marks that the document has now, and the decisions that led to them."""
    observation = Observation(dict(mirror.marks))
    shown = keys_of(entry)
    lost = sorted(key for key, mark in mirror.marks.items() if mark.present and key not in shown)
    taken_off = [key for key in lost if provenance.removed_by(key) in ("person", None)]
    for key in lost:
        if key in taken_off or key not in taxonomy.listing.categories:
            _observe_removal(observation, key, shown, taxonomy)
        elif provenance.removed_by(key) == "docman":
            del observation.marks[key]
        else:  # a program's doing says nothing about the document, but docman must not fight it
            observation.marks[key] = Mark.UNSURE if key in taxonomy.synced else Mark.REMOVED
    # Taking a field's review tag off confirms whatever that field shows.
    answered = {reviewed for key in taken_off if (reviewed := taxonomy.reviewed_by(key))}
    # A new value that replaces another is a correction, even in the inbox.
    replaced = {key.field for key in taken_off if key in taxonomy.synced and taxonomy.is_exclusive(key.field)}
    for key in sorted(shown):
        old = mirror.marks.get(key)
        if is_new := old is None or not old.present:
            mark = _mark_of_new(key, mirror, entry, taxonomy, provenance, corrects=key.field in replaced)
        else:
            mark = mirror.marks[key]
        if key not in taxonomy.synced:
            observation.marks[key] = mark
            continue
        settled = Mark.PERSON if key.field in answered else _settled(key, mark, entry, taxonomy, provenance)
        if settled is Mark.PERSON:
            _decide_is(observation, key, taxonomy, implied=not is_new)
        else:
            observation.marks[key] = settled
    for reviewed in sorted(answered):
        _observe_empty_answer(observation, reviewed, mirror, entry, taxonomy)
    if provenance.departure == "checked" and mirror.inbox:
        _observe_missing_tags(observation, shown, taxonomy)
    return observation


def _mark_of_new(
    key: HostKey,
    mirror: Mirror,
    entry: HostEntry,
    taxonomy: Taxonomy,
    provenance: Provenance,
    *,
    corrects: bool,
) -> Mark:
    """Who put a value on that the mirror lacks."""
    author = provenance.added_by(key)
    if key not in taxonomy.synced:
        return Mark.REVIEW if taxonomy.reviewed_by(key) and author == "docman" else Mark.UNCHECKED
    if author == "docman":
        return Mark.SUGGESTED if entry.inbox else Mark.FILED
    if _is_parent_of_our_tags(key, mirror, keys_of(entry), taxonomy):
        return Mark.PARENT
    if author == "person" or (author is None and (corrects or not entry.inbox)):
        return Mark.PERSON
    # The host guesses only when a document arrives. What a program sets later, it was told to set.
    came_with_it = not mirror.marks and (author == "program" or not entry.edited)
    if (
        entry.inbox
        and came_with_it
        and taxonomy.listing.categories[key].matched
        and not provenance.after_restore
    ):
        return Mark.GUESSED
    return Mark.UNREAD if author == "program" else Mark.UNCHECKED


def _settled(key: HostKey, mark: Mark, entry: HostEntry, taxonomy: Taxonomy, provenance: Provenance) -> Mark:
    """What becomes of a value's mark, now that the document is in the inbox or out of it."""
    if mark is Mark.PERSON or (taxonomy.learn_from_inbox and not mark.ours):
        return Mark.PERSON
    if entry.inbox:
        return mark
    if provenance.departure == "checked" and provenance.left_inbox_with(key):
        return Mark.PERSON
    if mark is Mark.UNREAD and provenance.saved_with(key):
        return Mark.PERSON
    if provenance.departure == "swept" and mark in (Mark.SUGGESTED, Mark.UNCHECKED):
        return Mark.UNREAD
    if mark is Mark.UNCHECKED:
        return Mark.UNREAD if provenance.departure == "automatic" else Mark.PERSON
    return Mark.UNREAD if mark is Mark.GUESSED else mark


def _observe_missing_tags(observation: Observation, shown: set[HostKey], taxonomy: Taxonomy) -> None:
    """Whoever approves a document with some tags has no use for the others on it."""
    tagged = {key.field for key in shown if key in taxonomy.synced and not taxonomy.is_exclusive(key.field)}
    for key, category in taxonomy.synced.items():
        if key.field in tagged and key not in observation.marks:
            _decide_is_not(observation, key.field, category, shown, taxonomy, implied=True)


def _observe_removal(observation: Observation, key: HostKey, shown: set[HostKey], taxonomy: Taxonomy) -> None:
    """Handle a category that was on the document and no longer is."""
    if key in taxonomy.synced:
        observation.marks[key] = Mark.REMOVED
        _decide_is_not(observation, key.field, taxonomy.synced[key], shown, taxonomy, implied=False)
    elif taxonomy.reviewed_by(key):
        observation.marks[key] = Mark.REMOVED
    elif key in taxonomy.deleted:
        del observation.marks[key]
    elif observation.marks[key] is Mark.UNCHECKED:
        observation.marks[key] = Mark.REMOVED
    # Otherwise the category is hidden or ignored for now, and the loss is judged once it is back.


def _decide_is(observation: Observation, key: HostKey, taxonomy: Taxonomy, *, implied: bool) -> None:
    if observation.marks.get(key) is not Mark.PERSON:
        observation.marks[key] = Mark.PERSON
        observation.decisions.append(HostDecision(key.field, "is", taxonomy.synced[key], implied))


def _decide_is_not(
    observation: Observation,
    field: str,
    category: int,
    shown: set[HostKey],
    taxonomy: Taxonomy,
    *,
    implied: bool,
) -> None:
    # After a merge in docman, another of the host's categories may stand for the same one.
    if all(taxonomy.synced.get(key) != category for key in shown):
        observation.decisions.append(HostDecision(field, "is not", category, implied))


def _is_parent_of_our_tags(key: HostKey, mirror: Mirror, shown: set[HostKey], taxonomy: Taxonomy) -> bool:
    """Whether the host added this tag only because a tag of ours was moved under it."""
    below = [mirror.marks.get(other) for other in shown if key in taxonomy.ancestors(other)]
    return bool(below) and all(mark is not None and mark.ours for mark in below)


def _observe_empty_answer(
    observation: Observation, reviewed: str, mirror: Mirror, entry: HostEntry, taxonomy: Taxonomy
) -> None:
    """A review tag came off. Where the person left the field empty or the tag unset, that is a "no"."""
    if taxonomy.is_exclusive(reviewed):
        if not entry.values[reviewed]:
            observation.decisions.append(HostDecision(reviewed, "none", None, implied=True))
    elif mirror.asked_tag in taxonomy.catalogues[reviewed].names:
        _decide_is_not(observation, reviewed, mirror.asked_tag, keys_of(entry), taxonomy, implied=True)
