"""The webhook by which a connected document manager says that a document has changed."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from docman import Collection
from docman.errors import DocmanError, NotFoundError
from docman.web.callers import Caller

router = APIRouter(tags=["hosts"])
_log = logging.getLogger("docman.webhook")


class Noticed(BaseModel):
    id: str | None = Field(description="The host's id of the document that will be synced; null for all.")


class Webhook:
    """Syncs in the background, since hosts wait only seconds for a reply. A burst of calls makes one round."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._waiting: set[str | None] = set()
        self._lock = Lock()
        self._worker = ThreadPoolExecutor(1)
        self._closing = Event()
        self._timer = Thread(target=self._sync_regularly, daemon=True)
        self._last_logged: tuple[str, ...] = ()

    def start_regular_syncs(self) -> None:
        """Also sync everything every `sync.interval` seconds, since a host does not report all changes."""
        self._timer.start()

    def notice(self, host_id: str | None) -> None:
        with self._lock:
            if not self._waiting:
                self._worker.submit(self._sync)
            self._waiting.add(host_id)

    def close(self) -> None:
        self._closing.set()
        if self._timer.is_alive():
            self._timer.join()
        self._worker.shutdown()

    def _sync_regularly(self) -> None:
        while not self._closing.is_set():
            self.notice(None)
            self._worker.submit(lambda: None).result()  # the pause begins when the sync has ended
            self._closing.wait(self._collection.config.sync.interval)

    def _sync(self) -> None:
        with self._lock:
            ids, self._waiting = self._waiting, set()
        collection = self._collection
        try:
            synced = collection.sync() if None in ids else collection.sync_documents(filter(None, ids))
        except DocmanError as error:
            self._log_news(f"A sync failed, and the next one catches up: {error}")
        except Exception:  # nobody waits for this thread, so it would pass unseen
            _log.exception("A sync failed.")
        else:
            if None in ids or not synced.idle:
                conflicts = (f"Document {one.id}, {one.field}: {one.problem}." for one in synced.conflicts)
                self._log_news(*synced.notes, *conflicts)

    def _log_news(self, *messages: str) -> None:
        """What stays unresolved is logged once, and not in every round."""
        for message in messages:
            if message not in self._last_logged:
                _log.warning("%r", message)
        self._last_logged = messages


async def _named_id(request: Request) -> str | None:
    """paperless-ngx sends a form or JSON, and turns a JSON template into a JSON string that holds it."""
    fields: object = (await request.body()).decode(errors="replace")
    with suppress(ValueError, RecursionError):
        while isinstance(fields, str):
            fields = json.loads(fields)
    if isinstance(fields, str):
        fields = dict(parse_qsl(fields))
    named = fields.get("id", fields.get("doc_id")) if isinstance(fields, dict) else None
    return str(named) if isinstance(named, str | int) and named != "" else None


@router.post("/webhook", status_code=202)
def webhook(request: Request, collection: Caller, id: Annotated[str | None, Depends(_named_id)]) -> Noticed:
    """Sync the host's document that the body's `id` names, as JSON or a form; without one, sync everything."""
    if collection.connection() is None:
        raise NotFoundError("No document manager is connected. Connect one with `docman connect`.")
    request.app.state.webhook.notice(id)
    return Noticed(id=id)
