import shutil

import numpy as np
import pytest
import scipy.sparse as sp
from samples import make_documents, subject_of
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import normalize

import docman
from docman import Document
from docman.labels.decisions import decided_rows
from docman.space import graph
from docman.space.building import from_texts
from docman.space.pairs import IDF_POWER, REPEAT_WEIGHT
from docman.workspace import rows


@pytest.fixture(scope="module")
def _large_template(tmp_path_factory):
    with docman.open(tmp_path_factory.mktemp("large"), create=True) as collection:
        collection.add(make_documents(510))
        space = collection._workspace.snapshot().space
        assert space.pairs.shape[0] == len(space.context) == 2040
    return collection.folder


@pytest.fixture
def large(_large_template, tmp_path):
    """A collection that is large enough to fold changes in."""
    with docman.open(shutil.copytree(_large_template, tmp_path / "large")) as collection:
        yield collection


def snapshot_and_rows(collection, *ids):
    snapshot = collection._workspace.snapshot()
    return snapshot, rows.rows_of(collection._workspace, snapshot, ids)


def neighbour_ids(collection, id):
    snapshot, (row,) = snapshot_and_rows(collection, id)
    links = snapshot.space.graph[[row]]
    return rows.ids_of(collection._workspace, snapshot, links.indices[np.argsort(-links.data)])


def test_term_and_pair_vectors_agree_with_scikit_learn():
    texts = [document.text for document in make_documents(20)]
    space = from_texts([""] * len(texts), texts, "none")
    options = {"min_df": 2, "token_pattern": r"\w+"}
    terms = TfidfVectorizer(
        stop_words=["the", "of", "and", "in", "a", "to"], sublinear_tf=True, **options
    ).fit_transform(texts)
    pairs = CountVectorizer(ngram_range=(1, 2), token_pattern=r"\w+").fit_transform(texts).astype(float)
    idf, shared = TfidfTransformer().fit(pairs).idf_, np.bincount(pairs.indices) > 1
    idf = idf.clip(max=idf[shared].max())
    pairs.data = (1 + REPEAT_WEIGHT * np.log(pairs.data)) * idf[pairs.indices] ** IDF_POWER
    pairs = normalize(pairs)[:, shared]
    assert np.allclose((space.terms @ space.terms.T).toarray(), (terms @ terms.T).toarray(), atol=1e-5)
    assert np.abs((space.pairs @ space.pairs.T - pairs @ pairs.T).toarray()).mean() < 0.01  # hashes collide
    # The topics have full rank here.
    assert np.allclose(space.topics @ space.topics.T, (terms @ terms.T).toarray(), atol=1e-3)


def test_word_neighbours_of_a_small_collection_are_the_true_ones():
    vectors = sp.random_array((150, 60), density=0.2, format="csr", dtype=np.float32, rng=0)
    vectors = sp.csr_array(vectors / np.sqrt(vectors.power(2).sum(axis=1))[:, None])
    true = (vectors @ vectors.T).toarray()
    np.fill_diagonal(true, 0)
    for first in (0, 140):
        _, similarities = graph.nearest_by_words(vectors, first)
        assert np.allclose(similarities, -np.sort(-true[first:])[:, : graph.BY_WORDS], atol=1e-4)


def test_a_few_new_documents_are_folded_in_with_their_new_words(large):
    before = large._workspace.snapshot()
    large.add(make_documents(1, start=900))
    large._workspace.snapshot()
    large.add([Document("z1", text="zebra quagga stripes"), Document("z2", text="quagga zebra savanna")])
    after, (z1, z2) = snapshot_and_rows(large, "z1", "z2")
    assert after.generation == before.generation
    assert {subject_of(id) for id in neighbour_ids(large, "space-900")[:5]} == {"space"}
    assert neighbour_ids(large, "z1")[0] == "z2"
    # Each has 3 words and 2 pairs.
    assert (after.space.pairs[[z1]] @ after.space.pairs[[z2]].T).sum() == pytest.approx(2 / 5)
    assert len(after.space.context) == 2046
    assert before.space.pairs.shape[0] == len(before.space.context) == 2040


def test_real_growth_fits_the_space_anew(large):
    before = large._workspace.snapshot()
    large.add(make_documents(60, start=900))
    assert large._workspace.snapshot().generation != before.generation


def test_a_removed_document_is_erased_from_the_cache_at_once(large):
    before, (row,) = snapshot_and_rows(large, "space-3")
    arrays = before.space.terms, before.space.pairs, before.space.topics, before.space.context
    assert all(abs(array[[row]]).sum() > 0 for array in arrays)
    large.remove(["space-3"])
    assert all(abs(array[[row]]).sum() == 0 for array in arrays)
    after = large._workspace.snapshot()
    assert after.generation == before.generation
    assert np.flatnonzero(~after.alive).tolist() == [row]


def test_a_cache_from_another_history_is_not_used(large, tmp_path):
    large.close()
    other = shutil.copytree(large.folder, tmp_path / "other")
    for folder, text in ((large.folder, "orbit rocket moon"), (other, "oven flour butter")):
        with docman.open(folder) as collection:
            collection.add([Document("new", text=text)])
            assert neighbour_ids(collection, "new") and collection.search(text)
    shutil.rmtree(other / "cache")
    shutil.copytree(large.folder / "cache", other / "cache")
    with docman.open(other) as collection:
        assert subject_of(neighbour_ids(collection, "new")[0]) == "cooking"
        assert collection.search("id:new oven") and not collection.search("id:new orbit")


def test_an_exact_copy_shares_its_twins_answer_unless_it_has_its_own(collection):
    twin = collection.document("space-1")
    collection.add(Document(id, twin.title, twin.text) for id in ("copy", "other"))
    collection.label(["other"], "mine")
    collection.label(["space-1"], "space")
    snapshot, (first, copy, other) = snapshot_and_rows(collection, "space-1", "copy", "other")
    own, shared = decided_rows(snapshot, collection._workspace.ledger(None))
    assert own.keys() == {first, other}
    assert shared == {copy: own[first]}
