"""Named arrays in `cache/`, mapped from disk. They can be appended to, and deleted at any time.

An array is compared with its checksum before it is used. A large one is spared that while its file's size and
times are those of the last comparison.
"""

import json
import math
import mmap
import os
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Arrays
from docman.errors import StoreError

FORMAT = 11  # raise it whenever anything cached changes its layout or meaning
_MANIFEST = "manifest.json"
_VERIFIED = "_verified"  # a file that holds the `_stamp` of each array when it was last known to be sound
_ALWAYS_VERIFIED_BYTES = 1 << 18
_MODULUS = 1 << 64
_open_for_owner = partial(os.open, mode=0o600)
Result = TypeVar("Result")


@dataclass(frozen=True)
class CachedArrays:
    """Read-only arrays, and the facts that say which state they were derived from."""

    folder: Path
    generation: str  # in every file name, so that a mapped file is never replaced
    arrays: Arrays
    facts: Mapping[str, Any]
    checksums: Mapping[str, int]
    stamps: Mapping[str, str] = field(default_factory=dict)

    def path(self, name: str) -> str:
        return f"{self.folder}{os.sep}{name}.{self.generation}"

    def intact(self) -> bool:
        """Whether the files are as they were when loaded. Reading a mapped file past its end kills the process."""
        try:
            return _stamps(self) == self.stamps
        except OSError:
            return False


def load(folder: Path) -> CachedArrays | None:
    """What was last committed in a folder; None if anything is missing, spoilt or of another format."""
    cached = _load_unverified(folder)
    if cached is None:
        return None
    verified = _read_verified(cached)
    for name, array in cached.arrays.items():
        is_trusted = array.nbytes > _ALWAYS_VERIFIED_BYTES and verified.get(name) == cached.stamps[name]
        if not is_trusted and _checksum(array) != cached.checksums.get(name):
            return None
    if verified != cached.stamps:
        _write_verified(cached)
    return cached


def _load_unverified(folder: Path) -> CachedArrays | None:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT or manifest.pop("crc") != _crc(manifest):
            return None
        cached = CachedArrays(folder, manifest["generation"], {}, manifest["facts"], manifest["checksums"])
        for name, (dtype, shape) in manifest["arrays"].items():
            cached.arrays[name] = _mapped(cached.path(name), np.dtype(dtype), shape)
        return replace(cached, stamps=_stamps(cached))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _stamps(cached: CachedArrays) -> dict[str, str]:
    """For each array, what changes whenever its file is written to."""
    statuses = {name: os.stat(cached.path(name)) for name in cached.arrays}
    return {name: f"{one.st_size} {one.st_mtime_ns} {one.st_ctime_ns}" for name, one in statuses.items()}


def _read_verified(cached: CachedArrays) -> dict[str, str]:
    try:
        with open(cached.path(_VERIFIED), "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def _write_verified(cached: CachedArrays) -> None:
    """It only saves time, so a failure does not matter."""
    with (
        suppress(OSError),
        open(cached.path(_VERIFIED), "w", encoding="utf-8", opener=_open_for_owner) as file,
    ):
        json.dump(cached.stamps, file)


def _crc(manifest: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest).encode())


def is_ours(cache: Path) -> bool:
    """Whether a folder has been used as a cache, by any release."""
    for path in (*cache.glob(f"*/{_MANIFEST}"), *cache.glob(f"*/*/{_MANIFEST}")):
        with suppress(OSError, ValueError, TypeError):
            if {"format", "generation", "arrays"} <= set(json.loads(path.read_bytes())):
                return True
    return False


def save(folder: Path, pieces: Iterable[Arrays], facts: Mapping[str, Any]) -> CachedArrays:
    """Replace what a folder holds. Arrays of the same name in later pieces are appended."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return commit(append(CachedArrays(folder, secrets.token_hex(6), {}, {}, {}), pieces), facts)


def append(cached: CachedArrays, pieces: Iterable[Arrays]) -> CachedArrays:
    """Add rows on disk. Others see them only after `commit`."""
    layouts = {name: (array.dtype, array.shape) for name, array in cached.arrays.items()}
    checksums = dict(cached.checksums)
    with ExitStack() as stack:
        files: dict[str, IO[bytes]] = {}
        for piece in pieces:
            for name, array in piece.items():
                dtype, shape = layouts.get(name, (array.dtype, (0, *array.shape[1:])))
                if name not in files:
                    mode = "r+b" if name in layouts else "wb"
                    files[name] = stack.enter_context(open(cached.path(name), mode, opener=_open_for_owner))
                    # Not the end of the file, where an interrupted append may have left something.
                    files[name].seek(math.prod(shape) * dtype.itemsize)
                values = np.ascontiguousarray(array, dtype).ravel()
                files[name].write(values.data)
                checksums[name] = (checksums.get(name, 0) + _checksum(values)) % _MODULUS
                layouts[name] = dtype, (shape[0] + len(array), *shape[1:])
        for file in files.values():
            file.flush()
            os.fsync(file.fileno())
    grown = {name: _mapped(cached.path(name), *layouts[name]) for name in files}
    return replace(cached, arrays=cached.arrays | grown, checksums=checksums)


def commit(cached: CachedArrays, facts: Mapping[str, Any]) -> CachedArrays:
    layouts = {name: (array.dtype.str, array.shape) for name, array in cached.arrays.items()}
    manifest = {"format": FORMAT, "generation": cached.generation, "arrays": layouts, "facts": facts}
    manifest["checksums"] = cached.checksums
    manifest["crc"] = _crc(manifest)
    draft = Path(cached.path(_MANIFEST))
    with open(draft, "w", encoding="utf-8", opener=_open_for_owner) as file:
        json.dump(manifest, file)
    draft.replace(cached.folder / _MANIFEST)
    current = (".json", f".{cached.generation}")
    discard(path for path in cached.folder.glob("*.*") if path.suffix not in current)
    committed = replace(cached, facts=facts, stamps=_stamps(cached))
    _write_verified(committed)
    return committed


def zero(cached: CachedArrays, name: str, starts: Iterable[int], ends: Iterable[int]) -> None:
    """Overwrite ranges of an array's rows, for every process that has it mapped."""
    array, erased = cached.arrays[name], 0
    row_bytes = math.prod(array.shape[1:]) * array.itemsize
    with Path(cached.path(name)).open("r+b") as file:
        for start, end in zip(starts, ends, strict=True):
            erased += _checksum(array[start:end])
            file.seek(int(start) * row_bytes)
            file.write(bytes(int(end - start) * row_bytes))
    if erased and (stored := _load_unverified(cached.folder)):  # the caller's may predate an earlier erasure
        checksums = {**stored.checksums, name: (stored.checksums[name] - erased) % _MODULUS}
        commit(replace(stored, checksums=checksums), stored.facts)


def sound(folder: Path) -> bool:
    """Whether all that was committed in and below a folder is there as it was written. Reads it all."""
    for manifest in folder.rglob(_MANIFEST):
        cached = _load_unverified(manifest.parent)
        if cached is None:
            return False
        if any(_checksum(array) != cached.checksums.get(name) for name, array in cached.arrays.items()):
            return False
    return True


def discard(paths: Iterable[Path]) -> None:
    """Delete what can be deleted: Windows keeps a file that another process has mapped."""
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(OSError):
                path.unlink()


def exclusively(folder: Path, work: Callable[[], Result]) -> Result:
    """Run work that writes to a folder of the cache, one thread or process at a time."""
    from filelock import FileLock

    def attempt() -> Result:
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        with FileLock(folder.with_suffix(".lock"), mode=0o600):
            return work()

    try:
        with suppress(FileNotFoundError):  # the cache was deleted midway
            return attempt()
        return attempt()
    except OSError as error:
        raise StoreError(
            f"Cannot write to {folder.parent}: {error.strerror}. Free some space, or make the folder writable. "
            "No document or label is affected."
        ) from error


def _checksum(array: NDArray[Any]) -> int:
    """A plain sum of the bit patterns, which appending and erasing can bring up to date."""
    unit = np.dtype(f"u{math.gcd(array.itemsize, 8)}")
    return int(array.ravel().view(unit).sum(dtype=np.uint64))


def _mapped(path: str, dtype: np.dtype[Any], shape: Iterable[int]) -> NDArray[Any]:
    shape = tuple(shape)
    if not (size := math.prod(shape) * dtype.itemsize):
        return np.zeros(shape, dtype)
    with open(path, "rb", buffering=0) as file:
        return np.frombuffer(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ), dtype).reshape(shape)
