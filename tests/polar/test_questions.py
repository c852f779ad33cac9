import numpy as np
import pytest

from docman.arrays import unit_rows
from docman.polar.model import Guesses, Model
from docman.polar.questions import questions
from docman.polar.vectors import Vectors


@pytest.mark.parametrize(
    ("since_new_category", "far_row", "is_asked"), [(39, 50, True), (40, 50, False), (40, 199, True)]
)
def test_a_far_document_is_asked_about_while_new_categories_come_or_if_it_arrived_later(
    since_new_category, far_row, is_asked
):
    topics = unit_rows(np.random.default_rng(0).standard_normal((200, 8), np.float32))
    labelled = np.array([0, 1, 150])
    pool = np.setdiff1d(np.arange(200), labelled)
    is_far = pool == far_row
    margins = np.where(is_far, 2, np.linspace(0, 1, len(pool)))
    guesses = Guesses(np.zeros(len(pool), int), np.ones(len(pool), int), margins, np.where(is_far, 0.5, 2))
    model = Model(np.array([0, 1]), 2, None, None)
    asked = questions(
        Vectors(topics, topics), pool, guesses, model, labelled, turn=0, since_new_category=since_new_category
    )
    assert (far_row in [pool[next(asked)[0]] for _ in range(10)]) == is_asked
