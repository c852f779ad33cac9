"""Answer the filters on documents' dates, ids, sources and metadata."""

import json
from typing import Any

import numpy as np

from docman.arrays import Mask
from docman.search import dating, fields
from docman.search.index import Index
from docman.search.tree import Filter, Range
from docman.store import Connection, documents


def passing(db: Connection, index: Index, known: fields.Fields, wanted: Filter) -> Mask:
    """For each slot, whether its document passes."""
    if wanted.field == fields.DATE_FIELD and isinstance(wanted.value, Range):
        low, high = (int(end.replace("-", "")) for end in (wanted.value.low, wanted.value.high))
        dates = dating.all_dates(db, index)
        return np.asarray((dates.first >= low) & (dates.last <= high))

    if wanted.field in fields.OWN_FIELDS:
        values = documents.column_values(db, wanted.field)
    else:
        names = known.metadata.get(wanted.field, [])
        values = [pair for name in names for pair in documents.field_values(db, name)]
    test = fields.test_of(wanted)
    mask = np.zeros_like(index.alive)
    mask[[slot for value, slots in values if _passes(value, test) for slot in slots]] = True
    return mask


def _passes(value: Any, test: fields.Test) -> bool:
    if isinstance(value, list):
        return any(_passes(item, test) for item in value)
    return value is not None and test(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )
