"""Export a query's documents, whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from docman.errors import InputError
from docman.exporting import arranging, mail, rows
from docman.exporting.columns import DecisionColumns
from docman.exporting.layout import Layout
from docman.exporting.rows import Row, Table
from docman.exporting.tables import WRITERS
from docman.labels import opinions
from docman.store import categories, documents, drafts, sources
from docman.types.exports import Exported
from docman.workspace import Workspace

_MAIL_ENDINGS = ("mbox", "eml")


def to_file(
    workspace: Workspace,
    path: Path,
    query: str | None,
    group: str | None,
    category: str | None,
    overwrite: bool,
) -> Exported:
    path = arranging.checked_target(workspace, path)
    ending = path.suffix[1:].lower()
    if ending not in (*WRITERS, *_MAIL_ENDINGS):
        kinds = ", ".join(f".{one}" for one in (*WRITERS, *_MAIL_ENDINGS))
        raise InputError(f"{path.name} must end in one of {kinds}. For a folder, give --folders or --eml.")
    with workspace.database.read() as db:
        if sources.is_source(db, str(path)):
            raise InputError(f"Documents were read from {path}, so it is never changed. Choose another name.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or give --overwrite.")
    if ending in WRITERS:
        return _to_table(workspace, path, query, group, category)
    if group or category:
        raise InputError(
            "Messages are handed over as they are. Choose them with a query, such as label:NAME."
        )
    return _to_mail(workspace, path, query, mail.write_mbox if ending == "mbox" else mail.write_one)


def to_eml_files(workspace: Workspace, path: Path, query: str | None) -> Exported:
    return _to_mail(workspace, _new_folder(workspace, path), query, mail.write_folder)


def to_folders(
    workspace: Workspace, path: Path, query: str | None, group: str | None, links: bool
) -> Exported:
    path = _new_folder(workspace, path)
    places = Layout.by_category(workspace, group).places(rows.chosen_keys(workspace, query))
    with _draft(path) as draft:
        draft.mkdir()
        arranged = arranging.fill(workspace, draft, places, links=links, is_kept_sorted=False)
    return Exported(str(path), arranged.documents, 0, None, as_text=arranged.as_text)


def _to_table(
    workspace: Workspace, path: Path, query: str | None, group: str | None, category: str | None
) -> Exported:
    keys = rows.chosen_keys(workspace, query)
    columns = DecisionColumns(workspace, group, category)
    # One view of the documents, so that the count and the fields are those of the rows.
    with workspace.database.read() as db, _draft(path) as draft:
        count = len(set(keys) - documents.removed_keys(db))
        found = (
            Row(one, cells) for key, one in rows.read(workspace, db, keys) for cells in columns.rows(key)
        )
        cut = WRITERS[path.suffix[1:].lower()](
            draft, Table(found, columns.names, sources.field_names_of(db, keys))
        )
        groups = categories.all_groups(db) if "opinions" in columns.names else []
        agreement = [one for row in groups for one in opinions.agreement(workspace, None, row.name)]
    return Exported(str(path), count, cut, columns.screened_for, tuple(agreement))


def _to_mail(workspace: Workspace, path: Path, query: str | None, write: mail.Writer) -> Exported:
    keys = rows.chosen_keys(workspace, query)
    with _draft(path) as draft:
        written = write(draft, mail.messages(workspace, keys))
        if not written:
            raise InputError(
                f"None of the {len(keys):,} documents is a message whose mail file is still there. "
                "Add the mail again, or export to a table."
            )
    left_out = workspace.ids([key for key in keys if key not in written])
    return Exported(str(path), len(written), 0, None, left_out=tuple(left_out))


def _new_folder(workspace: Workspace, path: Path) -> Path:
    path = arranging.checked_target(workspace, path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists. Choose a folder that is new or empty.")
    return path


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A name to write under, which becomes `path` only if all goes well. A replaced file keeps its mode."""
    try:
        with drafts.replacing(path) as draft:
            yield draft
            if path.is_file():
                shutil.copymode(path, draft)
    except OSError as error:
        raise InputError(f"Cannot export to {path}: {error.strerror}. Nothing was written.") from None
