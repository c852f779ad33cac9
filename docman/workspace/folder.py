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
    has_content = any(path.is_file() and path.stat().st_size for path in cache.rglob("*"))
    if has_content and not array_cache.is_ours(cache):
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
            if not (settings := folder / config.FILE_NAME).exists():
                settings.touch(mode=0o600)
                settings.write_text(config.TEMPLATE, encoding="utf-8")
            migrate.create(folder / FILE_NAME)
    except OSError as error:
        raise StoreError(
            f"Cannot make a collection in {folder}: {error.strerror}. Choose another folder."
        ) from None
