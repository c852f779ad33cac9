from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from docman.arrays import unit_rows
from docman.clustering import refining
from docman.clustering.hierarchy import cut, merge_tree, tree_above
from docman.clustering.kmeans import choose_seeds, converge, kmeans
from docman.clustering.measures import agreement, pair_similarities

SEEDINGS = ["random", "k-means++", "hierarchical"]
# Two rows of three points, the last pair farther off: d1 d2 d3 above d4 d5 d6.
SIX_POINTS = np.float32([[1, 2], [2, 2], [4, 2], [1, 1], [2, 1], [4, 1]])


def sets(labels, names):
    return {
        "".join(name for name, its in zip(names, labels, strict=True) if its == label) for label in labels
    }


def blobs(count=4, each=30, noise=0.1, seed=0):
    truth = np.repeat(np.arange(count), each)
    vectors = np.eye(16)[truth] + np.random.default_rng(seed).normal(0, noise, (len(truth), 16))
    return unit_rows(vectors.astype(np.float32)), truth


def test_camera_exercise():
    cameras = np.float32([[1, 8], [3, 8], [2, 6], [1.5, 1], [4, 2]])
    found = kmeans(cameras, 2)
    assert sets(found.labels, "ABCDE") == {"ABC", "DE"}
    assert found.centres == pytest.approx(np.array([[2, 22 / 3], [2.75, 1.5]]), abs=1e-5)
    assert found.cost == pytest.approx(14 / 3 + 3.625, abs=1e-3)


def test_bad_seeds_stay_in_a_poor_optimum():
    poor, best = converge(SIX_POINTS, SIX_POINTS[[1, 4]]), converge(SIX_POINTS, SIX_POINTS[[1, 2]])
    assert sets(poor.labels, "123456") == {"123", "456"}
    assert sets(best.labels, "123456") == {"1245", "36"}
    assert (poor.cost, best.cost) == pytest.approx((28 / 3, 2.5), abs=1e-4)


def test_restarts_and_hierarchical_seeds_escape_it():
    def costs(**options):
        return {round(kmeans(SIX_POINTS, 2, seed=seed, **options).cost, 2) for seed in range(15)}

    assert 9.33 in costs(seeding="random", restarts=1)
    assert costs(seeding="random", restarts=12) == {2.5}
    assert costs(seeding="hierarchical", restarts=1) == {2.5}


@pytest.mark.parametrize("seeding", SEEDINGS)
def test_each_seeding_finds_plain_clusters(seeding):
    vectors, truth = blobs()
    assert agreement(truth, kmeans(vectors, 4, seeding=seeding, restarts=8).labels).nmi == pytest.approx(1)


@pytest.mark.parametrize("seeding", SEEDINGS)
def test_outliers_are_never_seeds(seeding):
    vectors = np.vstack([blobs()[0], -5 * np.eye(16, dtype=np.float32)[8:14]])
    for seed in range(10):
        seeds = choose_seeds(vectors, 12, seeding, np.random.default_rng(seed))
        assert np.linalg.norm(seeds, axis=1).max() < 1.01


def test_a_seed_decides_the_result():
    vectors, _ = blobs(noise=1)
    first, again, other = (kmeans(vectors, 7, seed=seed).labels for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_the_iteration_limit_stops_before_convergence():
    vectors, _ = blobs(noise=1)
    assert converge(vectors, vectors[:7], 1).cost > converge(vectors, vectors[:7], 100).cost


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seeding", SEEDINGS)
def test_there_are_no_more_clusters_than_different_rows(seeding):
    vectors = np.eye(2, dtype=np.float32)[[0] * 5 + [1] * 20]
    assert kmeans(vectors, 30, seeding=seeding).labels.tolist() == [1] * 5 + [0] * 20
    assert kmeans(vectors[:1], 3, seeding=seeding).labels.tolist() == [0]


def test_the_tree_joins_the_nearest_clusters_first():
    merges = merge_tree(np.float32([[0], [0.1], [3], [3.1], [20], [20.1]]))
    clusters = cut(merges, 3)
    assert sets(clusters, "abcdef") == {"ab", "cd", "ef"}
    far, near = sorted(tree_above(merges, clusters), key=lambda tree: isinstance(tree, tuple))
    assert (far, set(near)) == (clusters[4], {clusters[0], clusters[2]})


def test_merging_joins_the_clusters_that_use_the_same_words():
    terms = sparse.csr_array(
        np.float32([[5, 4, 0, 0], [0, 0, 5, 1], [4, 5, 0, 0], [0, 1, 1, 9], [0, 0, 4, 1]])
    )
    merged = refining.merge_down(terms, refining.hard_shares(np.arange(5)), 3)
    assert sets(merged.argmax(axis=1), "abcde") == {"ac", "be", "d"}


def test_information_is_that_of_word_and_cluster():
    terms = sparse.csr_array(np.float32([[1, 0], [1, 0], [0, 1], [0, 1]]))
    apart, mixed = (refining.hard_shares(np.array(labels)) for labels in ([0, 0, 1, 1], [0, 1, 0, 1]))
    assert refining.mutual_information(terms, apart) - refining.mutual_information(
        terms, mixed
    ) == pytest.approx(np.log(2))
    assert refining.mutual_information(terms, mixed) == pytest.approx(0, abs=1e-6)


def test_rand_index_of_the_lecture():
    assert agreement(list("AABBB"), [0, 0, 0, 1, 1]).rand == pytest.approx(0.6)


def test_measures_of_the_three_mixed_clusters():
    found = agreement(list("xxxxxo" + "xooood" + "xxddd"), [0] * 6 + [1] * 6 + [2] * 5)
    measures = found.purity, found.nmi, found.rand, found.pairwise_f
    assert measures == pytest.approx((0.706, 0.365, 0.676, 0.476), abs=5e-4)


def test_similarities_equal_the_mean_over_all_pairs():
    vectors, truth = blobs(each=6, noise=0.4)
    products = {True: [], False: []}
    for a, b in combinations(range(len(truth)), 2):
        products[truth[a] == truth[b]].append(vectors[a] @ vectors[b])
    expected = np.mean(products[True]), np.mean(products[False])
    assert pair_similarities(vectors, truth) == pytest.approx(expected, abs=1e-5)
