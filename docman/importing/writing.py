"""The one step that every import ends in: writing a batch of documents to the store."""

import math
from collections.abc import Sequence

from docman.store import document_writes, revisions
from docman.store.document_writes import Entry, Written
from docman.text import Encoded
from docman.workspace import Workspace, language

# The language is detected again each time the collection has grown by this factor.
_GROWTH_BETWEEN_DETECTIONS = 1.1


def write(workspace: Workspace, entries: Sequence[Entry], encoded: Encoded) -> list[Written]:
    """Write one batch whose identities are settled, joining the caller's transaction if there is one."""
    with workspace.database.write() as db:
        tokens_before = revisions.latest(db).tokens
        written = document_writes.write(db, entries, encoded)
        if _growth_step(revisions.latest(db).tokens) > _growth_step(tokens_before):
            language.detect(workspace, db)
        return written


def _growth_step(tokens: int) -> int:
    return int(math.log(1 + tokens, _GROWTH_BETWEEN_DETECTIONS))
