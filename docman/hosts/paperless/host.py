"""paperless-ngx's documents, tags, document types and correspondents, in the terms of the host protocol."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import count
from typing import Any

from docman.errors import HostError
from docman.hosts.paperless.client import LOG_HELP, Client, PageNotFound
from docman.hosts.protocol import FieldKind, HostCategory, HostDocument, HostEntry, HostSettings

Row = dict[str, Any]

ENDPOINTS = {"tags": "tags/", "document_type": "document_types/", "correspondent": "correspondents/"}
ENTRY_FIELDS = "id,added,modified,user_can_change,tags,document_type,correspondent"
METADATA = ("created", "original_file_name", "archive_serial_number")
PAGE_SIZE = 5000
IDS_PER_REQUEST = 250  # keeps the request line under the 4 kB that some servers allow
NO_MATCHING = 0


class Paperless:
    """Implements `docman.hosts.Host`, which documents the methods."""

    def __init__(self, settings: HostSettings) -> None:
        self._client = Client(settings)
        self.address = self._client.address
        self.fields: Mapping[str, FieldKind] = {
            "tags": "tags",
            "document_type": "exclusive",
            "correspondent": "exclusive",
        }

    def close(self) -> None:
        self._client.close()

    def entries(self, ids: Sequence[str] | None = None) -> Iterator[HostEntry]:
        # Everything is listed: filtering by `modified__gt` misses deleted tags and trashed documents,
        # and sees bulk edits late.
        if ids is None:
            rows = self._listing("documents/", {"fields": ENTRY_FIELDS})
        else:
            rows = list(self._documents_by_id(ids, ENTRY_FIELDS))
        inbox = self._inbox_document_ids() if any(row["tags"] for row in rows) else set()
        for row in rows:
            yield HostEntry(
                id=str(row["id"]),
                revision=row["modified"],
                values={field: _ids(row[field]) for field in self.fields},
                inbox=row["id"] in inbox,
                editable=row["user_can_change"],
                birth=_epoch_seconds(row["added"]),
            )

    def documents(self, ids: Sequence[str]) -> Iterator[HostDocument]:
        for row in self._documents_by_id(ids, ",".join(("id", "title", "content", *METADATA))):
            metadata = {key: str(row[key]) for key in METADATA if row[key] is not None}
            metadata["url"] = f"{self.address}/documents/{row['id']}/details"
            yield HostDocument(str(row["id"]), row["title"], row["content"] or "", metadata)

    def categories(self, field: str) -> Iterator[HostCategory]:
        for row in self._listing(ENDPOINTS[field], {}):
            if not row.get("is_inbox_tag"):
                parent = row.get("parent")
                yield HostCategory(str(row["id"]), row["name"], None if parent is None else str(parent))

    def create_category(self, field: str, name: str) -> str:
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

    def _inbox_document_ids(self) -> set[int]:
        # The server is asked because the inbox tag itself may be hidden from the token's user.
        query: dict[str, str | int] = {"is_in_inbox": "true", "fields": "id", "page_size": 1}
        return set(self._client.get("documents/", query)["all"])

    def _documents_by_id(self, ids: Sequence[str], fields: str) -> Iterator[Row]:
        # Ids also come from webhooks, so anything that is not a number is dropped before it reaches the filter.
        valid = [id_ for id_ in dict.fromkeys(ids) if id_.isascii() and id_.isdigit() and len(id_) < 11]
        for start in range(0, len(valid), IDS_PER_REQUEST):
            wanted = ",".join(valid[start : start + IDS_PER_REQUEST])
            yield from self._listing("documents/", {"id__in": wanted, "fields": fields})

    def _listing(self, path: str, query: Mapping[str, str]) -> list[Row]:
        """Every row once, even if rows are deleted meanwhile and later ones slip onto a page already read."""
        rows: dict[int, Row] = {}
        expected: set[int] = set()
        for page in count(1):
            try:
                reply = self._client.get(
                    path, {**query, "ordering": "id", "page_size": PAGE_SIZE, "page": page}
                )
            except PageNotFound:
                if page == 1:
                    raise
                break
            rows.update((row["id"], row) for row in reply["results"])
            expected.update(reply["all"])
            # Pages are counted rather than followed, since the `next` link is wrong behind a proxy.
            if reply["next"] is None:
                break
        if page > 1 and path == "documents/":
            slipped = [str(id_) for id_ in sorted(expected - rows.keys())]
            rows.update((row["id"], row) for row in self._documents_by_id(slipped, query["fields"]))
        return list(rows.values())


def _ids(value: list[int] | int | None) -> frozenset[str]:
    if value is None:
        return frozenset()
    return frozenset(map(str, value if isinstance(value, list) else [value]))


def _epoch_seconds(timestamp: str) -> str:
    """Whole seconds since the epoch, which neither a new time zone nor an export and import changes."""
    return str(int(datetime.fromisoformat(timestamp).timestamp()))
