"""The tables of documents and labels. `migrations/` creates them; other modules here add their own."""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def required(name: str, *kind: Any, **options: Any) -> Column[Any]:
    return Column(name, *kind, nullable=False, **options)


# One row for each change to the documents. The cache names the stamp that it was derived from.
revisions = Table(
    "revisions",
    metadata,
    Column("number", Integer, primary_key=True),
    required("stamp", Text),
    required("language", Text),
    required("slots", Integer),
    required("tokens", Integer),
)

# Rows are never deleted, so that labels outlive a removal. `key` is what other tables refer to.
documents = Table(
    "documents",
    metadata,
    Column("key", Integer, primary_key=True),
    required("id", Text, unique=True),
    required("source", Text),
    Column("own_id", Text),
    required("content_hash", Text, index=True),
    required("title", Text),
    required("metadata", Text),
    Column("slot", Integer, unique=True),  # where its words lie in `blocks`; null once removed
    required("repeated", Boolean),  # it has or had an exact copy
    Index(None, "source", "own_id"),
    Index("ix_documents_repeated", "content_hash", "key", "slot", sqlite_where=text("repeated = 1")),
)

texts = Table(
    "texts",
    metadata,
    Column("key", ForeignKey("documents.key"), primary_key=True),
    required("text", Text),
)

metadata_fields = Table("metadata_fields", metadata, Column("name", Text, primary_key=True))

words = Table(
    "words",
    metadata,
    Column("id", Integer, primary_key=True),
    required("word", Text, unique=True),
    required("stem", Text, index=True),
    sqlite_autoincrement=True,  # the cache may still know an erased word's id
)

# The term vectors: token sequences of consecutive slots, as little-endian int32 word ids.
# Each version of a document gets the next slot, so blocks are only appended, or have a slot emptied.
blocks = Table(
    "blocks",
    metadata,
    Column("first_slot", Integer, primary_key=True, autoincrement=False),
    required("position", Integer),  # tokens stored before this block, erased ones included
    required("revision", ForeignKey("revisions.number")),  # of its last change
    required("tokens", LargeBinary),
    Index(None, "position", "revision"),
)

retired_slots = Table(
    "retired_slots", metadata, Column("slot", Integer, primary_key=True, autoincrement=False)
)

groups = Table(
    "groups",
    metadata,
    Column("id", Integer, primary_key=True),
    required("name", Text, unique=True),
    required("kind", Text),
)

# Rows are never deleted: a deleted or merged category is retired, and its labels stay in the history.
categories = Table(
    "categories",
    metadata,
    Column("id", Integer, primary_key=True),
    required("group_id", ForeignKey("groups.id")),
    required("name", Text),
    required("retired", Boolean),
    Column("merged_into", ForeignKey("categories.id")),
    required("pinned", Boolean),  # a session or a host needs it, so undo does not remove it
    Index("ix_categories_name", "group_id", "name", unique=True, sqlite_where=text("retired = 0")),
)

actions = Table(
    "actions",
    metadata,
    Column("id", Integer, primary_key=True),
    required("kind", Text),
    required("summary", Text),
    required("who", Text, index=True),
    required("at", Text),
    Column("undone_by", ForeignKey("actions.id")),
    Column("part_of", ForeignKey("actions.id")),  # the step that brought it, such as applying a dump
)

category_changes = Table(
    "category_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    required("action_id", ForeignKey("actions.id"), index=True),
    required("category_id", ForeignKey("categories.id")),
    required("change", Text),  # created, renamed, merged or retired
    required("old_name", Text),
    Column("new_name", Text),  # null if schema 0001 had the change undone, and so lost its result
    Column("merged_into", ForeignKey("categories.id")),
)

offers = Table(
    "offers",
    metadata,
    Column("id", Integer, primary_key=True),
    required("document_key", ForeignKey("documents.key"), index=True),
    required("group_id", ForeignKey("groups.id")),
    Column("session", ForeignKey("categories.id")),  # the category being isolated; null for the queue
    required("reason", Text),
    Column("best", ForeignKey("categories.id")),
    Column("runner_up", ForeignKey("categories.id")),
    Column("score", Float),
    required("details", Text),
    required("at", Text),
    Column("skipped_by", ForeignKey("actions.id")),
    Index("ix_offers_skipped", "skipped_by", sqlite_where=text("skipped_by IS NOT NULL")),
)

# Append-only. What stands is the replay of the rows whose action is not undone.
labels = Table(
    "labels",
    metadata,
    Column("id", Integer, primary_key=True),
    required("action_id", ForeignKey("actions.id"), index=True),
    required("document_key", ForeignKey("documents.key"), index=True),
    required("group_id", ForeignKey("groups.id")),
    Column("category_id", ForeignKey("categories.id")),
    required("verdict", Text),  # is, is not, none, or cleared
    required("origin", Text),  # person, import or host
    Column("offer_id", ForeignKey("offers.id")),
    # A second opinion from a dump. It is replayed first, so that the collection's own labels outrank it.
    required("yields", Boolean, server_default=false()),
)

# Append-only: an action opened or settled a conflict between people.
conflicts = Table(
    "conflicts",
    metadata,
    Column("id", Integer, primary_key=True),
    required("action_id", ForeignKey("actions.id")),
    required("document_key", ForeignKey("documents.key"), index=True),
    required("group_id", ForeignKey("groups.id")),
    Column("category_id", ForeignKey("categories.id")),  # the tag in dispute; null in an exclusive group
    required("is_open", Boolean),
)

acceptances = Table(
    "acceptances",
    metadata,
    Column("action_id", ForeignKey("actions.id"), primary_key=True),
    Column("document_key", ForeignKey("documents.key"), primary_key=True),
    Column("category_id", ForeignKey("categories.id"), primary_key=True),
)
