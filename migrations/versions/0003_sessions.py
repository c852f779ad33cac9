"""Isolation sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("category_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("started_at", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["category_id"], ["categories.id"], name=op.f("fk_sessions_category_id")),
        sa.PrimaryKeyConstraint("category_id", name=op.f("pk_sessions")),
    )
    op.create_table(
        "session_endings",
        sa.Column("action_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("session", sa.Integer(), nullable=False),
        sa.Column("slots", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["action_id"], ["actions.id"], name=op.f("fk_session_endings_action_id")),
        sa.ForeignKeyConstraint(
            ["session"], ["sessions.category_id"], name=op.f("fk_session_endings_session")
        ),
        sa.PrimaryKeyConstraint("action_id", name=op.f("pk_session_endings")),
    )
    op.create_table(
        "session_notes",
        sa.Column("action_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("session", sa.Integer(), nullable=False),
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["action_id"], ["actions.id"], name=op.f("fk_session_notes_action_id")),
        sa.ForeignKeyConstraint(
            ["document_key"], ["documents.key"], name=op.f("fk_session_notes_document_key")
        ),
        sa.ForeignKeyConstraint(["session"], ["sessions.category_id"], name=op.f("fk_session_notes_session")),
        sa.PrimaryKeyConstraint("action_id", name=op.f("pk_session_notes")),
    )
    op.create_table(
        "session_queries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("session", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["session"], ["sessions.category_id"], name=op.f("fk_session_queries_session")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_session_queries")),
    )
