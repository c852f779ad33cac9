"""Put a query's matches in order. Among equals the earlier slot comes first, so that pages never overlap."""

import numpy as np

from docman.arrays import Integers
from docman.search.evaluate import Result

_BUCKET_SIZE = 64


def by_score(result: Result, count: int | None) -> Integers:
    """The slots of the best `count` matches, or of all."""
    mask, scores = result
    buckets = len(scores) // _BUCKET_SIZE
    if count and count < buckets:
        # At least `count` scores reach the count-th highest of the buckets' maxima, so no lower one is needed.
        maxima = scores[: buckets * _BUCKET_SIZE].reshape(_BUCKET_SIZE, buckets).max(axis=0)
        if (floor := np.partition(maxima, -count)[-count]) > 0:
            mask = scores >= floor
    slots = np.flatnonzero(mask)
    return slots[np.argsort(-scores[slots], kind="stable")[:count]]


def by_date(result: Result, days: Integers, *, oldest_first: bool) -> Integers:
    """The slots of all matches by their `days`, then by score. Those without a date come last."""
    slots = np.flatnonzero(result.mask)
    days = days[slots]
    return slots[np.lexsort((-result.scores[slots], days if oldest_first else -days, days == 0))]
