"""Follows folders that were renamed or moved, before any of their files is read.

The stored files take their new paths. From then on, an edited or deleted file in such a folder is like
one in a folder that stayed where it was.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from docman.importing.walking import FoundFile, is_gone, size_in
from docman.store import Connection, sources
from docman.store.sources import File

Steps = tuple[str, ...]

_MAX_NAMESAKES = 5  # a name that more of the vanished files have, such as index.html, points to none


def vanished_namesakes(db: Connection, paths: Sequence[str]) -> dict[str, dict[str, File]]:
    """For each path, the stored files of the same name that are no longer where they were."""
    by_name: defaultdict[str, dict[str, File]] = defaultdict(dict)
    for path, file in sources.files_named(db, {_name(path) for path in paths}).items():
        if is_gone(path):
            by_name[_name(path)][path] = file
    return {path: found for path in paths if 0 < len(found := by_name[_name(path)]) <= _MAX_NAMESAKES}


def moves(db: Connection, new_files: Sequence[FoundFile]) -> dict[str, File]:
    """The stored files of every folder that has moved, by their new paths."""
    namesakes = vanished_namesakes(db, [one.path for one in new_files])
    votes = Counter(
        move
        for one in new_files
        for path, file in namesakes.get(one.path, {}).items()
        if size_in(file.stamp) == size_in(one.stamp) and (move := _vanished_folder(path, one.path))
    )
    likeliest: dict[str, str] = {}
    for (old_folder, new_folder), _ in votes.most_common():
        likeliest.setdefault(old_folder, new_folder)
    moved: dict[str, File] = {}
    for old_folder, new_folder in likeliest.items():
        files = sources.files_under(db, old_folder)
        by_new_path = {
            str(Path(new_folder, Path(path).relative_to(old_folder))): files[path] for path in files
        }
        if _most_have_arrived(by_new_path):
            moved = by_new_path | moved
    return moved


def differing_starts(old: Steps, new: Steps) -> tuple[Steps, Steps]:
    """Two paths without the steps that they both end in."""
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return old, new


def _vanished_folder(old_path: str, new_path: str) -> tuple[str, str] | None:
    """The outermost folder that has vanished with a moved file, and where it would be now."""
    old, new = PurePath(old_path).parts, PurePath(new_path).parts
    old_start, new_start = differing_starts(old[:-1], new[:-1])
    for extra in range(len(old) - len(old_start)):
        old_folder = Path(*old[: len(old_start) + extra])
        if not os.path.lexists(old_folder):
            return str(old_folder), str(Path(*new[: len(new_start) + extra]))
    return None


def _most_have_arrived(by_new_path: Mapping[str, File]) -> bool:
    """Otherwise a few files were copied, say from a drive that is now unplugged."""
    expected = {path: size_in(file.stamp) for path, file in by_new_path.items() if file.stamp}
    arrived = {path: size for path in expected if (size := _size_on_disk(path)) is not None}
    unchanged = sum(size == expected[path] for path, size in arrived.items())
    return unchanged > 0 and 2 * len(arrived) >= len(expected) and 2 * unchanged >= len(arrived)


def _size_on_disk(path: str) -> int | None:
    try:
        return Path(path).stat().st_size
    except OSError:
        return None


def _name(path: str) -> str:
    return path.rpartition(os.sep)[2]
