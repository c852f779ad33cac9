"""Who said what, where people disagree, and how often they agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import combinations

from docman.labels.labeling import catalogue_of
from docman.store import conflicts as stored_conflicts
from docman.store import documents
from docman.store import opinions as stored_opinions
from docman.store.categories import Catalogue
from docman.store.opinions import Said, Voices
from docman.store.replay import Decision, in_words
from docman.types.opinions import Agreement, Disagreement, Opinion
from docman.workspace import Workspace
from docman.workspace.arguments import id_list

# One person's answer to a question that another answered too: a category's id, yes or no, or None for "none".
Answer = int | bool | None


def opinions(workspace: Workspace, ids: Iterable[str] | None, group: str | None) -> list[Opinion]:
    with workspace.database.read() as db:
        known = catalogue_of(db, group)
        keys = None if ids is None else documents.keys_of(db, id_list(ids), removed_too=True)
        voices = stored_opinions.voices(db, known, keys)
        by_id = zip(documents.ids_of(db, list(voices)), voices.values(), strict=True)
    return [opinion for id, heard in by_id for opinion in as_opinions(id, heard, known)]


def as_opinions(id: str, heard: Voices, known: Catalogue) -> list[Opinion]:
    """What each person first made of a document, and then how a conflict was settled."""

    def opinion(said: Said, settles: bool) -> Opinion:
        at = datetime.fromisoformat(said.at)
        return Opinion(id, known.group.name, said.who, at, in_words(said.decision, known), settles)

    return [
        *(opinion(said, False) for said in heard.independent),
        *(opinion(said, True) for said in heard.settlers),
    ]


def conflicts(workspace: Workspace, group: str | None) -> list[Disagreement]:
    with workspace.database.read() as db:
        known = catalogue_of(db, group)
        found = stored_conflicts.current(db, known)
        stored = documents.by_keys(db, (conflict.key for conflict in found))
    return [
        Disagreement(
            id=document.id,
            title=document.title,
            group=known.group.name,
            tag=None if conflict.matter is None else known.names[conflict.matter],
            opinions=tuple(as_opinions(document.id, conflict.voices, known)),
        )
        for conflict in found
        if not (document := stored[conflict.key]).removed
    ]


def agreement(workspace: Workspace, category: str | None, group: str | None) -> list[Agreement]:
    """For each pair of people, on one category or on the whole group. Settling a conflict does not count."""
    with workspace.database.read() as db:
        known = catalogue_of(db, group)
        only = None if category is None else known.id_of(category)
        voices = stored_opinions.voices(db, known)
    answers: defaultdict[tuple[str, str], list[tuple[Answer, Answer]]] = defaultdict(list)
    for heard in voices.values():
        for first, second in combinations(sorted(heard.independent, key=lambda said: said.who), 2):
            answers[first.who, second.who] += _common_answers(first.decision, second.decision, known, only)
    return [
        Agreement(
            *people, known.group.name, len(pairs), sum(one == other for one, other in pairs), _kappa(pairs)
        )
        for people, pairs in sorted(answers.items())
        if pairs
    ]


def _common_answers(
    first: Decision, second: Decision, known: Catalogue, only: int | None
) -> list[tuple[Answer, Answer]]:
    """Both people's answers to each question about a document that both have answered."""
    exclusive = known.group.exclusive
    if exclusive and only is None:
        return _common_category(first, second)

    def is_in(decision: Decision, category: int) -> bool | None:
        if category in decision.members:
            return True
        return False if category in decision.rejected or (exclusive and decision.members) else None

    asked = first.members | first.rejected if only is None else {only}
    pairs = [(is_in(first, category), is_in(second, category)) for category in asked]
    return [pair for pair in pairs if None not in pair]


def _common_category(first: Decision, second: Decision) -> list[tuple[Answer, Answer]]:
    """An answer without a category can be compared only if it rules out what the other person named or ruled out."""
    one, other = (next(iter(decision.members), None) for decision in (first, second))
    if one is None and other is None:
        is_comparable = bool(first.rejected & second.rejected) or (first.none and second.none)
    else:
        is_comparable = one == other or bool(stored_opinions.contradictions(first, second, exclusive=True))
    return [(one, other)] if is_comparable else []


def _kappa(pairs: Sequence[tuple[Answer, Answer]]) -> float | None:
    """Cohen's kappa: the agreement beyond chance. It is undefined if both always gave one and the same answer."""
    firsts, seconds = Counter(one for one, _ in pairs), Counter(other for _, other in pairs)
    observed = sum(one == other for one, other in pairs) / len(pairs)
    by_chance = sum(count * seconds[answer] for answer, count in firsts.items()) / len(pairs) ** 2
    return None if by_chance == 1 else round((observed - by_chance) / (1 - by_chance), 3)
