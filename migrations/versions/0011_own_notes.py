"""Let a document have a note outside any session."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    with op.batch_alter_table("session_notes") as table:
        table.alter_column("session", nullable=True)
