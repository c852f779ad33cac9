"""Choose which of a dump's labels to add to a collection, and which conflicts that opens."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection, func, select

from docman.store import conflicts, opinions, replay, schema
from docman.store.categories import Catalogue
from docman.store.dump import records
from docman.store.dump.placing import Placement
from docman.store.dump.tally import Tally
from docman.store.history import stands
from docman.store.opinions import Matter
from docman.store.replay import Decision, Event, in_words
from docman.store.sql import among

_AFTER_ALL_ACTIONS = sys.maxsize  # dumped labels come after every merge that was made here


@dataclass
class ChosenLabels:
    labels: list[records.Label] = field(default_factory=list)
    entries: list[records.Conflict] = field(default_factory=list)  # of the dump's own log of conflicts
    # By group id, document key and matter: whether a conflict is open once the dump has been applied.
    conflicts: dict[tuple[int, int, Matter], bool] = field(default_factory=dict)


def choose(db: Connection, dump: records.Dump, placement: Placement, tally: Tally) -> ChosenLabels:
    """A document's dumped history is added whole, unless the collection has decided the same or otherwise.

    In those cases other people's labels are still added, as opinions that yield to the decision here.
    """
    chosen = ChosenLabels()
    by_group: defaultdict[int, defaultdict[int, list[records.Label]]] = defaultdict(lambda: defaultdict(list))
    for label in dump.label:
        by_group[label.group][label.document].append(label)
    authors = {action.number: action for action in dump.action}
    yielding: dict[records.Label, bool] = {}
    for group, histories in by_group.items():
        known = placement.catalogues[group]
        here = _Here(db, known, [placement.keys[one] for one in histories if one in placement.keys])
        for document, history in histories.items():
            events = _events(history, placement)
            theirs = replay.outcome(events, known).get(document)
            if theirs is None or (key := tally.key_of(document)) is None:
                continue
            mine = here.decision(key)
            after = here.decision(key, followed_by=events)
            opposed = opinions.contradictions(mine, theirs, exclusive=known.group.exclusive)
            second_opinions = [one for one in history if here.is_news(key, one, authors[one.action])]
            clash = None
            if mine and not _includes(after, mine):
                clash = in_words(mine, known), in_words(theirs, known)
            is_applied = tally.should_apply(
                key,
                known,
                present=_includes(mine, theirs),
                clash=clash,
                # As when a table is imported again, a person's correction outranks its label column.
                outranks=mine is not None and mine.origin == "import" != theirs.origin,
                disputed=bool(opposed and second_opinions),
            )
            if is_applied:
                yielding |= {label: label.yields for label in history}
                states = dict.fromkeys(here.open_matters[key] - opposed, True) | dict.fromkeys(opposed, False)
            elif second_opinions:
                yielding |= dict.fromkeys(second_opinions, True)
                tally.second_opinions += 1
                states = dict.fromkeys(here.open_matters[key] | opposed, True)
            else:
                continue
            chosen.conflicts |= {(known.group.id, key, matter): is_open for matter, is_open in states.items()}

    for label in dump.label:
        if label in yielding:
            # A yielding label decides nothing here, so it is no answer to an offer either.
            chosen.labels.append(label._replace(yields=True, offer=None) if yielding[label] else label)
    added = {(label.group, label.document) for label in chosen.labels}
    chosen.entries = [entry for entry in dump.conflict if (entry.group, entry.document) in added]
    return chosen


def _events(history: Iterable[records.Label], placement: Placement) -> list[Event]:
    return [
        (
            label.document,
            label.verdict,
            placement.categories[label.category],
            0,
            _AFTER_ALL_ACTIONS,
            label.origin,
            None,
        )
        for label in sorted(history, key=lambda label: not label.yields)
    ]


class _Here:
    """What the collection itself has on some documents of one group."""

    def __init__(self, db: Connection, known: Catalogue, keys: list[int]) -> None:
        self._known = known
        self._events: defaultdict[int, list[Event]] = defaultdict(list)
        for event in replay.events_of(db, known.group, keys):
            self._events[event[0]].append(event)
        self.open_matters: defaultdict[int, set[Matter]] = defaultdict(set)
        for conflict in conflicts.current(db, known, keys):
            self.open_matters[conflict.key].add(conflict.matter)

        labels, actions = schema.labels, schema.actions
        query = select(
            labels.c.document_key, actions.c.who, func.max(actions.c.at), func.min(labels.c.yields)
        )
        query = query.join_from(labels, actions).where(labels.c.group_id == known.group.id, stands)
        query = query.where(labels.c.document_key.in_(among(keys)), labels.c.origin == "person")
        self._spoken: Mapping[tuple[int, str], tuple[str, bool]] = {
            (key, who): (last, only_yields)
            for key, who, last, only_yields in db.execute(
                query.group_by(labels.c.document_key, actions.c.who)
            )
        }

    def decision(self, key: int, followed_by: Iterable[Event] = ()) -> Decision | None:
        events = [*self._events[key], *((key, *event[1:]) for event in followed_by)]
        return replay.outcome(events, self._known).get(key)

    def is_news(self, key: int, label: records.Label, action: records.Action) -> bool:
        """Whether a dumped label is someone's opinion that is not known here. Nobody disagrees with themselves."""
        last, only_yields = self._spoken.get((key, action.who), ("", True))
        return label.origin == "person" and only_yields and action.at > last


def _includes(whole: Decision | None, part: Decision) -> bool:
    """Whether `whole` says everything that `part` says."""
    if whole is None:
        return False
    return whole.members >= part.members and whole.rejected >= part.rejected and whole.none >= part.none
