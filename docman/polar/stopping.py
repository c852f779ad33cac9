"""How many members a reader who follows the ranking has still to find."""

from typing import NamedTuple

import numpy as np

from docman.polar import curve
from docman.polar.arrays import Mask


class Outlook(NamedTuple):
    remaining: int | None
    most_remaining: int
    proven_remaining: int
    more_reads: int


def outlook(draws: Mask, unread: int, allowed: int, confidence: float) -> Outlook:
    if not unread or not len(draws):
        return Outlook(None if unread else 0, unread, unread, unread)
    size = len(draws) + unread
    curves = curve.fit(size, np.arange(len(draws)), draws)
    rest = curves.members_before(size) - curves.members_before(len(draws))
    random = np.random.default_rng(0)
    left = random.poisson(random.choice(rest, 4000, p=curves.chances)).clip(max=unread)
    most = int(np.quantile(left, 1 - (1 - confidence) / 3))
    return Outlook(int(np.median(left)), most, most, 0 if most <= allowed else unread // 2)
