"""paperless-ngx's documents, categories and notes, in the terms of the host protocol."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import count
from typing import Any

from docman.errors import HostError
from docman.hosts.paperless.client import LOG_HELP, Client, PageNotFound, Redirected
from docman.hosts.paperless.history import Account, read_edits
from docman.hosts.protocol import (
    FieldKind,
    HostCategory,
    HostDocument,
    HostEdit,
    HostEntry,
    HostRefusal,
    HostSettings,
)

Row = dict[str, Any]

ENDPOINTS = {
    "tags": "tags/",
    "document_type": "document_types/",
    "correspondent": "correspondents/",
    "storage_path": "storage_paths/",
}
ENTRY_FIELDS = ",".join(("id", "added", "modified", "owner", "user_can_change", *ENDPOINTS))
METADATA = ("created", "original_file_name", "archive_serial_number")
PAGE_SIZE = 5000
IDS_PER_REQUEST = 250  # keeps the request line under the 4 kB that some servers allow
NO_MATCHING = 0
SECONDS_TO_ARRIVE = 20  # paperless saves a new document several times while it matches and stores it
MOST_PASSES = 3
NOTE_SIGNATURE = "(docman wrote this note, and removes it when the document is settled.)"


class Paperless:
    """Implements `docman.hosts.Host` and its optional parts, which document the methods."""

    def __init__(self, settings: HostSettings) -> None:
        self._client = Client(settings)
        self.address = self._client.address
        self.fields: Mapping[str, FieldKind] = {
            "tags": "tags",
            "document_type": "exclusive",
            "correspondent": "exclusive",
            "storage_path": "exclusive",
        }
        self._history_was_refused = False

    def close(self) -> None:
        self._client.close()

    def entries(self, ids: Sequence[str] | None = None) -> Iterator[HostEntry]:
        # Everything is listed: filtering by `modified__gt` misses deleted tags and trashed documents,
        # and sees bulk edits late.
        inbox = self._inbox(ids)
        rows = self._documents(ids, {"fields": ENTRY_FIELDS})
        # Asked before and after, so that a document which enters or leaves meanwhile counts as unchecked.
        inbox |= self._inbox(ids) if any(row["tags"] for row in rows) else set()
        for row in rows:
            added = _epoch_seconds(row["added"])
            yield HostEntry(
                id=str(row["id"]),
                revision=row["modified"],
                values={field: _ids(row.get(field)) for field in self.fields},
                inbox=row["id"] in inbox,
                editable=row["user_can_change"],
                birth=str(added),
                owner=_id(row.get("owner")),
                edited=_epoch_seconds(row["modified"]) - added > SECONDS_TO_ARRIVE,
            )

    def documents(self, ids: Sequence[str]) -> Iterator[HostDocument]:
        for row in self._documents(ids, {"fields": ",".join(("id", "title", "content", *METADATA))}):
            metadata = {key: str(row[key]) for key in METADATA if row[key] is not None}
            metadata["url"] = f"{self.address}/documents/{row['id']}/details"
            yield HostDocument(str(row["id"]), row["title"], row["content"] or "", metadata)

    def categories(self, field: str) -> Iterator[HostCategory]:
        for row in self._listing(ENDPOINTS[field], {}):
            if not row.get("is_inbox_tag"):
                matched = row["matching_algorithm"] != NO_MATCHING
                yield HostCategory(
                    str(row["id"]), row["name"], _id(row.get("parent")), _id(row.get("owner")), matched
                )

    def create_category(self, field: str, name: str) -> str:
        if field == "storage_path":
            raise HostRefusal("A storage path needs a path. Create it in paperless, under this name.")
        # Without an owner every user sees it; without matching paperless does not train on our writes.
        body = {"name": name, "matching_algorithm": NO_MATCHING, "owner": None}
        return str(self._client.post(ENDPOINTS[field], body)["id"])

    def write(self, field: str, category: str, ids: Sequence[str], present: bool) -> None:
        # A bulk edit touches only what it names, where PATCH would replace the whole list of tags.
        parameters: dict[str, object]
        if field == "tags":
            method, tags = "modify_tags", [int(category)]
            parameters = {"add_tags": tags if present else [], "remove_tags": [] if present else tags}
        else:
            method, parameters = f"set_{field}", {field: int(category) if present else None}
        documents = sorted({int(id_) for id_ in ids})
        reply = self._client.post(
            "documents/bulk_edit/", {"documents": documents, "method": method, "parameters": parameters}
        )
        # 2.20 reports a failed edit of tags with HTTP 200.
        if reply.get("result") != "OK":
            raise HostError(f"paperless at {self.address} could not make a change. {LOG_HELP}")

    def lists_everything(self) -> bool:
        return self._account is not None and self._account.is_superuser

    def delete_category(self, field: str, id: str) -> None:
        self._client.delete(f"{ENDPOINTS[field]}{id}/")

    def set_note(self, id: str, text: str | None) -> None:
        # Our notes are known by their last line, which outlasts a lost reply and a restored backup.
        path = f"documents/{id}/notes/"
        with suppress(PageNotFound):
            for note in self._client.get(path):
                if note["note"].endswith(NOTE_SIGNATURE):
                    self._client.delete(path, {"id": note["id"]})
            if text is not None:
                self._client.post(path, {"note": f"{text}\n\n{NOTE_SIGNATURE}"})

    def history(self, entry: HostEntry) -> list[HostEdit] | None:
        if self._account and self._account.may_read_history(entry.owner):
            with suppress(HostRefusal, PageNotFound):
                return read_edits(self._client.get(f"documents/{entry.id}/history/"), self.fields, self._tags)
        self._history_was_refused = True
        return None

    def history_advice(self) -> str | None:
        if self._history_was_refused:
            return (
                "paperless did not tell who changed some documents, so a workflow's values count as people's. "
                "Keep its audit log on, and let docman's user view UI settings and history. For documents "
                "that have an owner, it must be a superuser."
            )
        if self._account and not self._account.is_docman:
            return (
                f"The token is {self._account.name}'s, so paperless records docman's writes as that person's. "
                "Make a user named docman, and connect with its token."
            )
        return None

    @cached_property
    def _account(self) -> Account | None:
        try:
            return Account.of(self._client.get("ui_settings/"))
        except (HostRefusal, Redirected):
            return None

    @cached_property
    def _tags(self) -> list[Row]:
        return self._listing(ENDPOINTS["tags"], {})

    def _inbox(self, ids: Sequence[str] | None) -> set[int]:
        # The server is asked because the inbox tag itself may be hidden from the token's user.
        return {row["id"] for row in self._documents(ids, {"is_in_inbox": "true", "fields": "id"})}

    def _documents(self, ids: Sequence[str] | None, query: Mapping[str, str]) -> list[Row]:
        if ids is None:
            return self._listing("documents/", query)
        # Ids also come from webhooks, so anything that is not a number is dropped before it reaches the filter.
        valid = [id_ for id_ in dict.fromkeys(ids) if id_.isascii() and id_.isdigit() and len(id_) < 11]
        rows = []
        for start in range(0, len(valid), IDS_PER_REQUEST):
            wanted = ",".join(valid[start : start + IDS_PER_REQUEST])
            rows += self._listing("documents/", {**query, "id__in": wanted})
        return rows

    def _listing(self, path: str, query: Mapping[str, str]) -> list[Row]:
        """Every row once. A deletion lets later rows slip onto a page already read, so then all is read again."""
        rows: dict[int, Row] = {}
        for _ in range(MOST_PASSES):
            totals = set()
            for reply in self._pages(path, query):
                rows.update((row["id"], row) for row in reply["results"])
                totals.add(reply["count"])
            if len(totals) == 1:
                break
        return [rows[id_] for id_ in sorted(rows)]

    def _pages(self, path: str, query: Mapping[str, str]) -> Iterator[Row]:
        # Pages are counted rather than followed, since the `next` link is wrong behind a proxy.
        for page in count(1):
            try:
                reply = self._client.get(
                    path, {**query, "ordering": "id", "page_size": PAGE_SIZE, "page": page}
                )
            except PageNotFound:
                if page == 1:
                    raise
                reply = {"count": 0, "results": [], "next": None}
            yield reply
            if reply["next"] is None:
                return


def _id(value: int | None) -> str | None:
    return None if value is None else str(value)


def _ids(value: list[int] | int | None) -> frozenset[str]:
    if value is None:
        return frozenset()
    return frozenset(map(str, value if isinstance(value, list) else [value]))


def _epoch_seconds(timestamp: str) -> int:
    """Whole seconds since the epoch, which neither a new time zone nor an export and import changes."""
    return int(datetime.fromisoformat(timestamp).timestamp())
