"""Verify a collection's database and cache, and report the versions of docman and its libraries."""

import os
import platform
import sqlite3
import stat
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

from docman.space import array_cache
from docman.store import backups, migrate, verify
from docman.store.database import UnusableError
from docman.store.dump import records
from docman.types.backup import Checked
from docman.workspace import Workspace

_LIBRARIES = ("SQLAlchemy", "alembic", "numpy", "scipy", "scikit-learn", "whoosh-reloaded", "PyStemmer")


def check(workspace: Workspace) -> Checked:
    remarks = [
        *_discard_damaged_cache(workspace),
        *_permission_remarks(workspace),
        *_old_backup_remarks(workspace.folder),
    ]
    return Checked(_versions(), tuple(_database_problems(workspace)), tuple(remarks))


def _versions() -> dict[str, str]:
    return {
        "docman": version("docman"),
        "schema": migrate.known_versions()[-1],
        "cache format": str(array_cache.FORMAT),
        "dump format": str(records.VERSION),
        "Python": platform.python_version(),
        "SQLite": sqlite3.sqlite_version,
        **{name: version(name) for name in _LIBRARIES},
    }


def _database_problems(workspace: Workspace) -> list[str]:
    try:
        with workspace.database.read() as db:
            if problems := verify.structure(db):
                return problems
            return verify.content(db, partial(workspace.progress, "Checking the texts"))
    except UnusableError as error:  # some damage stops even SQLite's own check
        return [str(error)]


def _discard_damaged_cache(workspace: Workspace) -> Iterator[str]:
    """Delete the parts whose checksums fail. An outdated part is never used, so it needs no remark."""
    for part in sorted(filter(Path.is_dir, workspace.cache.glob("*"))):
        if array_cache.exclusively(part, partial(_discard_if_damaged, part)):
            yield f"{part} was damaged or of another format, and has been deleted. It is built again when it is needed."


def _discard_if_damaged(part: Path) -> bool:
    if damaged := not array_cache.sound(part):
        array_cache.discard([part])
    return damaged


def _permission_remarks(workspace: Workspace) -> Iterator[str]:
    if os.name != "posix":  # Windows has access lists instead, which files inherit from their folder
        return
    if not _has_any_mode(workspace.folder, stat.S_IXGRP | stat.S_IXOTH):  # others cannot enter the folder
        return
    for path in (workspace.database.path, workspace.cache, workspace.folder / backups.KEPT_FOLDER):
        if _has_any_mode(path, stat.S_IRGRP | stat.S_IROTH):
            yield f"Other users of this computer can read {path}. `chmod go-rwx` on it stops that."


def _has_any_mode(path: Path, bits: int) -> bool:
    return path.exists() and bool(path.stat().st_mode & bits)


def _old_backup_remarks(folder: Path) -> Iterator[str]:
    if any((folder / backups.KEPT_FOLDER).glob("*")):
        yield (
            f"{folder / backups.KEPT_FOLDER} holds copies from before an upgrade or a restore, with any documents "
            "that were removed since. Delete them when you no longer need them."
        )
