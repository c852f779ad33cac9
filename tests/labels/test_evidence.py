import numpy as np
import pytest

from docman.labels.evidence import complete_stretches, reached


def marks(text, *signs):
    return np.array([sign in signs for sign in text], bool)


@pytest.mark.parametrize(("draws", "count"), [("", 0), ("...", 0), ("aa..", 2), ("a..a.", 4), ("a.s..", 3)])
def test_draws_count_up_to_the_last_one_answered_or_skipped(draws, count):
    assert reached(marks(draws, "a"), marks(draws, "s")).tolist() == [at < count for at in range(len(draws))]


@pytest.mark.parametrize(
    "documents",
    [
        "..." + "A" * 30 + "..a.aa",
        "a" * 29,
        "aaaa." * 100,
        "A" * 40 + "_" + "A" * 15 + ".aaa",
        "A" * 500 + "." * 20 + "A" * 500,
    ],
)
def test_a_stretch_is_complete_only_if_it_is_long_and_nearly_without_gaps(documents):
    """Letters are answered, and capitals and _ are those in a stretch."""
    assert (complete_stretches(marks(documents, "a", "A")) == marks(documents, "A", "_")).all()
