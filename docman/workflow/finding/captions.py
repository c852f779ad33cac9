"""The date, sender and categories that are shown beside a document."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from docman.labels import copies
from docman.search import dating
from docman.store import categories, details, documents
from docman.types.captions import Assignment, Caption
from docman.workspace import Workspace

_SENDER_FIELDS = ("from", "sender", "authors", "author")


def captions(workspace: Workspace, ids: Iterable[str], *, guesses: bool = True) -> list[Caption]:
    """In the order of `ids`. A document that was removed since it was listed gets an empty caption."""
    wanted = [str(id) for id in ([ids] if isinstance(ids, str) else ids)]
    with workspace.database.read() as db:
        keys = documents.keys_of(db, wanted, removed_too=True)
        found = details.by_keys(db, keys)
        headings = details.headings(db, found)
        own_keys = dict(zip(documents.ids_of(db, list(found)), found, strict=True))
        dates = dating.dates_of(db, workspace.indexes.index(db), keys)
    assignments: dict[int, list[Assignment]] = {key: [] for key in found}
    for key, assignment in _assignments(workspace, own_keys, guesses):
        assignments[key].append(assignment)
    return [
        Caption(
            id,
            headings[key],
            dates[key],
            _sender(found[key].metadata),
            found[key].file_name,
            tuple(assignments[key]),
        )
        if key in found
        else Caption(id, "", None, "", "", ())
        for id, key in zip(wanted, keys, strict=True)
    ]


def _sender(metadata: Mapping[str, Any]) -> str:
    fields = {name.lower(): value for name, value in metadata.items()}
    sender = next((fields[name] for name in _SENDER_FIELDS if fields.get(name)), "")
    if isinstance(sender, list):
        return f"{sender[0]} and others" if len(sender) > 1 else str(sender[0])
    return str(sender)


def _assignments(
    workspace: Workspace, keys: Mapping[str, int], guesses: bool
) -> Iterator[tuple[int, Assignment]]:
    """Labels, and guesses for the rest. Tags are not guessed, since each would need a model of its own."""
    with workspace.database.read() as db:
        groups = categories.all_groups(db)
    for group in groups:
        ledger, undecided = workspace.ledger(group.name), []
        names = ledger.catalogue.names
        with workspace.database.read() as db:
            givers = copies.givers_of(db, ledger.catalogue, keys.values()) if ledger.decisions else {}
        for id, key in keys.items():
            decision = ledger.decisions.get(givers.get(key, key))
            if decision and decision.members:
                yield from (
                    (key, Assignment(group.name, names[one], "labeled")) for one in sorted(decision.members)
                )
            elif decision and decision.none and group.exclusive:
                yield key, Assignment(group.name, None, "labeled")
            else:
                undecided.append(id)
        if guesses and undecided and names and group.exclusive:
            from docman.workflow.review.predictions import predictions  # it loads SciPy

            for guess in predictions(workspace, undecided, group.name):
                if guess.best and guess.status != "unrelated":
                    yield keys[guess.id], Assignment(group.name, guess.best, guess.status)
