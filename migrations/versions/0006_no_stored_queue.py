"""Drop the stored queue. It was derived from the labels, and the queue is now always chosen afresh."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.drop_table("queue_items")
