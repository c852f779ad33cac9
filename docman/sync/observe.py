"""Tell what people did to a document by comparing the host with the mirror. Nothing here reads or writes."""

from dataclasses import dataclass, field

from docman.hosts import HostEntry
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


def keys_of(entry: HostEntry) -> set[HostKey]:
    """Every category that the host shows on a document."""
    return {HostKey(field, id_) for field, ids in entry.values.items() for id_ in ids}


def observe(mirror: Mirror, entry: HostEntry, taxonomy: Taxonomy) -> Observation:
    """The marks that the document has now, and the decisions that led to them."""
    observation = Observation(dict(mirror.marks))
    shown = keys_of(entry)
    lost = sorted(key for key, mark in mirror.marks.items() if mark.present and key not in shown)
    # Taking a field's review tag off confirms whatever that field shows.
    answered = {reviewed for key in lost if (reviewed := taxonomy.reviewed_by(key))}
    for key in lost:
        _observe_removal(observation, key, shown, taxonomy)
    # In the inbox a new value may be the host's own guess, unless it replaced another: a person did that.
    replaced = {key.field for key in lost if key in taxonomy.synced and taxonomy.is_exclusive(key.field)}
    unchecked = entry.inbox and not taxonomy.learn_from_inbox
    for key in sorted(shown):
        old = mirror.marks.get(key)
        is_new = old is None or not old.present
        if key not in taxonomy.synced:
            if is_new:
                observation.marks[key] = Mark.UNCHECKED
        elif key.field in answered:
            _decide_is(observation, key, taxonomy, implied=not is_new)
        elif is_new and _is_parent_of_our_tags(key, mirror, shown, taxonomy):
            observation.marks[key] = Mark.PARENT
        elif is_new and unchecked and key.field not in replaced:
            observation.marks[key] = Mark.UNCHECKED
        elif is_new or (old is Mark.UNCHECKED and not unchecked):
            _decide_is(observation, key, taxonomy, implied=not is_new)
    for reviewed in sorted(answered):
        _observe_empty_answer(observation, reviewed, mirror, entry, taxonomy)
    return observation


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
