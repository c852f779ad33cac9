import pytest
from samples import SUBJECTS, subject_of

import docman


def subjects(hits):
    return {subject_of(hit.id) for hit in hits}


def test_examples_bring_their_kind_and_never_themselves(collection):
    hits = collection.similar(["space-0", "space-1"], limit=None)
    assert len(hits) == 158
    assert subjects(hits[:35]) == {"space"}
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_free_text_counts_by_its_stems(collection):
    assert subjects(collection.similar(text="Vaccinated patients and their doctors")) == {"medicine"}


@pytest.mark.parametrize(("text", "subject"), [("physician", "medicine"), ("NASA spacecraft", "space")])
def test_free_text_counts_by_its_meaning_where_no_document_has_its_words(collection, text, subject):
    assert not collection.search(text)
    assert subjects(collection.similar(text=text)) == {subject}


def test_a_query_limits_the_hits(collection):
    matching = {hit.id for hit in collection.search("garlic", limit=None)}
    assert {hit.id for hit in collection.similar(["space-0"], None, query="garlic")} == matching - {"space-0"}


def test_counter_examples_push_their_kind_down(collection):
    text = "orbit rocket moon flour butter oven"
    assert subjects(collection.similar(text=text, unlike=["space-0", "space-1"])) == {"cooking"}
    assert subjects(collection.similar(text=text, unlike=["cooking-0", "cooking-1"])) == {"space"}


def test_shared_words_are_in_both_the_hit_and_an_example(collection):
    def words(id):
        document = collection.document(id)
        return set(f"{document.title} {document.text}".lower().split())

    with docman.open(collection.folder) as again:
        hits = again.similar(["space-0"], 5)
    for hit in hits:  # which need no open collection
        assert set(hit.shared_words) <= words("space-0") & words(hit.id)
        assert set(hit.shared_words) & set(SUBJECTS["space"].split())
        assert hit.highlights


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to compare"),
        ({"text": "?!"}, "has no words"),
        ({"ids": ["space-0"], "unlike": ["space-0"]}, "both"),
        ({"ids": ["space-0"], "limit": -1}, "0 or more"),
        ({"ids": ["nothing"]}, "no document"),
    ],
)
def test_what_cannot_be_compared_is_explained(collection, arguments, message):
    with pytest.raises(docman.DocmanError, match=message):
        collection.similar(**arguments)


def test_removed_documents_are_not_listed(collection):
    best = collection.similar(["space-0"], 1)[0].id
    collection.remove([best])
    assert best not in {hit.id for hit in collection.similar(["space-0"], None)}


def test_tiny_collections(empty):
    assert empty.similar(text="rocket") == []
    empty.add([docman.Document("a", text="red rocket")])
    assert empty.similar(["a"]) == []
    empty.add([docman.Document("b", text="garlic soup"), docman.Document("c", text="blue rocket")])
    assert [hit.id for hit in empty.similar(["a"])] == ["c", "b"]
