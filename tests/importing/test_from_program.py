import datetime

import pytest
from samples import make_documents

import docman
from docman import Document


def counts(added):
    return added.added, added.updated, added.unchanged


def test_adding_again_changes_nothing_and_an_edit_keeps_its_labels(collection):
    collection.label(["space-1"], "space")
    assert counts(collection.add(make_documents())) == (0, 0, 160)
    assert counts(collection.add([Document("space-1", text="zebra"), Document("new", text="yak")])) == (
        1,
        1,
        0,
    )
    assert [hit.id for hit in collection.search("zebra label:space")] == ["space-1"]
    assert collection.count() == 161


def test_documents_come_back_as_given(empty):
    given = Document(
        "a b", "Títle", "text\nmore", {"n": 1, "to": ["x"], "date": datetime.date(2020, 1, 2)}, "crm"
    )
    empty.add([given])
    assert empty.document("a b") == Document(
        "a b", "Títle", "text\nmore", {"n": 1, "to": ["x"], "date": "2020-01-02"}, "crm"
    )


def test_two_sources_with_the_same_ids_keep_apart(empty):
    both = [Document("1", text="first", source="a"), Document("1", text="second", source="b")]
    ids = empty.add(both).ids
    assert ids[0] == "1"
    assert [empty.document(id).text for id in ids] == ["first", "second"]
    assert empty.add(reversed(both)).ids == ids[::-1]


def test_documents_without_a_usable_id_get_a_short_stable_one(empty):
    odd = [Document(text="no id"), Document("-", text="dash"), Document("two\nlines", text="break")]
    ids = empty.add(odd).ids
    assert all(id.isalnum() and len(id) == 8 for id in ids)
    assert empty.add(odd).ids == ids


def test_the_same_id_twice_in_one_call_is_an_update(empty):
    assert counts(empty.add([Document("a", text="old"), Document("a", text="new")])) == (1, 1, 0)
    assert (empty.document("a").text, empty.search("old")) == ("new", [])


def test_text_that_sqlite_would_refuse_is_kept(empty):
    empty.add([Document("a", "\ud800", "before\0after \udcff")])
    assert "after" in empty.search("after")[0].snippet


@pytest.mark.parametrize("bad", ["text", Document("b", text=None), Document("b", metadata={"x": object()})])
def test_a_bad_document_is_explained_and_the_earlier_ones_are_kept(empty, bad):
    with pytest.raises(docman.InputError):
        empty.add([Document("a", text="kept"), bad])
    assert empty.count() == 1


def test_ctrl_c_keeps_what_was_read(empty):
    def interrupted():
        yield from make_documents(2)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        empty.add(interrupted())
    assert empty.count() == 8


def test_removal_erases_every_trace_of_the_text_but_keeps_the_labels(collection):
    secret = Document("secret", "Xylotitle", "xylosecret orbit", {"author": "Xyloauthor"})
    collection.add([Document("secret", text="xyloearlier")])
    collection.add([secret])
    collection.label(["secret"], "private")
    assert len(collection.search("xylosecret")) == 1
    assert collection.remove(["secret"]) == 1
    for path in collection.folder.rglob("*"):
        assert path.is_dir() or b"xylo" not in path.read_bytes().lower(), path
    assert collection.search("xylosecret") == []
    assert collection.categories()[0].labeled == 0
    with pytest.raises(docman.NotFoundError, match="removed"):
        collection.document("secret")
    assert counts(collection.add([secret])) == (1, 0, 0)
    assert [hit.id for hit in collection.search("xylosecret label:private")] == ["secret"]


def test_opening_needs_a_collection(tmp_path):
    with pytest.raises(docman.NotFoundError, match="docman add"):
        docman.open(tmp_path / "nowhere")
    assert not (tmp_path / "nowhere").exists()


def test_a_folder_with_a_cache_of_its_own_is_refused(tmp_path):
    (tmp_path / "cache" / "thumbnails").mkdir(parents=True)
    with pytest.raises(docman.InputError, match="cache folder of its own"):
        docman.open(tmp_path, create=True)
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]
