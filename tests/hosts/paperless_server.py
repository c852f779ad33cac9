"""A loopback stand-in for paperless-ngx that has the real one's traps.

    with PaperlessServer() as server:        # server.url, server.token
        invoice = server.add_category("tags", "invoice")
        server.add_document("Title", "text", tags=[invoice])

Its methods act as the person anna would, or with `by=None` as matching and workflows do.
 `before` and `after` are called around each request:
they may change the archive, block, or raise `Drop` or `Reply`.
"""

import json
import re
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

FIELDS = {
    "/api/tags/": "tags",
    "/api/document_types/": "document_type",
    "/api/correspondents/": "correspondent",
    "/api/storage_paths/": "storage_path",
}
USER = 3
DENIED = {"detail": "You do not have permission to perform this action."}


class Drop(Exception):
    """Close the connection without an answer."""


class Reply(Exception):
    def __init__(self, status, body="", **headers):
        self.status, self.body, self.headers = status, body, headers


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: dict | None


class PaperlessServer:
    token = "5ecre7" * 6

    def __init__(self, release="3.0.5", api_versions=(9, 10), tls=None):
        self.release, self.api_versions = release, api_versions
        self.documents, self.trashed = {}, {}
        self.categories = {field: {} for field in FIELDS.values()}
        self.hidden, self.read_only = set(), set()  # document ids
        self.hidden_categories = set()  # (field, id)
        self.denied = set()  # (method, path)
        self.username, self.is_superuser, self.audit_log = "docman", True, True  # of the token
        self.log, self.notes = {}, {}  # by document id
        self.max_page_size = 100_000
        self.requests, self.webhooks = [], []
        self.before = self.after = lambda request: None
        self._late = set()
        self._ticks, self._document_ids = count(), count(1)
        self._category_ids = {field: count(1) for field in self.categories}
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.paperless = self
        self._http.handle_error = lambda *_: None  # clients are killed on purpose
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    # What people do

    def add_category(self, field, name, **extra):
        id = next(self._category_ids[field])
        row = {"id": id, "name": name, "owner": USER, "matching_algorithm": 1}
        if field == "tags":
            row |= {"parent": None, "is_inbox_tag": False}
        self.categories[field][id] = row | extra
        return id

    def delete_category(self, field, id):
        """As in paperless, no document's `modified` moves."""
        del self.categories[field][id]
        for document in (self.documents | self.trashed).values():
            if field == "tags":
                document["tags"] = [tag for tag in document["tags"] if tag != id]
            elif document[field] == id:
                document[field] = None

    def add_document(self, title, content, *, id=None, **values):
        """What a document in the inbox arrives with is paperless's doing; anything else is anna's."""
        id = id or next(self._document_ids)
        self.log[id], self.notes[id] = [], []
        in_inbox = any(self.categories["tags"][tag]["is_inbox_tag"] for tag in values.get("tags", ()))
        values.setdefault("by", None if in_inbox else "anna")
        self.documents[id] = {
            "id": id,
            "title": title,
            "content": content,
            "tags": [],
            "document_type": None,
            "correspondent": None,
            "storage_path": None,
            "owner": None,
            "created": "2024-05-01",
            "added": self._now(),
            "original_file_name": f"scan-{id}.pdf",
            "archive_serial_number": None,
        }
        self.edit(id, **values)
        return id

    def edit(self, id, by="anna", **values):
        """Saving a document logs its tags by name, and other values as strings."""
        old = self.documents[id]
        for field in self.categories.keys() & values.keys() - {"tags"}:
            if old[field] != values[field]:
                self._record(id, by, {field: [str(old[field]), str(values[field])]})
        before, after = set(old["tags"]), set(values.get("tags", old["tags"]))
        for operation, tags in (("delete", before - after), ("add", after - before)):
            if names := [self.categories["tags"][tag]["name"] for tag in tags]:
                self._record(id, by, {"tags": {"type": "m2m", "operation": operation, "objects": names}})
        self.documents[id].update(values, modified=self._now())

    def upload(self, id, tags, document_type):
        """What the upload form gives is logged under no user: first the tags, then the rest with the owner."""
        self.edit(id, tags=tags, by=None)
        self._record(id, None, {"document_type": ["None", str(document_type)], "owner": ["None", "1"]})
        self.documents[id] |= {"document_type": document_type, "owner": 1}

    def retag(self, id, add=(), remove=(), by="anna"):
        """A bulk edit: parents come along, children go along, and `modified` moves only in `run_tasks`."""
        kept = {tag for tag in self.documents[id]["tags"] if not set(self._lineage(tag)) & set(remove)}
        one_old = next(iter(self.documents[id]["tags"]), None)
        self.documents[id]["tags"] = sorted(kept.union(*map(self._lineage, add)))
        self._record(id, by, {"tags": [one_old, self.documents[id]["tags"]]})
        self._late.add(id)

    def run_tasks(self):
        for id in self._late & self.documents.keys():
            self.edit(id)
        self._late.clear()

    def trash(self, id):
        self.trashed[id] = self.documents.pop(id)

    def restore(self, id):
        self.documents[id] = self.trashed.pop(id)
        self.edit(id)

    # What tests look at

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def category_id(self, field, name):
        (id,) = (id for id, row in self.categories[field].items() if row["name"] == name)
        return id

    def names(self, id, field):
        value = self.documents[id][field]
        ids = value if field == "tags" else [value] if value else []
        return {self.categories[field][id]["name"] for id in ids}

    def having(self, field, name):
        return {id for id in self.documents if name in self.names(id, field)}

    def note(self, id):
        return "".join(note["note"] for note in self.notes[id])

    def snapshot(self):
        return {id: {field: self.names(id, field) for field in self.categories} for id in self.documents}

    # The API

    def _now(self):
        return (datetime(2025, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self._ticks))).isoformat()

    def _record(self, id, by, changes):
        actor = by and {"id": USER if by == self.username else 1, "username": by}
        entry = {
            "id": len(self.log[id]),
            "timestamp": "2025-01-01T12:00:00Z",
            "action": "update",
            "changes": changes,
            "actor": actor,
        }
        self.log[id].insert(0, entry)

    def _lineage(self, tag):
        return [] if tag is None else [tag, *self._lineage(self.categories["tags"][tag]["parent"])]

    def answer(self, request):
        part = re.fullmatch(r"(/api/\w+/)(\d+)/(history/|notes/)?", request.path)
        if not part and request.path not in (
            *FIELDS,
            "/api/documents/",
            "/api/documents/bulk_edit/",
            "/api/ui_settings/",
        ):
            raise Reply(302, Location=f"/accounts/login/?next={request.path}")
        version = int(request.headers.get("Accept", "").partition("version=")[2] or max(self.api_versions))
        if version not in self.api_versions:
            raise Reply(406, {"detail": 'Invalid version in "Accept" header.'})
        if request.headers.get("Authorization") != f"Token {self.token}":
            raise Reply(401, {"detail": "Invalid token."})
        if (request.method, request.path) in self.denied:
            raise Reply(403, DENIED)
        if request.path == "/api/ui_settings/":
            return {
                "user": {"id": USER, "username": self.username, "is_superuser": self.is_superuser},
                "settings": {"auditlog_enabled": self.audit_log},
                "permissions": ["view_logentry"],
            }
        if part and part[3]:
            return self._history_or_notes(int(part[2]), part[3], request)
        if part and request.method == "DELETE":
            self.delete_category(FIELDS[part[1]], int(part[2]))
            raise Reply(204)
        if request.path == "/api/documents/bulk_edit/":
            return self._bulk_edit(**request.body)
        if request.path == "/api/documents/":
            return self._page(self._select(request.query), request)
        field = FIELDS[request.path]
        if request.method == "POST":
            return self._create(field, request.body)
        rows = [
            row for id, row in self.categories[field].items() if (field, id) not in self.hidden_categories
        ]
        return self._page(sorted(rows, key=lambda row: row["name"].lower()), request)

    def _history_or_notes(self, id, part, request):
        if id not in self.documents:
            raise Reply(404, {"detail": "Not found."})
        if part == "history/":
            if not self.is_superuser and self.documents[id]["owner"] not in (None, USER):
                raise Reply(403, "Insufficient permissions")
            return self.log[id]
        if request.method == "POST":
            self.notes[id].append({"id": next(self._ticks), "note": request.body["note"]})
        elif request.method == "DELETE":
            self.notes[id] = [note for note in self.notes[id] if note["id"] != int(request.query["id"])]
        if request.method != "GET":
            self.edit(id)
        return self.notes[id]

    def _select(self, query):
        """Unknown filters are ignored, and the default order is newest first."""
        ids = self.documents.keys() - self.hidden
        if query.get("id__in"):
            ids &= set(map(int, query["id__in"].split(",")))
        if query.get("is_in_inbox") == "true":
            inbox = {id for id, tag in self.categories["tags"].items() if tag["is_inbox_tag"]}
            ids = {id for id in ids if inbox.intersection(self.documents[id]["tags"])}
        ordered = sorted(ids, reverse=query.get("ordering") != "id")
        return [self.documents[id] | {"user_can_change": id not in self.read_only} for id in ordered]

    def _page(self, rows, request):
        size = min(int(request.query.get("page_size", 25)), self.max_page_size)
        page = int(request.query.get("page", 1))
        results = rows[(page - 1) * size : page * size]
        if page > 1 and not results:
            raise Reply(404, {"detail": "Invalid page."})
        if fields := request.query.get("fields"):
            results = [{key: row[key] for key in fields.split(",") if key in row} for row in results]
        # As behind a proxy, the link leads to the wrong place.
        link = f"{self.url}/behind-the-proxy{request.path}?page={page + 1}"
        # There is no `all`, which API version 10 has dropped.
        return {"count": len(rows), "next": link if page * size < len(rows) else None, "results": results}

    def _create(self, field, body):
        if len(body["name"]) > 128:
            raise Reply(400, {"name": ["Ensure this field has no more than 128 characters."]})
        taken = {(row["name"], row["owner"]) for row in self.categories[field].values()}
        if (body["name"], body.get("owner", USER)) in taken:
            raise Reply(400, {"error": "Object violates owner / name unique constraint"})
        return self.categories[field][self.add_category(field, **body)]

    def _bulk_edit(self, documents, method, parameters):
        if len(self.documents.keys() & documents) != len(documents):
            raise Reply(400, {"documents": ["Some documents don't exist or were specified twice."]})
        if (self.read_only | self.hidden) & set(documents):
            raise Reply(403, "Insufficient permissions")
        if method == "modify_tags":
            if parameters.keys() != {"add_tags", "remove_tags"}:
                raise Reply(400, {"non_field_errors": ["remove_tags not specified"]})
            if {*parameters["add_tags"], *parameters["remove_tags"]} - self.categories["tags"].keys():
                raise Reply(400, {"non_field_errors": ["Some tags don't exist."]})
            for id in documents:
                self.retag(id, parameters["add_tags"], parameters["remove_tags"], by=self.username)
        else:
            field = method.removeprefix("set_")
            if parameters[field] not in (None, *self.categories[field]):
                raise Reply(400, {"non_field_errors": ["It does not exist"]})
            for id in documents:
                self._record(id, self.username, {field: [self.documents[id][field], parameters[field]]})
                self.documents[id][field] = parameters[field]
            self._late.update(documents)
        # Every bulk edit fires "updated", even one that changes nothing.
        self.webhooks.extend(map(str, documents))
        return {"result": "OK"}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        paperless = self.server.paperless
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query))
        request = Request(self.command, url.path, query, dict(self.headers), json.loads(sent or "null"))
        paperless.requests.append(request)
        try:
            paperless.before(request)
            reply = Reply(201 if url.path in FIELDS and sent else 200, paperless.answer(request))
            paperless.after(request)
        except Reply as early:
            reply = early
        except Drop:
            self.close_connection = True
            return
        is_text = isinstance(reply.body, str)
        body = (reply.body if is_text else json.dumps(reply.body)).encode()
        headers = {
            "Content-Type": "text/html" if is_text else "application/json",
            "Content-Length": len(body),
        }
        if paperless.release and reply.status not in (302, 401, 406):
            headers["X-Version"] = paperless.release
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass
