"""Let people correct a document's date. The other dates are derived from the documents on first need."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "date_corrections",
        sa.Column("action_id", sa.Integer(), sa.ForeignKey("actions.id"), primary_key=True),
        sa.Column("document_key", sa.Integer(), sa.ForeignKey("documents.key"), primary_key=True),
        sa.Column("date", sa.Date(), nullable=True),
    )
    op.create_index(op.f("ix_date_corrections_document_key"), "date_corrections", ["document_key"])
