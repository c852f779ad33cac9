"""Making a collection's folder."""

from pathlib import Path

from docman import config
from docman.errors import InputError, StoreError
from docman.space import array_cache
from docman.store import migrate
from docman.store.database import FILE_NAME


def refuse_foreign_cache(folder: Path) -> None:
    """A new collection must not adopt someone's folder named cache, since docman deletes what is there."""
    cache = folder / "cache"
    if not all(map(_is_leftover, cache.glob("*"))) and not array_cache.is_ours(cache):
        raise InputError(
            f"{folder} has a cache folder of its own, which docman would take over. "
            "Choose a new or empty folder for the collection."
        )


def _is_leftover(path: Path) -> bool:
    """Whether this is a lock file or an empty folder such as docman leaves in a cache that it has emptied."""
    return path.stem in ("search", "space") and (
        path.suffix == ".lock" or (path.is_dir() and not any(path.iterdir()))
    )


def create_files(folder: Path) -> None:
    """Make the folder and its files, private to their owner, unless they are there."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (folder / FILE_NAME).exists():
            refuse_foreign_cache(folder)
            if not (settings := folder / config.FILE_NAME).exists():
                settings.touch(mode=0o600)
                settings.write_text(config.TEMPLATE, encoding="utf-8")
            migrate.create(folder / FILE_NAME)
    except OSError as error:
        raise StoreError(
            f"Cannot make a collection in {folder}: {error.strerror}. Choose another folder."
        ) from None
