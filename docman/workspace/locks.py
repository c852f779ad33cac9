"""File locks for the work that only one process at a time may do in a collection."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from docman.errors import StoreError
from docman.store.database import FILE_NAME

# Each is part of its lock file's name.
Activity = Literal["adding", "syncing"]


def take(folder: Path, activity: Activity, seconds: float) -> AbstractContextManager[object] | None:
    """Acquire the activity's lock, waiting at most `seconds`, or return None. A `with` block releases it."""
    try:
        return FileLock(folder / f"{FILE_NAME}-{activity}", mode=0o600).acquire(timeout=seconds)
    except Timeout:
        return None
    except OSError as error:
        raise StoreError(f"Cannot write in {folder}: {error.strerror}. Make it writable.") from None
