"""The view of form, as find similar and sessions use it."""

import numpy as np

from docman.arrays import Floats, stride
from docman.space import form
from docman.space.snapshot import Snapshot
from docman.store import beginnings
from docman.workspace import Workspace

SAMPLE = 100  # documents
MIN_LINES = 4  # a text with fewer has no layout
MIN_SHARE = 0.1  # of the documents must have one


def form_vectors(workspace: Workspace, snapshot: Snapshot) -> Floats:
    """`Space.form`, or no columns at all if the texts are single paragraphs, as abstracts are.

    Form adds nothing there, and building it would make the first search for similar documents a third slower.
    """
    if workspace.memoize("has layouts", snapshot.stamp, lambda: _has_layouts(workspace, snapshot)):
        return snapshot.space.form
    return np.zeros((len(snapshot), 0), np.float32)


def _has_layouts(workspace: Workspace, snapshot: Snapshot) -> bool:
    slots = snapshot.slots[snapshot.alive]
    with workspace.database.read() as db:
        sampled = beginnings.read(db, slots[stride(len(slots), SAMPLE)].tolist(), form.CHARACTERS)
    with_layout = sum(len(one.text.strip().splitlines()) >= MIN_LINES for one in sampled)
    return with_layout > MIN_SHARE * len(sampled)
