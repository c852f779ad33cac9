"""A later release's migration, for tests of upgrading."""

import shutil

from docman.config import packaged
from docman.store import migrate

LATER = "9000"
# Copies a table that many others refer to, as most changes in SQLite must.
_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision = "{revision}"
down_revision = "{previous}"


def upgrade():
    op.create_table("moods", sa.Column("name", sa.Text()))
    for table in ("groups", "actions", "labels"):
        with op.batch_alter_table(table, recreate="always") as batch:
            batch.create_check_constraint(f"positive_{{table}}", "id > 0")
    op.execute("UPDATE actions SET who = 'upgraded ' || who")
    op.execute({last_step!r})
"""


def later_release(folder, last_step="INSERT INTO moods VALUES ('calm')"):
    """Make migrations that go one further, and return what is to stand in for `migrate.packaged`."""
    shutil.copytree(packaged("migrations"), folder / "migrations", dirs_exist_ok=True)
    text = _MIGRATION.format(revision=LATER, previous=migrate.known_versions()[-1], last_step=last_step)
    (folder / "migrations" / "versions" / f"{LATER}_later.py").write_text(text)
    return folder.joinpath
