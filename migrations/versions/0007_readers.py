"""Note which readers read each file, keep mail threads, and tell a file's creation day from its date."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_GENERATED = ("pdf", "docx", "docm", "dotx", "pptx", "pptm", "ppsx", "odt", "odp")


def upgrade() -> None:
    op.add_column(
        "source_files", sa.Column("reader_version", sa.Integer(), nullable=False, server_default="0")
    )
    op.create_table(
        "message_links",
        sa.Column("document_key", sa.Integer(), sa.ForeignKey("documents.key"), primary_key=True),
        sa.Column("message_id", sa.Text(), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_message_links_message_id"), "message_links", ["message_id"])

    has_extension = " OR ".join(f"source LIKE '%.{extension}'" for extension in _GENERATED)
    renamed = op.get_bind().exec_driver_sql(
        f"""
        UPDATE documents
        SET metadata = json_remove(json_set(metadata, '$.created', json_extract(metadata, '$.date')), '$.date')
        WHERE json_extract(metadata, '$.date') IS NOT NULL AND ({has_extension})
        AND key IN (SELECT document_key FROM source_records WHERE mark IS NULL)
        """
    )
    if renamed.rowcount:
        op.execute("INSERT OR IGNORE INTO metadata_fields (name) VALUES ('created')")
