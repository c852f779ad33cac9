"""Writes a folder for each category, of copies or links."""

import re
import shutil
import unicodedata
from collections import Counter
from pathlib import Path

from docman.exporting.rows import Row, Table
from docman.wording import CONTROLS

_NO_CATEGORY = "no category"
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\t\n\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_NAME_BYTES = 150
_LONGEST_SUFFIX = 20


class _Names:
    """Gives out names that are safe on any system, and that differ even where letter case does not count."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def take(self, stem: str, suffix: str = "") -> str:
        stem, suffix = _safe_stem(stem), _without_forbidden(suffix)[:_LONGEST_SUFFIX]
        while earlier_uses := self._count_use(stem + suffix):
            stem = f"{stem} ({earlier_uses + 1})"
        return stem + suffix

    def _count_use(self, name: str) -> int:
        """Count one use of a name, and return how many came before it."""
        folded = unicodedata.normalize("NFC", name).casefold()
        self._uses[folded] += 1
        return self._uses[folded] - 1


def _safe_stem(stem: str) -> str:
    shortened = _without_forbidden(stem).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    stem = shortened.strip(". ") or "unnamed"
    looks_like_option = stem.startswith("-")
    return f"_{stem}" if looks_like_option or _WINDOWS_DEVICE.match(stem) else stem


def _without_forbidden(name: str) -> str:
    return _FORBIDDEN.sub("_", CONTROLS.sub("", name))


def write_folders(target: Path, table: Table, links: bool) -> None:
    target.mkdir()
    folder_names = _Names()
    folders: dict[str | None, tuple[Path, _Names]] = {}
    for row in table.rows:
        # An unrelated document may have a best guess, but is in no category.
        category = None if row.status == "unrelated" else row.category
        if category not in folders:
            folders[category] = target / folder_names.take(category or _NO_CATEGORY), _Names()
            folders[category][0].mkdir()
        _place(row, *folders[category], links)


def _place(row: Row, folder: Path, names: _Names, links: bool) -> None:
    if original := row.origin and row.origin.file():
        path = folder / names.take(original.stem, original.suffix)
        if links:
            path.symlink_to(original)
        else:
            shutil.copy2(original, path)
    else:  # A row of a table or a message in a mailbox has no file of its own.
        text = row.text if row.text.startswith(row.title) else f"{row.title}\n\n{row.text}"
        path = folder / names.take(f"{row.id} {row.title}", ".txt")
        path.write_text(CONTROLS.sub(" ", text) + "\n", encoding="utf-8")
