"""Each person's own labels on a document, kept apart from the decision that stands.

Only labels that people gave in docman are opinions. An imported label gives way to them, and a host's is
its own record.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, distinct, exists, func, select

from docman.store import replay
from docman.store.categories import Catalogue
from docman.store.history import stands
from docman.store.replay import Decision, Event
from docman.store.schema import actions, conflicts, labels
from docman.store.sql import among, as_list, listed

# What people can disagree about: a tag's id or, in an exclusive group, None for the document's one category.
Matter = int | None

_LABELED_BY_OTHERS = (
    select(labels.c.document_key)
    .join(actions)
    .where(labels.c.document_key.in_(listed("keys")), labels.c.group_id == bindparam("group"))
    .where(labels.c.origin == "person", actions.c.who != bindparam("who"), stands)
    .distinct()
)


class Said(NamedTuple):
    """What one person's labels on a document add up to, and when they gave the last."""

    who: str
    at: str
    decision: Decision


class Voices(NamedTuple):
    """What people said of one document, oldest first."""

    latest: list[Said]  # each person's opinion now
    independent: list[Said]  # the same without the labels that settled a conflict
    settlers: list[Said]  # those of `latest` whose last label settled one


_settles = exists().where(
    conflicts.c.action_id == labels.c.action_id,
    conflicts.c.document_key == labels.c.document_key,
    ~conflicts.c.is_open,
)
_ROWS = (
    select(
        *labels.c["document_key", "verdict", "category_id", "id", "action_id", "origin", "offer_id"],
        actions.c.who,
        actions.c.at,
        (actions.c.kind == "unlabel") & ~labels.c.yields,
        _settles,
    )
    .join(actions)
    .where(labels.c.origin == "person", stands)
)


def voices(db: Connection, known: Catalogue, keys: Iterable[int] | None = None) -> dict[int, Voices]:
    """What was said of some documents, or of all, by key."""
    query = _ROWS.where(labels.c.group_id == known.group.id)
    if keys is not None:
        query = query.where(labels.c.document_key.in_(among(keys)))
    histories: defaultdict[int, dict[str, list[Event]]] = defaultdict(dict)
    times: dict[int, str] = {}
    settling: set[int] = set()
    for *event, who, at, is_for_all, settles in sorted(db.execute(query), key=lambda row: row.id):
        key, _, _, label_id, *_ = event
        times[label_id] = at
        if settles:
            settling.add(label_id)
        if is_for_all:  # `unlabel` takes everyone's labels off, and is no opinion itself
            for events in histories[key].values():
                events.append((*event[:3], *events[-1][3:]))
        else:
            histories[key].setdefault(who, []).append(event)

    def said(key: int, by_person: Mapping[str, list[Event]]) -> list[Said]:
        decisions = {who: replay.outcome(events, known).get(key) for who, events in by_person.items()}
        found = [Said(who, times[one.label_id], one) for who, one in decisions.items() if one]
        return sorted(found, key=lambda one: one.at)

    result = {}
    for key, by_person in histories.items():
        if latest := said(key, by_person):
            unsettling = {
                who: [one for one in events if one[3] not in settling] for who, events in by_person.items()
            }
            independent = latest if unsettling == by_person else said(key, unsettling)
            settlers = [one for one in latest if one.decision.label_id in settling]
            result[key] = Voices(latest, independent, settlers)
    return result


def contradictions(first: Decision | None, second: Decision | None, *, exclusive: bool) -> set[Matter]:
    """The matters on which two decisions cannot both be right."""
    if first is None or second is None:
        return set()
    opposed: set[Matter] = {*(first.members & second.rejected), *(second.members & first.rejected)}
    if not exclusive:
        return opposed
    rivals = first.members and second.members and first.members != second.members
    return {None} if opposed or rivals else set()


def dissent(heard: Voices | None, standing: Decision | None, *, exclusive: bool) -> dict[Matter, list[Said]]:
    """The opinions that the standing decision contradicts, by matter."""
    found = defaultdict(list)
    for said in heard.latest if heard else ():
        for matter in contradictions(said.decision, standing, exclusive=exclusive):
            found[matter].append(said)
    return dict(found)


def have_differed(heard: Voices, *, exclusive: bool) -> bool:
    """Whether any two people disagreed, at first or in the end."""
    pairs = (*combinations(heard.independent, 2), *combinations(heard.latest, 2))
    return any(contradictions(one.decision, other.decision, exclusive=exclusive) for one, other in pairs)


def keys_labeled_by_several(db: Connection, group: int) -> list[int]:
    query = select(labels.c.document_key).join(actions)
    query = query.where(labels.c.group_id == group, labels.c.origin == "person", stands)
    query = query.group_by(labels.c.document_key).having(func.count(distinct(actions.c.who)) > 1)
    return list(db.execute(query).scalars())


def keys_labeled_by_others(db: Connection, group: int, keys: Iterable[int], who: str) -> list[int]:
    """Those of these documents on which anyone but `who` may have an opinion."""
    return list(db.execute(_LABELED_BY_OTHERS, {"group": group, "keys": as_list(keys), "who": who}).scalars())
