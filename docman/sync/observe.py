"""Tell what people did to a document by comparing the host with the mirror. Nothing here reads or writes."""

from dataclasses import dataclass, field

from docman.hosts import HostEntry
from docman.sync.taxonomy import Taxonomy
from docman.types.labels import Verdict
from docman.types.mirror import Key, Mark, Mirror


@dataclass(frozen=True)
class Decision:
    """What a person's action in the host says of a document."""

    field: str
    verdict: Verdict
    category: int | None
    implied: bool = False
    """The person let a value stand rather than set it, which yields to a label given in docman."""


@dataclass
class Observation:
    marks: dict[Key, Mark]
    decisions: list[Decision] = field(default_factory=list)


def keys_of(entry: HostEntry) -> set[Key]:
    return {Key(field, id_) for field, ids in entry.values.items() for id_ in ids}


def observe(mirror: Mirror, entry: HostEntry, taxonomy: Taxonomy) -> Observation:
    """The marks that the document has now, and the decisions that led to them."""
    seen = Observation(dict(mirror.marks))
    shown = keys_of(entry)
    lost = sorted(key for key, mark in mirror.marks.items() if mark.present and key not in shown)
    answered = {reviewed for key in lost if (reviewed := taxonomy.reviewed_by(key))}
    for key in lost:
        _note_loss(seen, key, shown, taxonomy)
    replaced = {key.field for key in lost if key in taxonomy.synced and taxonomy.is_exclusive(key.field)}
    unchecked = entry.inbox and not taxonomy.learn_from_inbox
    for key in sorted(shown):
        old = mirror.marks.get(key)
        is_new = old is None or not old.present
        if key not in taxonomy.synced:
            if is_new:
                seen.marks[key] = Mark.UNCHECKED
        elif key.field in answered:
            _learn(seen, key, taxonomy, implied=not is_new)
        elif is_new and _follows_from_ours(key, mirror, shown, taxonomy):
            seen.marks[key] = Mark.PARENT
        elif is_new and unchecked and key.field not in replaced:
            seen.marks[key] = Mark.UNCHECKED
        elif is_new or (old is Mark.UNCHECKED and not unchecked):
            _learn(seen, key, taxonomy, implied=not is_new)
    for reviewed in sorted(answered):
        _note_absence(seen, reviewed, mirror, entry, taxonomy)
    return seen


def _note_loss(seen: Observation, key: Key, shown: set[Key], taxonomy: Taxonomy) -> None:
    if key in taxonomy.synced:
        seen.marks[key] = Mark.REMOVED
        _deny(seen, key.field, taxonomy.synced[key], shown, taxonomy, implied=False)
    elif taxonomy.reviewed_by(key):
        seen.marks[key] = Mark.REMOVED
    elif key in taxonomy.deleted:
        del seen.marks[key]
    elif seen.marks[key] is Mark.UNCHECKED:
        seen.marks[key] = Mark.REMOVED
    # Otherwise the category is hidden or ignored for now, and the loss is judged once it is back.


def _learn(seen: Observation, key: Key, taxonomy: Taxonomy, *, implied: bool) -> None:
    if seen.marks.get(key) is not Mark.PERSON:
        seen.marks[key] = Mark.PERSON
        seen.decisions.append(Decision(key.field, "is", taxonomy.synced[key], implied))


def _deny(
    seen: Observation, field: str, category: int, shown: set[Key], taxonomy: Taxonomy, *, implied: bool
) -> None:
    # After a merge in docman, another of the host's categories may stand for the same one.
    if all(taxonomy.synced.get(key) != category for key in shown):
        seen.decisions.append(Decision(field, "is not", category, implied))


def _follows_from_ours(key: Key, mirror: Mirror, shown: set[Key], taxonomy: Taxonomy) -> bool:
    """Whether the host added this tag only because a tag of ours was moved under it."""
    below = [mirror.marks.get(other) for other in shown if key in taxonomy.ancestors(other)]
    return bool(below) and all(mark is not None and mark.ours for mark in below)


def _note_absence(
    seen: Observation, reviewed: str, mirror: Mirror, entry: HostEntry, taxonomy: Taxonomy
) -> None:
    """The review tag came off and the person did not set what was asked about."""
    if taxonomy.is_exclusive(reviewed):
        if not entry.values[reviewed]:
            seen.decisions.append(Decision(reviewed, "none", None, implied=True))
    elif mirror.asked_tag in taxonomy.catalogues[reviewed].names:
        _deny(seen, reviewed, mirror.asked_tag, keys_of(entry), taxonomy, implied=True)
