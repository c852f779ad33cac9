"""The one rule for which answers count as evidence, in the queue, sessions, imports and sync alike.

An answer is evidence only if the person could not choose whether to give it. So docman draws the documents,
and the draws count in the order drawn. One that is skipped or passed over counts against the claim until
it is answered. Every other label teaches the model and proves nothing.
"""

import numpy as np

from docman.arrays import Mask


def reached(answered: Mask, skipped: Mask) -> Mask:
    """Which draws count, of some that are in the order drawn: all up to the last that the person dealt with.

    Those among them that are not answered count against the claim. Later ones may never have been seen.
    """
    dealt_with = np.flatnonzero(answered | skipped)
    return np.arange(len(answered)) <= dealt_with.max(initial=-1)
