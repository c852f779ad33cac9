"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("undone_by", sa.Integer(), nullable=True),
        sa.Column("part_of", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["part_of"], ["actions.id"], name=op.f("fk_actions_part_of")),
        sa.ForeignKeyConstraint(["undone_by"], ["actions.id"], name=op.f("fk_actions_undone_by")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_actions")),
    )
    op.create_index(op.f("ix_actions_who"), "actions", ["who"], unique=False)
    op.create_table(
        "documents",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("own_id", sa.Text(), nullable=True),
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("metadata", sa.Text(), nullable=False),
        sa.Column("slot", sa.Integer(), nullable=True),
        sa.Column("repeated", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_documents")),
        sa.UniqueConstraint("id", name=op.f("uq_documents_id")),
        sa.UniqueConstraint("slot", name=op.f("uq_documents_slot")),
    )
    op.create_index(op.f("ix_documents_content_hash"), "documents", ["content_hash"], unique=False)
    op.create_index(
        "ix_documents_repeated",
        "documents",
        ["content_hash", "key", "slot"],
        unique=False,
        sqlite_where=sa.text("repeated = 1"),
    )
    op.create_index(op.f("ix_documents_source_own_id"), "documents", ["source", "own_id"], unique=False)
    op.create_table(
        "groups",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_groups")),
        sa.UniqueConstraint("name", name=op.f("uq_groups_name")),
    )
    op.create_table(
        "host",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("token_file", sa.Text(), nullable=True),
        sa.Column("groups", sa.Text(), nullable=False),
        sa.Column("ignored", sa.Text(), nullable=False),
        sa.Column("learn_from_inbox", sa.Boolean(), nullable=False),
        sa.Column("write_back", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("source", name=op.f("pk_host")),
    )
    op.create_table(
        "host_runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_host_runs")),
    )
    op.create_table(
        "metadata_fields",
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_metadata_fields")),
    )
    op.create_table(
        "retired_slots",
        sa.Column("slot", sa.Integer(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("slot", name=op.f("pk_retired_slots")),
    )
    op.create_table(
        "revisions",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("slots", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_revisions")),
    )
    op.create_table(
        "source_files",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=True),
        sa.Column("columns", sa.Text(), nullable=False),
        sa.Column("target", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_source_files")),
        sa.UniqueConstraint("path", name=op.f("uq_source_files_path")),
    )
    op.create_table(
        "words",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("stem", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_words")),
        sa.UniqueConstraint("word", name=op.f("uq_words_word")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_words_stem"), "words", ["stem"], unique=False)
    op.create_table(
        "blocks",
        sa.Column("first_slot", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["revision"], ["revisions.number"], name=op.f("fk_blocks_revision")),
        sa.PrimaryKeyConstraint("first_slot", name=op.f("pk_blocks")),
    )
    op.create_index(op.f("ix_blocks_position_revision"), "blocks", ["position", "revision"], unique=False)
    op.create_table(
        "categories",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("group_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("merged_into", sa.Integer(), nullable=True),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name=op.f("fk_categories_group_id")),
        sa.ForeignKeyConstraint(["merged_into"], ["categories.id"], name=op.f("fk_categories_merged_into")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_categories")),
    )
    op.create_index(
        "ix_categories_name",
        "categories",
        ["group_id", "name"],
        unique=True,
        sqlite_where=sa.text("retired = 0"),
    )
    op.create_table(
        "host_writes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("host_category", sa.Text(), nullable=False),
        sa.Column("present", sa.Boolean(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_key"], ["documents.key"], name=op.f("fk_host_writes_document_key")
        ),
        sa.ForeignKeyConstraint(["run_id"], ["host_runs.id"], name=op.f("fk_host_writes_run_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_host_writes")),
    )
    op.create_index(op.f("ix_host_writes_pending"), "host_writes", ["pending"], unique=False)
    op.create_index(op.f("ix_host_writes_run_id"), "host_writes", ["run_id"], unique=False)
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("group_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("labeled", sa.Integer(), nullable=False),
        sa.Column("filed", sa.Integer(), nullable=False),
        sa.Column("precision", sa.Float(), nullable=True),
        sa.Column("precision_low", sa.Float(), nullable=True),
        sa.Column("precision_high", sa.Float(), nullable=True),
        sa.Column("checks", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name=op.f("fk_runs_group_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
    )
    op.create_index(op.f("ix_runs_group_id"), "runs", ["group_id"], unique=False)
    op.create_table(
        "source_records",
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=True),
        sa.Column("gone", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_key"], ["documents.key"], name=op.f("fk_source_records_document_key")
        ),
        sa.ForeignKeyConstraint(["file_id"], ["source_files.id"], name=op.f("fk_source_records_file_id")),
        sa.PrimaryKeyConstraint("document_key", name=op.f("pk_source_records")),
    )
    op.create_index(op.f("ix_source_records_file_id"), "source_records", ["file_id"], unique=False)
    op.create_table(
        "source_skips",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("line", sa.Integer(), nullable=True),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["file_id"], ["source_files.id"], name=op.f("fk_source_skips_file_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_source_skips")),
    )
    op.create_index(op.f("ix_source_skips_file_id"), "source_skips", ["file_id"], unique=False)
    op.create_table(
        "texts",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["key"], ["documents.key"], name=op.f("fk_texts_key")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_texts")),
    )
    op.create_table(
        "acceptances",
        sa.Column("action_id", sa.Integer(), nullable=False),
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("category_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["action_id"], ["actions.id"], name=op.f("fk_acceptances_action_id")),
        sa.ForeignKeyConstraint(["category_id"], ["categories.id"], name=op.f("fk_acceptances_category_id")),
        sa.ForeignKeyConstraint(
            ["document_key"], ["documents.key"], name=op.f("fk_acceptances_document_key")
        ),
        sa.PrimaryKeyConstraint("action_id", "document_key", "category_id", name=op.f("pk_acceptances")),
    )
    op.create_table(
        "category_changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("action_id", sa.Integer(), nullable=False),
        sa.Column("category_id", sa.Integer(), nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("old_name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["action_id"], ["actions.id"], name=op.f("fk_category_changes_action_id")),
        sa.ForeignKeyConstraint(
            ["category_id"], ["categories.id"], name=op.f("fk_category_changes_category_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_category_changes")),
    )
    op.create_index(op.f("ix_category_changes_action_id"), "category_changes", ["action_id"], unique=False)
    op.create_table(
        "host_categories",
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("host_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("category_id", sa.Integer(), nullable=True),
        sa.Column("reviews", sa.Text(), nullable=True),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["category_id"], ["categories.id"], name=op.f("fk_host_categories_category_id")
        ),
        sa.PrimaryKeyConstraint("field", "host_id", name=op.f("pk_host_categories")),
    )
    op.create_table(
        "host_documents",
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("host_id", sa.Text(), nullable=False),
        sa.Column("birth", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("editable", sa.Boolean(), nullable=False),
        sa.Column("marks", sa.Text(), nullable=False),
        sa.Column("asked_tag", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["asked_tag"], ["categories.id"], name=op.f("fk_host_documents_asked_tag")),
        sa.ForeignKeyConstraint(
            ["document_key"], ["documents.key"], name=op.f("fk_host_documents_document_key")
        ),
        sa.PrimaryKeyConstraint("document_key", name=op.f("pk_host_documents")),
    )
    op.create_index(
        op.f("ix_host_documents_host_id_birth"), "host_documents", ["host_id", "birth"], unique=True
    )
    op.create_table(
        "host_doubts",
        sa.Column("group_id", sa.Integer(), nullable=False),
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("category_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["category_id"], ["categories.id"], name=op.f("fk_host_doubts_category_id")),
        sa.ForeignKeyConstraint(
            ["document_key"], ["documents.key"], name=op.f("fk_host_doubts_document_key")
        ),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name=op.f("fk_host_doubts_group_id")),
        sa.PrimaryKeyConstraint("group_id", "document_key", "category_id", name=op.f("pk_host_doubts")),
    )
    op.create_table(
        "offers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("group_id", sa.Integer(), nullable=False),
        sa.Column("session", sa.Integer(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("best", sa.Integer(), nullable=True),
        sa.Column("runner_up", sa.Integer(), nullable=True),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("details", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("skipped_by", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["best"], ["categories.id"], name=op.f("fk_offers_best")),
        sa.ForeignKeyConstraint(["document_key"], ["documents.key"], name=op.f("fk_offers_document_key")),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name=op.f("fk_offers_group_id")),
        sa.ForeignKeyConstraint(["runner_up"], ["categories.id"], name=op.f("fk_offers_runner_up")),
        sa.ForeignKeyConstraint(["session"], ["categories.id"], name=op.f("fk_offers_session")),
        sa.ForeignKeyConstraint(["skipped_by"], ["actions.id"], name=op.f("fk_offers_skipped_by")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_offers")),
    )
    op.create_index(op.f("ix_offers_document_key"), "offers", ["document_key"], unique=False)
    op.create_index(
        "ix_offers_skipped",
        "offers",
        ["skipped_by"],
        unique=False,
        sqlite_where=sa.text("skipped_by IS NOT NULL"),
    )
    op.create_table(
        "queue_items",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("best", sa.Integer(), nullable=True),
        sa.Column("runner_up", sa.Integer(), nullable=True),
        sa.Column("margin", sa.Float(), nullable=False),
        sa.Column("candidates", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["best"], ["categories.id"], name=op.f("fk_queue_items_best")),
        sa.ForeignKeyConstraint(
            ["document_key"], ["documents.key"], name=op.f("fk_queue_items_document_key")
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_queue_items_run_id")),
        sa.ForeignKeyConstraint(["runner_up"], ["categories.id"], name=op.f("fk_queue_items_runner_up")),
        sa.PrimaryKeyConstraint("run_id", "position", name=op.f("pk_queue_items")),
    )
    op.create_table(
        "sessions",
        sa.Column("category_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("started_at", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["category_id"], ["categories.id"], name=op.f("fk_sessions_category_id")),
        sa.PrimaryKeyConstraint("category_id", name=op.f("pk_sessions")),
    )
    op.create_table(
        "labels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("action_id", sa.Integer(), nullable=False),
        sa.Column("document_key", sa.Integer(), nullable=False),
        sa.Column("group_id", sa.Integer(), nullable=False),
        sa.Column("category_id", sa.Integer(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("offer_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["action_id"], ["actions.id"], name=op.f("fk_labels_action_id")),
        sa.ForeignKeyConstraint(["category_id"], ["categories.id"], name=op.f("fk_labels_category_id")),
        sa.ForeignKeyConstraint(["document_key"], ["documents.key"], name=op.f("fk_labels_document_key")),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name=op.f("fk_labels_group_id")),
        sa.ForeignKeyConstraint(["offer_id"], ["offers.id"], name=op.f("fk_labels_offer_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_labels")),
    )
    op.create_index(op.f("ix_labels_action_id"), "labels", ["action_id"], unique=False)
    op.create_index(op.f("ix_labels_document_key"), "labels", ["document_key"], unique=False)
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
    op.execute("INSERT INTO groups (name, kind) VALUES ('default', 'exclusive'), ('tags', 'tags')")
