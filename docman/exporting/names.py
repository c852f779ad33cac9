"""Names of files and folders that are safe on any system."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from docman.wording import CONTROLS

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\t\n\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_NAME_BYTES = 150
_LONGEST_SUFFIX = 20


class Names:
    """Gives out names that are safe on any system, and that differ even where letter case does not count."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses: Counter[str] = Counter()
        for name in taken:
            self._count_use(name)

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


def safe_folders(wanted: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """A safe path for each path of folders. The same paths always get the same."""
    wanted = set(wanted)
    safe: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
    names_in: defaultdict[tuple[str, ...], Names] = defaultdict(Names)
    with_parents = {path[:length] for path in wanted for length in range(1, len(path) + 1)}
    # Parents come first, and of two names that differ only in case, the one in lower case.
    for path in sorted(with_parents, key=lambda path: [name.swapcase() for name in path]):
        safe[path] = (*safe[path[:-1]], names_in[path[:-1]].take(path[-1]))
    return {path: safe[path] for path in wanted}
