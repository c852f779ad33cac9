import numpy as np
import pytest

from docman.arrays import unit_rows
from docman.clustering import pruning


def clustered(size, seed=0):
    random = np.random.default_rng(seed)
    centres = np.random.default_rng(0).normal(size=(60, 24))
    return unit_rows(
        (centres[random.integers(60, size=size)] + random.normal(size=(size, 24))).astype(np.float32)
    )


def exact(vectors, queries, count=10):
    products = vectors[:queries] @ vectors.T
    np.fill_diagonal(products, -1)
    return np.argsort(-products, axis=1)[:, :count]


def recall(rows, truth):
    return np.mean([np.isin(wanted, found).mean() for found, wanted in zip(rows, truth, strict=False)])


@pytest.fixture(scope="module")
def large():
    vectors = clustered(6400)
    return vectors, pruning.choose_leaders(vectors), exact(vectors, 200)


def test_a_small_collection_is_searched_exactly():
    vectors = clustered(300)
    _, rows, similarities = pruning.neighbours(vectors, pruning.choose_leaders(vectors))
    assert (rows == exact(vectors, 300)).all()
    assert similarities == pytest.approx(np.einsum("id,ijd->ij", vectors, vectors[rows]), abs=1e-5)


def test_missing_neighbours_are_padding_and_empty_rows_have_none():
    vectors = unit_rows(np.float32([[1, 0], [0, 0], [1, 1], [-1, 0]]))
    attached, rows, similarities = pruning.neighbours(vectors, pruning.choose_leaders(vectors), 3)
    assert attached.tolist() == [[0, -1, -1], [-1, -1, -1], [0, -1, -1], [0, -1, -1]]
    assert (rows[0, 0], rows[2, 0]) == (2, 0)
    assert np.count_nonzero(similarities, axis=1).tolist() == [1, 0, 1, 0]


def test_more_leaders_find_more_and_nothing_is_found_twice(large):
    vectors, leaders, truth = large
    assert len(leaders) == 80
    narrow, wide = (pruning.neighbours(vectors, leaders, b1=b1, b2=b2)[1] for b1, b2 in ((1, 1), (3, 4)))
    assert recall(narrow, truth) < 0.85 < 0.95 < recall(wide, truth)
    assert all(len({own, *found}) == 11 for own, found in enumerate(wide.tolist()))


def test_random_leaders_are_documents_and_do_less_well(large):
    vectors, leaders, truth = large
    drawn = pruning.choose_leaders(vectors, method="random")
    assert (drawn @ vectors.T).max(axis=1) == pytest.approx(1, abs=1e-5)
    by_chance, by_kmeans = (pruning.neighbours(vectors, some, b1=1, b2=1)[1] for some in (drawn, leaders))
    assert 0.3 < recall(by_chance, truth) < recall(by_kmeans, truth)


def test_a_few_queries_get_what_the_whole_search_gives_them(large, monkeypatch):
    vectors, leaders, _ = large
    monkeypatch.setattr(pruning, "_QUERIES_AT_ONCE", 2500)
    attached, rows, _ = pruning.neighbours(vectors, leaders)
    new, own = vectors[-3:], np.arange(6397, 6400)
    found, _ = pruning.nearest(new, pruning.attach(new, leaders, 4), vectors, attached, own_rows=own)
    assert (found == rows[-3:]).all()


def test_many_leaders_are_reached_through_a_second_level(monkeypatch):
    vectors, leaders = clustered(4100), clustered(400, seed=1)
    direct = pruning.attach(vectors, leaders)
    monkeypatch.setattr(pruning, "_LEADERS_IN_ONE_LEVEL", 100)
    assert 0.9 < recall(pruning.attach(vectors, leaders), direct) < 1


def test_identical_documents_are_each_others_neighbours():
    vectors = np.ones((5200, 1), np.float32)
    _, rows, similarities = pruning.neighbours(vectors, pruning.choose_leaders(vectors), 2)
    assert (similarities == 1).all()
    assert (rows != np.arange(5200)[:, None]).all()


def test_copies_are_not_all_compared_with_each_other(monkeypatch):
    distinct = np.random.default_rng(0).standard_normal((50, 16), np.float32)
    distinct /= np.linalg.norm(distinct, axis=1, keepdims=True)
    vectors = np.vstack([np.tile(distinct[0], (10_000, 1)), distinct[1:], distinct[1:]])
    products, best_products = [], pruning._best_products

    def counting(queries, candidates, *arguments):
        products.append(len(queries) * len(candidates))
        return best_products(queries, candidates, *arguments)

    monkeypatch.setattr(pruning, "_best_products", counting)
    _, rows, similarities = pruning.neighbours(vectors, pruning.choose_leaders(vectors), 5)
    assert sum(products) < 1000 * len(vectors)
    assert similarities[:10_000].min() > 0.999
    assert rows[10_000:10_049, 0].tolist() == list(range(10_049, 10_098))
