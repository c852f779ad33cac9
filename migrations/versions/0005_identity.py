"""Joined and excluded documents, questions of identity, and the context in content hashes."""

import json

import sqlalchemy as sa
from alembic import op

from docman.text.content import context_suffix  # part of the stored format, so it never changes

revision = "0005"
down_revision = "0004"


def _document(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), nullable=False)


def _refers_to(table: str, column: str, target: str = "documents.key") -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=op.f(f"fk_{table}_{column}"))


def upgrade() -> None:
    op.create_table(
        "joins",
        _document("document_key"),
        _document("target_key"),
        sa.Column("content", sa.Text(), nullable=True),
        _refers_to("joins", "document_key"),
        _refers_to("joins", "target_key"),
        sa.PrimaryKeyConstraint("document_key", name=op.f("pk_joins")),
    )
    op.create_index(op.f("ix_joins_target_key"), "joins", ["target_key"])
    op.create_table(
        "exclusions",
        _document("document_key"),
        sa.Column("sketch", sa.LargeBinary(), nullable=True),
        _refers_to("exclusions", "document_key"),
        sa.PrimaryKeyConstraint("document_key", name=op.f("pk_exclusions")),
    )
    op.create_table(
        "identity_questions",
        _document("old_key"),
        _document("new_key"),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("different", sa.Boolean(), nullable=False),
        _refers_to("identity_questions", "old_key"),
        _refers_to("identity_questions", "new_key"),
        sa.PrimaryKeyConstraint("old_key", "new_key", name=op.f("pk_identity_questions")),
    )
    op.create_table(
        "inheritances",
        _document("heir_key"),
        sa.Column("action_id", sa.Integer(), nullable=False),
        _document("origin_key"),
        _refers_to("inheritances", "heir_key"),
        _refers_to("inheritances", "action_id", "actions.id"),
        _refers_to("inheritances", "origin_key"),
        sa.PrimaryKeyConstraint("heir_key", "action_id", name=op.f("pk_inheritances")),
    )
    # A removed document whose file still has it can only have been removed by a person.
    op.execute(
        "INSERT INTO exclusions (document_key) SELECT key FROM documents "
        "JOIN source_records ON document_key = key WHERE slot IS NULL AND NOT gone"
    )
    _add_contexts(op.get_bind())


def _add_contexts(db: sa.Connection) -> None:
    rows = db.exec_driver_sql(
        """SELECT key, metadata, text != '' FROM documents JOIN texts USING (key)
        WHERE instr(metadata, '"from"') OR instr(metadata, '"to"') OR instr(metadata, '"doi"')"""
    )
    suffixes = (
        (context_suffix(json.loads(fields), has_text=has_text), key) for key, fields, has_text in rows
    )
    if changes := [(suffix, key) for suffix, key in suffixes if suffix]:
        db.exec_driver_sql("UPDATE documents SET content_hash = content_hash || ? WHERE key = ?", changes)
