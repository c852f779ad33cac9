"""Keep the result of each change to a category, so that it can be undone out of order and redone."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_STANDS = "(SELECT undone_by FROM actions WHERE actions.id = {}.action_id) IS NULL"


def upgrade() -> None:
    with op.batch_alter_table("category_changes") as table:
        table.add_column(sa.Column("new_name", sa.Text(), nullable=True))
        table.add_column(sa.Column("merged_into", sa.Integer(), nullable=True))
        table.create_foreign_key(
            op.f("fk_category_changes_merged_into"), "categories", ["merged_into"], ["id"]
        )
    # A change led to the name that the next one found, or else to the present one.
    # The result of an undone change is lost, and stays null.
    op.execute(f"""
        UPDATE category_changes SET
            new_name = coalesce(
                (SELECT next.old_name FROM category_changes AS next
                 WHERE next.category_id = category_changes.category_id AND next.id > category_changes.id
                   AND {_STANDS.format("next")}
                 ORDER BY next.id LIMIT 1),
                (SELECT name FROM categories WHERE categories.id = category_id)
            ),
            merged_into = (
                SELECT categories.merged_into FROM categories WHERE categories.id = category_id AND change = 'retired'
            )
        WHERE {_STANDS.format("category_changes")}
    """)
