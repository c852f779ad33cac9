"""The files that documents came from."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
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
