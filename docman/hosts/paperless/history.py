"""Read paperless's audit log: who changed which value, and whether the token's user may see that."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from docman.hosts.protocol import Author, HostEdit

Row = dict[str, Any]

_UP_TO_THE_MINUTE = len("2025-01-01T12:00")


@dataclass(frozen=True)
class Account:
    """The token's user."""

    id: str
    name: str
    is_superuser: bool
    may_view_log: bool

    @classmethod
    def of(cls, ui_settings: Row) -> "Account":
        user = ui_settings["user"]
        may_view_log = (
            ui_settings["settings"]["auditlog_enabled"] and "view_logentry" in ui_settings["permissions"]
        )
        return cls(str(user["id"]), user["username"], user["is_superuser"], may_view_log)

    @property
    def is_docman(self) -> bool:
        return _is_docman(self.name)

    def may_read_history(self, owner: str | None) -> bool:
        """Sharing a document does not share its history."""
        return self.may_view_log and (self.is_superuser or owner in (None, self.id))


def read_edits(log: Sequence[Row], fields: Collection[str], tags: Sequence[Row]) -> list[HostEdit]:
    """The edits of these fields in one document's log, oldest first. `tags` are the rows of the tag listing."""
    by_name = defaultdict(set)
    for tag in tags:
        by_name[tag["name"]].add(str(tag["id"]))
    inbox_tags = {str(tag["id"]) for tag in tags if tag["is_inbox_tag"]}
    edits, shown_tags = [], frozenset[str]()
    entries = sorted(log, key=lambda entry: entry["id"])
    given = _count_given(entries, fields)
    for position, entry in enumerate(entries):
        author = "person" if position < given else _author(entry["actor"])
        for field, change in (entry["changes"] or {}).items():
            if field not in fields or (entry["action"] == "create" and field == "tags"):
                continue
            if isinstance(change, dict):  # a saved document's tags are logged by name
                named = frozenset(id for name in change["objects"] for id in by_name[name])
                before, after, is_bulk = shown_tags - named, shown_tags | named, False
                if change["operation"] != "add":
                    before, after = after, before
            elif field == "tags":  # a bulk edit logs the new ids, but only one of the old
                before, after, is_bulk = shown_tags, frozenset(map(str, change[1])), True
            else:  # a bulk edit logs numbers, and saving a document logs strings
                before, after, is_bulk = _value(change[0]), _value(change[1]), not isinstance(change[1], str)
            left_inbox = field == "tags" and bool(before & inbox_tags) and not after & inbox_tags
            batch = entry["timestamp"][:_UP_TO_THE_MINUTE] if is_bulk else None
            edits.append(HostEdit(author, field, after - before, before - after, left_inbox, batch))
            if field == "tags":
                shown_tags = after
    return edits


def _count_given(entries: Sequence[Row], fields: Collection[str]) -> int:
    """How many of the first entries hold values that came with the document, as from the upload form.

    paperless logs those under no user, like its own guesses. But it saves them together with the uploader as the
    owner, and only then matches, one field at a time, and gives the file its name.
    """
    given = 0
    for position, entry in enumerate(entries, 1):
        changes = entry["changes"] or {}
        if entry["action"] == "create":
            given = position
        elif entry["actor"] or "filename" in changes:
            break
        elif "owner" in changes:
            return position
        elif any(field in fields and field != "tags" for field in changes):
            break
    return given


def _value(logged: str | int | None) -> frozenset[str]:
    return frozenset() if logged in (None, "None") else frozenset([str(logged)])


def _author(actor: Row | None) -> Author:
    """Matching and workflows run in the background, under no user."""
    if actor is None:
        return "program"
    return "docman" if _is_docman(actor["username"]) else "person"


def _is_docman(username: str) -> bool:
    # Going by the name also recognises the writes of an earlier collection, and never takes a person's for ours.
    return "docman" in username.casefold()
