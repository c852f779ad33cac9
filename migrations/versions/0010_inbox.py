"""Remember of a host what its inbox, docman's notes, a restore and a disconnection need."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("host", sa.Column("connected", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("host", sa.Column("restored", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column(
        "host_categories", sa.Column("created", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column(
        "host_documents", sa.Column("inbox", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("host_documents", sa.Column("owner", sa.Text(), nullable=True))
    op.add_column("host_documents", sa.Column("note", sa.Text(), nullable=False, server_default=""))
