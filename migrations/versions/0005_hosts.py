"""Connected document managers."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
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
