from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp

from docman.arrays import unit_rows
from docman.errors import InputError
from docman.polar.orthogonal import bjorck_bowie, inverse_root, orthogonalize
from docman.polar.ridge import RidgeParameters, conjugate_gradients, ridge_weights
from docman.polar.textbook import defining_terms, polar_rows

# The worked example of "Polar Orthogonalization" (Semantic Search Art, 2012).
WORDS = np.array(["next", "from", "wind", "sky", "snow", "tree", "grass"])
COUNTS = np.array(
    [
        [10, 7, 2, 3, 0, 0, 0],
        [6, 9, 3, 2, 0, 0, 0],
        [11, 5, 4, 0, 4, 0, 0],
        [5, 9, 0, 0, 0, 5, 4],
        [8, 8, 0, 1, 0, 2, 3],
    ]
)
SIDES = np.array([0, 0, 1, 1, 1])


def svd_polar_factor(matrix):
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left[:, values > 1e-9 * values[0]] @ right[values > 1e-9 * values[0]]


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_textbook_reproduces_the_article(form):
    rows = polar_rows(form(COUNTS), SIDES, 2, balanced=False)
    printed = [[0.38, 0.49, 0.30, 0.46, -0.20, -0.37, -0.37], [0.58, 0.47, -0.02, -0.20, 0.24, 0.41, 0.41]]
    np.testing.assert_allclose(rows, printed, atol=0.01)
    products = COUNTS @ rows.T
    printed = [[9.25, 8.46], [8.53, 7.23], [7.04, 9.61], [3.03, 10.85], [5.61, 10.28]]
    np.testing.assert_allclose(products, printed, atol=0.01)
    assert (np.argsort(-products[:, 0]) + 1).tolist() == [1, 2, 3, 5, 4]


def test_defining_terms_leave_out_the_generic_ones():
    first, second = defining_terms(polar_rows(COUNTS, SIDES, 2, balanced=False), limit=5)
    assert WORDS[first].tolist() == ["sky", "wind"]
    assert set(WORDS[second]) == {"tree", "grass", "snow"}


@pytest.mark.parametrize("shape", [(1, 5), (4, 4), (20, 300), (9, 3)])
@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
def test_iteration_reaches_the_svd_polar_factor(shape, scale):
    matrix = scale * np.random.default_rng(0).random(shape)
    np.testing.assert_allclose(orthogonalize(matrix), svd_polar_factor(matrix), atol=1e-8)


def test_rows_of_very_different_lengths_become_orthonormal():
    matrix = np.random.default_rng(1).random((3, 40)) * [[1], [1e2], [1e4]]
    rows = orthogonalize(matrix)
    np.testing.assert_allclose(rows @ rows.T, np.eye(3), atol=1e-6)


def test_empty_duplicate_and_dependent_rows():
    first, second = np.random.default_rng(2).random((2, 12))
    matrix = np.array([first, first, 0 * first, second, first - 2 * second])
    rows = orthogonalize(matrix)
    np.testing.assert_allclose(rows, svd_polar_factor(matrix), atol=1e-8)
    np.testing.assert_allclose(rows[0], rows[1], atol=1e-12)
    np.testing.assert_allclose(rows[2], 0, atol=1e-12)
    assert not orthogonalize(np.zeros((2, 3))).any()
    assert orthogonalize(np.zeros((0, 3))).shape == (0, 3)


def test_a_gram_matrix_with_rounding_errors_converges():
    gram = np.array([[1, 0.3], [0.3000001, 1]], np.float32)
    np.testing.assert_allclose(bjorck_bowie(gram), inverse_root(gram), atol=1e-6)


def test_values_that_are_not_numbers_are_refused():
    with pytest.raises(InputError, match="NaN"):
        orthogonalize(np.array([[1.0, np.nan]]))


@pytest.mark.parametrize("size", [60, 3])
def test_conjugate_gradients_agree_with_the_exact_inverse(size):
    random = np.random.default_rng(3)
    examples = random.normal(size=(size, 200)).astype(np.float32) / 14
    gram, vector = examples @ examples.T, random.normal(size=size).astype(np.float32)
    root = inverse_root(gram, 0.3)
    np.testing.assert_allclose(root @ root @ (gram + 0.3 * np.eye(size)), np.eye(size), atol=1e-5)
    result = conjugate_gradients(lambda x: gram @ x + 0.3 * x, vector, tolerance=1e-5, max_steps=12)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, root @ root @ vector, atol=1e-3)


def test_conjugate_gradients_end_early_without_harm():
    vector = np.array([2.0, 0.0, 4.0])
    solve = partial(conjugate_gradients, lambda x: 2 * x, tolerance=1e-5, max_steps=12)
    np.testing.assert_allclose(solve(vector), vector / 2, atol=1e-6)
    assert not solve(0 * vector).any()


@pytest.mark.parametrize("size", [40, 3000])
def test_ridge_weights_equal_orthogonalized_examples_times_orthogonalized_labels(size):
    random = np.random.default_rng(4)
    terms = (
        sp.random_array((size, 300), density=0.03, random_state=random, dtype=np.float32, format="csr") / 2
    )
    context = unit_rows(random.normal(0.3, 1, (size, 8))).astype(np.float32)
    members = np.eye(3, dtype=bool)[context[:, :3].argmax(axis=1)]
    weights = np.vstack(ridge_weights([terms, context], members, np.ones(members.shape, np.float32)))

    # T X equals X S, where S is the same inverse root taken over the features.
    examples = np.hstack([terms.toarray(), context])
    root = inverse_root(examples.T @ examples, RidgeParameters().penalty * (1 + size / 5000))
    labels = members - members.mean(axis=0) / (1 + size / 75)
    np.testing.assert_allclose(examples @ weights, examples @ root @ root @ examples.T @ labels, atol=0.06)


def test_ridge_weights_ignore_what_nobody_knows():
    random = np.random.default_rng(5)
    examples = unit_rows(random.normal(size=(30, 50))).astype(np.float32)
    members, importance = np.eye(2, dtype=bool)[np.arange(30) % 2], np.ones((30, 2), np.float32)
    importance[:10, 1] = 0
    (before,) = ridge_weights([examples], members, importance)
    members[:10, 1] ^= True
    np.testing.assert_array_equal(ridge_weights([examples], members, importance)[0], before)
