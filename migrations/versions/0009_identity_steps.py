"""Let joins and splits be undone."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    references = {"action_id": "actions.id", "document_key": "documents.key", "target_key": "documents.key"}
    op.create_table(
        "identity_changes",
        *(sa.Column(name, sa.Integer(), nullable=False) for name in references),
        sa.Column("before", sa.Text(), nullable=False),
        sa.Column("after", sa.Text(), nullable=False),
        *(
            sa.ForeignKeyConstraint([name], [target], name=op.f(f"fk_identity_changes_{name}"))
            for name, target in references.items()
        ),
        sa.PrimaryKeyConstraint("action_id", "document_key", name=op.f("pk_identity_changes")),
    )
