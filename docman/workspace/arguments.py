"""Checks and conversions for arguments that many calls take."""

from collections.abc import Iterable

from docman.errors import InputError

LONGEST_TEXT = 100_000  # characters of a note, a query or a session's description


def id_list(ids: Iterable[str] | str) -> list[str]:
    """The ids as strings, in order and without repeats. A lone string is one id, not its characters."""
    return [ids] if isinstance(ids, str) else list(dict.fromkeys(map(str, ids)))


def check_limit(limit: int | None, name: str = "limit") -> None:
    if limit is not None and limit < 0:
        raise InputError(f"The {name} is {limit}, but must be 0 or more.")


def clean_text(text: str, what: str) -> str:
    """Typed text as it is stored. `what` names it in the error, if it is too long."""
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The {what} has {len(text):,} characters. Shorten it to {LONGEST_TEXT:,}.")
    return text.encode(errors="replace").decode().strip()
