"""Making a collection's folder."""

from pathlib import Path

from docman import config
from docman.errors import InputError, StoreError
from docman.store.database import FILE_NAME

# A cache folder that holds one of these files was made by docman.
_CACHE_LOCK_FILES = ("search.lock", "space.lock")


def refuse_foreign_cache(folder: Path) -> None:
    """A new collection must not adopt someone's folder named cache, since docman deletes what is there."""
    cache = folder / "cache"
    is_empty = not any(cache.glob("*"))
    is_ours = any((cache / name).exists() for name in _CACHE_LOCK_FILES)
    if not is_empty and not is_ours:
        raise InputError(
            f"{folder} has a cache folder of its own, which docman would take over. "
            "Choose a new or empty folder for the collection."
        )


def create_files(folder: Path) -> None:
    """Make the folder and its files, private to their owner, unless they are there."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (folder / FILE_NAME).exists():
            refuse_foreign_cache(folder)
            (folder / FILE_NAME).touch(mode=0o600)
            if not (settings := folder / config.FILE_NAME).exists():
                settings.touch(mode=0o600)
                settings.write_text(config.TEMPLATE, encoding="utf-8")
    except OSError as error:
        raise StoreError(
            f"Cannot make a collection in {folder}: {error.strerror}. Choose another folder."
        ) from None
