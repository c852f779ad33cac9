import numpy as np
import pytest
from samples import make_documents, subject_of
from scipy import linalg
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from docman import PolarClassifier
from docman.polar.forest import ForestParameters, grow_forest


@parametrize_with_checks(
    [PolarClassifier(), PolarClassifier("textbook"), PolarClassifier("forest", n_estimators=3)]
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", ["examples", "textbook", "forest"])
def test_in_a_pipeline_on_sparse_text(method):
    documents = make_documents()
    texts, subjects = [one.text for one in documents], [subject_of(one.id) for one in documents]
    pipeline = make_pipeline(TfidfVectorizer(), PolarClassifier(method, random_state=0))
    assert pipeline.fit(texts[:40], subjects[:40]).score(texts[40:], subjects[40:]) > 0.9


def test_textbook_rows_are_the_polar_factor_of_the_sums():
    vectors, classes = np.random.default_rng(0).random((12, 6)), np.arange(12) % 3
    sums = normalize([normalize(vectors[classes == one]).sum(axis=0) for one in range(3)])
    assert PolarClassifier("textbook").fit(vectors, classes).coef_ == pytest.approx(linalg.polar(sums)[0])


@pytest.mark.parametrize("options", [{"method": "best"}, {"n_estimators": 0}])
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        PolarClassifier(**options).fit([[1, 0], [0, 1]], [0, 1])


def test_the_forest_parts_classes_that_no_one_direction_parts():
    angles = np.random.default_rng(0).uniform(0, np.pi, 600)
    vectors, classes = (
        np.column_stack([np.cos(angles), np.sin(angles)]),
        (angles // (np.pi / 4)).astype(int) % 2,
    )
    forest, textbook = (
        PolarClassifier(method, n_estimators=10, random_state=0).fit(vectors[:300], classes[:300])
        for method in ("forest", "textbook")
    )
    assert (
        textbook.score(vectors[300:], classes[300:]) < 0.7 < 0.95 < forest.score(vectors[300:], classes[300:])
    )


def test_votes_are_shares_even_when_examples_contradict_each_other():
    votes = grow_forest(np.ones((2, 3)), np.array([0, 2]), 3, ForestParameters(trees=4)).votes(np.eye(3))
    assert votes.tolist() == [[0.5, 0, 0.5]] * 3
