"""The pending checks as one sheet, which a person looks down to correct the wrong guesses."""

from collections.abc import Mapping

import numpy as np

from docman.errors import InputError
from docman.labels import asking, copies, labeling
from docman.stats import precision
from docman.store import documents, history, offers
from docman.store.labels import Change
from docman.types.review import Check, Sheet
from docman.workflow.review import books, plans, spot_checks, status, verdicts
from docman.workflow.review.evidence import Pile
from docman.workflow.review.state import GroupState, group_state
from docman.workspace import Workspace, rows
from docman.workspace.arguments import check_limit

USUAL_LENGTH = 20  # checks that give an estimate, where no proof is in sight
_LONGEST = 200


def sheet(workspace: Workspace, group: str | None, category: str | None, limit: int | None) -> Sheet:
    check_limit(limit)
    state = group_state(workspace, group)
    id = None if category is None else state.ledger.catalogue.id_of(category)
    status.require_labels(state)
    if id is not None:
        due = _of_category(state, id, min(_LONGEST, USUAL_LENGTH if limit is None else limit))
        return Sheet(_drawn_and_shown(state, due, offers.DRAWN_IN_CATEGORY), would_file=0)
    plan, scouting = plans.best_plan(state), plans.scouting_plan(state, for_estimate=True)
    if (
        plan
        and scouting
        and plan.population is not scouting.population
        and scouting.population.checks.size < USUAL_LENGTH
    ):
        plan = None  # newcomers of which nothing is known come first
    wanted = max(
        plan.needed if plan else USUAL_LENGTH, len(spot_checks.open_checks(state, books.drawn(state)).row)
    )
    length = min(_LONGEST, wanted if limit is None else limit)
    due = spot_checks.due(state, plan or scouting, length, state.snapshot.alive)
    checks = _drawn_and_shown(state, due, offers.DRAWN)
    return Sheet(
        checks, would_file=max(0, plan.gain - len(checks)) if plan and len(checks) >= plan.needed else 0
    )


def _of_category(state: GroupState, category: int, length: int) -> spot_checks.Due:
    drawn = books.drawn(state, offers.DRAWN_IN_CATEGORY)
    drawn = drawn.take(drawn.checks.category == category)
    found = verdicts.outcome(state).verdicts
    found = found.take(
        (found.best == category) & (found.status == verdicts.SUGGESTED) & state.distinct[found.rows]
    )
    found = found.take(np.argsort(found.margin, kind="stable"))
    margins = found.margin
    earlier = spot_checks.waiting(drawn, margins).take(slice(length))
    pile = spot_checks.shuffled(Pile(found.rows, found.best, margins), drawn)
    pile = pile.take(~np.isin(pile.row, drawn.checks.row))
    checked = precision.at_rank(drawn.checks.margin, margins)
    new = spot_checks.draw(pile, margins, checked, length - len(earlier.row))
    return spot_checks.Due(earlier, new, precision.rank(new.margin, margins))


def _drawn_and_shown(state: GroupState, due: spot_checks.Due, reason: str) -> tuple[Check, ...]:
    workspace, snapshot, details = state.workspace, state.snapshot, books.details(state)
    new = zip(snapshot.keys[due.new.row].tolist(), due.new.category.tolist(), due.ranks.tolist(), strict=True)
    made = [offers.Offer(key, reason, category, None, rank, details) for key, category, rank in new]
    asking.offer(workspace, snapshot, asking.Asker(state.ledger.group.id), made)

    shown = due.earlier.joined(due.new)
    names = state.ledger.catalogue.names
    guesses = dict(zip(rows.ids_of(workspace, snapshot, shown.row), shown.category.tolist(), strict=True))
    hits = rows.hits(workspace, snapshot, shown.row, shown.margin.astype(float).round(3))
    return tuple(Check(hit.id, hit.title, hit.score, hit.cut, names[guesses[hit.id]]) for hit in hits)


def answer(
    workspace: Workspace, given: Mapping[str, str | None], rejected: Mapping[str, str], group: str | None
) -> int | None:
    """Record a sheet's answers as one action, and return its number."""
    for id, guess in rejected.items():
        if id in given and given[id] == guess:
            raise InputError(f"Document {id!r} is said both to be {guess!r} and not to be. Choose one.")
    ids = list(dict.fromkeys([*given, *rejected]))
    if not ids:
        return None
    with workspace.database.write() as db:
        known = labeling.catalogue_of(db, group)
        keys = dict(zip(ids, documents.keys_of(db, ids), strict=True))
        summary = f"{labeling.mention(ids)}: checked{labeling.in_group(known)}"
        action = history.begin(db, workspace.who, "label", summary)
        changes = [Change(keys[id], "is not", known.id_of(name)) for id, name in rejected.items()]
        for id, name in given.items():
            known, category = (
                (known, None) if name is None else labeling.with_category(db, action, known, name)
            )
            changes.append(Change(keys[id], "none" if name is None else "is", category))
        copies.record(db, action, known, changes)
    return action
