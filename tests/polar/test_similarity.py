import numpy as np

from docman.arrays import unit_rows
from docman.polar.similar import Comparison, similarity


def like_the_first(vectors):
    vectors = unit_rows(vectors.astype(np.float32))
    nothing = np.zeros_like(vectors[0])
    return Comparison(vectors, vectors[0], nothing, nothing)


def test_form_counts_only_if_the_best_hits_look_like_the_example():
    random = np.random.default_rng(0)
    on_subject = np.arange(400) < 40
    subjects = like_the_first(random.normal(size=(400, 16)) + 3 * on_subject[:, None])
    shared_form = like_the_first(random.normal(size=(400, 16)) + 3 * on_subject[:, None])
    unrelated_form = like_the_first(random.normal(size=(400, 16)))
    without = similarity(subjects, subjects)
    assert (similarity(subjects, subjects, shared_form) - without)[on_subject].min() > 0.5
    assert np.abs(similarity(subjects, subjects, unrelated_form) - without).mean() < 0.1
