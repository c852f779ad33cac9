import numpy as np
import pytest

from docman.polar.names import NameParameters, Names, trust


@pytest.mark.parametrize(
    ("described", "expected"),
    [([True, True], [1.5, 1.5, 1.5]), ([True, False], [1.5, 0.4, 1.5]), ([False, False], [0.4, 0.4, 0.4])],
)
def test_only_a_described_name_can_earn_full_trust(described, expected):
    names = Names(np.arange(2), None, None, np.array(described))
    scores = np.tile(np.eye(3), (20, 1))  # the last class is "none of these"
    trusted = trust(names, np.arange(3), scores, scores, 3 * scores, np.ones(3, bool), NameParameters())
    assert trusted == pytest.approx(expected)
