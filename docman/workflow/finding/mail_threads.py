"""A message's thread: the messages that it answers, and those that answer it or them."""

import datetime as dt
import json
from collections.abc import Iterable
from typing import Any

from docman.store import Connection, documents, mail_threads
from docman.types.documents import Document
from docman.workflow.finding import dates
from docman.workspace import Workspace
from docman.workspace.arguments import id_list


def thread(workspace: Workspace, id: str) -> list[Document]:
    with workspace.database.read() as db:
        keys = _oldest_first(db, documents.keys_of(db, [id]))
        messages, days = documents.whole(db, keys), dates.dates_of(workspace, keys)
    return [messages[key].with_date(days[key]) for key in keys]


def with_threads(workspace: Workspace, ids: Iterable[str]) -> list[str]:
    """The ids, followed by those of the other messages in their threads."""
    ids = id_list(ids)
    with workspace.database.read() as db:
        given = set(documents.keys_of(db, ids))
        return ids + documents.ids_of(db, [key for key in _oldest_first(db, given) if key not in given])


def _oldest_first(db: Connection, keys: Iterable[int]) -> list[int]:
    members = documents.by_keys(db, mail_threads.members(db, keys))
    return sorted(members, key=lambda key: (_sent_at(json.loads(members[key].metadata)), key))


def _sent_at(metadata: dict[str, Any]) -> dt.datetime:
    """Comparable across time zones. A message without a date comes last."""
    try:
        sent = dt.datetime.fromisoformat(f"{metadata.get('date')}T{metadata.get('time', '00:00')}")
    except ValueError:
        sent = dt.datetime.max
    return sent if sent.tzinfo else sent.replace(tzinfo=dt.UTC)
