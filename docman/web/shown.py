"""Lists of documents that a page has shown, kept so that a later request can name one by a short key.

A topic or a category's suggestions change with every label. A form must act on the documents that the user saw.
"""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from docman.errors import NotFoundError
from docman.web.recent import Recent


class ShownList(NamedTuple):
    name: str
    ids: tuple[str, ...]


_lists: Recent[ShownList] = Recent(500)  # a key follows from the content, so collections can share this


def remember(name: str, ids: Iterable[str]) -> str:
    shown = ShownList(name, tuple(ids))
    return _lists.put(shown, hashlib.blake2s(repr(shown).encode(), digest_size=8).hexdigest())


def recall(key: str) -> ShownList:
    if (shown := _lists.get(key)) is None:
        raise NotFoundError(
            "This list is no longer known, as after a restart. Open it again from the overview."
        )
    return shown
