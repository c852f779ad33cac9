"""Keep both labels when two people disagree. Labels that replaced another's before count as settled."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("labels", sa.Column("yields", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "conflicts",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("action_id", sa.Integer(), sa.ForeignKey("actions.id"), nullable=False),
        sa.Column("document_key", sa.Integer(), sa.ForeignKey("documents.key"), nullable=False),
        sa.Column("group_id", sa.Integer(), sa.ForeignKey("groups.id"), nullable=False),
        sa.Column("category_id", sa.Integer(), sa.ForeignKey("categories.id"), nullable=True),
        sa.Column("is_open", sa.Boolean(), nullable=False),
    )
    op.create_index(op.f("ix_conflicts_document_key"), "conflicts", ["document_key"])
