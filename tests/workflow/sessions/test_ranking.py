import random

import numpy as np
from samples import make_documents, subject_of

import docman
from docman.polar.isolating import length_weights
from docman.space import pairs


def invented_words(kind, count):
    return [f"{kind}{number}" for number in range(count)]


def test_a_description_counts_by_its_meaning_where_no_document_has_its_words(collection):
    assert not collection.search("physicians OR illness")
    hits = collection.isolate("health", description="physicians, illness").next(20)
    assert {(subject_of(hit.id), hit.reason) for hit in hits} == {("medicine", "ranked")}


def test_a_yes_to_a_digest_does_not_bring_up_the_other_digests(empty):
    chance, items = random.Random(0), invented_words("item", 500)
    digests = [
        docman.Document(f"digest-{n}", "Daily digest", " ".join(chance.sample(items, 400))) for n in range(20)
    ]
    empty.add([*make_documents(), *digests])
    session = empty.isolate("space")
    session.mark("space-0", True)
    session.mark("digest-0", True)
    assert {subject_of(hit.id) for hit in session.next(10)} == {"space"}


def test_only_members_longer_than_the_usual_ones_weigh_less_and_only_at_first():
    mixed, all_long = np.array([100, 3000]), np.array([2000, 3000, 5000])
    assert np.allclose(length_weights(mixed, 100, rejected=0), [1, 0.0001])
    assert (length_weights(mixed, 100, rejected=400) == 1).all()
    assert (length_weights(all_long, 100, rejected=0) == 1).all()


def test_long_documents_are_cut_down_to_what_they_repeat(empty, monkeypatch):
    monkeypatch.setattr(pairs, "MOST_FEATURES", 40)
    chance, filler = random.Random(0), invented_words("filler", 400)
    empty.add(
        docman.Document(one.id, "", " ".join([*[one.title] * 10, *chance.sample(filler, 200)]))
        for one in make_documents(each=20)
    )
    space = empty._workspace.snapshot().space
    assert set(np.diff(space.pairs.indptr)) == {40}
    title_word = empty.document("space-0").text.split()[0]
    holders = {hit.id for hit in empty.search(title_word, limit=None)}
    hits = empty.isolate("wanted", description=title_word).next(len(holders))
    assert {hit.id for hit in hits} == holders
