"""Back a whole collection up, and bring it back."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import get_args

from docman import config
from docman.errors import InputError, NotFoundError, StoreError
from docman.importing import removal
from docman.store import Database, backups, drafts, hosts, migrate, sources, uploads, verify
from docman.store.database import FILE_NAME, UnusableError
from docman.types.backup import Backup, Restored
from docman.types.documents import Progress
from docman.workspace import Workspace, locks
from docman.workspace.folder import refuse_foreign_cache

_SQLITE_HEADER = b"SQLite format 3\0"
_TEXT_ENDINGS = (".json", ".ndjson", ".csv", ".tsv", ".txt", ".xlsx")
_DATABASE_FILES = tuple(FILE_NAME + ending for ending in ("", "-wal", "-shm", "-journal"))


def checked_target(workspace: Workspace, path: Path, *, overwrite: bool) -> Path:
    """The resolved path for a backup or a dump. Raises if writing there would destroy something."""
    target, folder = path.resolve(), workspace.folder.resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it, such as {path / 'backup.db'}.")
    is_in_own_folder = folder / "cache" in target.parents or folder / uploads.FOLDER in target.parents
    if target.name in _DATABASE_FILES or target == folder / config.FILE_NAME or is_in_own_folder:
        raise InputError(f"{path} is the name of a collection's own file. Choose another.")
    if target.exists():
        with workspace.database.read() as db:
            if not target.is_file() or sources.is_source(db, str(target)):
                raise InputError(f"{path} is a device, or a file that documents came from. Choose another.")
        if not overwrite:
            raise InputError(f"{path} already exists. Choose another name, or give --overwrite.")
    return target


def back_up(workspace: Workspace, path: Path, *, overwrite: bool) -> Backup:
    if path.suffix.lower() in _TEXT_ENDINGS:
        raise InputError(
            f"A whole backup is a database with every text, and no {path.suffix} file. Name it {path.stem}.db, "
            f"or {path.stem}.jsonl for a dump of the labels. For a table, use `docman export`."
        )
    target = checked_target(workspace, path, overwrite=overwrite)
    with backups.backing_up(workspace.database, target, partial(workspace.progress, "Backing up")) as draft:
        uploads.pack(uploads.folder_of(workspace.folder), draft)
        with closing(Database(draft, 0, shown_as=workspace.database.path)) as copy:
            return _verified(
                copy, path, "No backup was written. A dump (FILE.jsonl) may still save the labels"
            )


def restore(path: Path, folder: Path, *, replace: bool, progress: Progress) -> Restored:
    """Nothing is touched until a copy of the backup has been verified, and upgraded if need be."""
    _check_source(path, folder)
    if not (folder / FILE_NAME).exists():
        refuse_foreign_cache(folder)
    elif not replace:
        raise InputError(
            f"There is a collection in {folder}. Restore into another folder, "
            f"or give --replace, which keeps a copy of it in {folder / backups.KEPT_FOLDER}."
        )
    wait_seconds = config.load(folder).store.wait_seconds
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"Cannot make {folder}: {error.strerror}. Choose another folder.") from None
    database_path = folder / FILE_NAME
    with (
        _exclusive_use(folder),
        drafts.explaining_failure(database_path),
        drafts.beside(database_path) as draft,
    ):
        draft.touch(mode=0o600)
        shutil.copyfile(path, draft)
        with closing(Database(draft, wait_seconds, shown_as=path)) as copy:
            migrate.prepare(copy, back_up=False)
            backup = _verified(copy, path, "Nothing was restored. Try an earlier backup")
            settings = backups.take_settings(copy)
            with copy.write() as db:
                hosts.set_restored(db, True)
            uploads.restore(copy, folder)
            kept = _overwrite_in_place(folder, copy, wait_seconds, progress)
        if kept is None:
            kept = _set_aside(folder, settings)
            drafts.put_in_place(draft, database_path)
    if settings is not None:
        with drafts.replacing_privately(folder / config.FILE_NAME) as draft:
            draft.write_bytes(settings)
    if (folder / "cache").exists():
        with closing(Workspace(folder, create=False, who="", progress=progress)) as workspace:
            removal.erase_traces(workspace)
    return Restored(backup, kept)


def _check_source(path: Path, folder: Path) -> None:
    if not path.is_file():
        raise NotFoundError(f"There is no file {path}. Name one that `docman backup` wrote.")
    # Opening a database that is in use would also release this process's locks on it.
    if path.with_name(path.name + "-wal").exists() or path.resolve() == (folder / FILE_NAME).resolve():
        raise InputError(f"{path} is a collection's own database. Make a copy of it with `docman backup`.")
    try:
        with path.open("rb") as file:
            header = file.read(len(_SQLITE_HEADER))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if header != _SQLITE_HEADER:
        raise InputError(
            f"{path} is not a backup. Name a file that `docman backup` wrote; a dump's name ends in .jsonl."
        )


@contextmanager
def _exclusive_use(folder: Path) -> Iterator[None]:
    """Keep imports and syncs out: they remember document keys, which mean other documents after a restore."""
    with ExitStack() as held:
        for activity in get_args(locks.Activity):
            if (lock := locks.take(folder, activity, 0)) is None:
                raise StoreError(
                    f"An import, a sync or a restore is at work in {folder}. Try again after it."
                )
            held.enter_context(lock)
        drafts.discard_abandoned(folder)
        yield


def _verified(copy: Database, path: Path, advice: str) -> Backup:
    """What a copy holds. Raises, with `advice`, if it is damaged."""
    with copy.read() as db:
        if problems := verify.structure(db):
            raise StoreError(f"{copy.shown_as} is damaged. {problems[0]}\n{advice}.")
        return Backup(path, *verify.counts(db))


def _overwrite_in_place(folder: Path, copy: Database, wait_seconds: float, progress: Progress) -> Path | None:
    """Restore through SQLite, so that running programs see the new content.

    Returns the backup of the old content, or None if there is no usable database to overwrite.
    """
    if not (folder / FILE_NAME).exists():
        return None
    try:
        with closing(Database(folder / FILE_NAME, wait_seconds)) as database:
            with database.read() as db:
                migrate.stored_version(database, db)
            return backups.overwrite(database, copy, partial(progress, "Restoring"))
    except UnusableError:
        return None


def _set_aside(folder: Path, settings: bytes | None) -> Path | None:
    """Move away the files that are in a restored collection's way: a stray log would damage it."""
    in_the_way = [folder / name for name in _DATABASE_FILES if (folder / name).exists()]
    own_settings = folder / config.FILE_NAME
    if settings is not None and own_settings.exists() and own_settings.read_bytes() != settings:
        in_the_way.append(own_settings)
    if not in_the_way:
        return None
    kept = backups.kept_path(folder, "before-restore")
    kept.mkdir(mode=0o700)
    for file in in_the_way:
        file.rename(kept / file.name)
    return kept
