import numpy as np
import pytest

from docman.arrays import unit_rows
from docman.polar.view_weights import ViewParameters, learn_weights

EVEN = ViewParameters(usual_weights={"telling": 1.0, "noise": 1.0})


def weights_from(examples):
    random = np.random.default_rng(0)
    members = np.eye(3, dtype=bool)[np.arange(examples) % 3]
    views = {
        "telling": members @ random.normal(size=(3, 30)) + random.normal(size=(examples, 30)),
        "noise": random.normal(size=(examples, 30)),
    }
    grams = {name: unit_rows(view) @ unit_rows(view).T for name, view in views.items()}
    return learn_weights(grams, members, 0.3, EVEN)


def test_the_view_that_tells_the_classes_apart_gains_weight_as_labels_come():
    few, many = weights_from(6), weights_from(90)
    assert 1 < few["telling"] < many["telling"]
    assert many["noise"] < 0.3
    assert sum(many.values()) == pytest.approx(2)


@pytest.mark.parametrize("examples", [0, 1])
def test_without_two_classes_the_weights_are_the_usual_ones(examples):
    assert weights_from(examples) == EVEN.usual_weights
