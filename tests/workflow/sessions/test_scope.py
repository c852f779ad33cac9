import pytest
from samples import make_documents, subject_of

import docman


def by_year(documents):
    """Even numbers are from 2001, and odd ones from 2002."""
    for one in documents:
        year = 2001 + int(one.id.split("-")[1]) % 2
        yield docman.Document(one.id, one.title, one.text, {"batch": str(year)})


def in_2001(hits):
    return all(int(hit.id.split("-")[1]) % 2 == 0 for hit in hits)


@pytest.fixture
def dated(empty):
    empty.add(by_year(make_documents()))
    return empty


def read_all(session):
    while not session.status().can_stop:
        page = session.next(10)
        for relevant in (True, False):
            session.mark([hit.id for hit in page if (subject_of(hit.id) == "space") == relevant], relevant)
    return session.status()


@pytest.mark.parametrize("start", [{"query": "orbit", "within": "batch:2001"}, {"query": "orbit batch:2001"}])
def test_a_session_offers_and_counts_within_its_scope(dated, start):
    session = dated.isolate("space", like=["space-1"], **start)
    assert (session.status().within, session.status().unread, session.status().found) == ("batch:2001", 80, 0)
    assert len(session.next(1000)) == 80
    assert in_2001([*session.next(1000), *session.ranked(None), *session.sample(20)])
    assert read_all(session).found == 20
    assert in_2001([*session.answers(), *session.documents()])
    assert dated.isolate("space").status().within == "batch:2001"


def test_what_was_shown_for_a_scope_says_nothing_of_a_wider_one(dated):
    read_all(dated.isolate("space", query="orbit", within="batch:2001"))
    session = dated.isolate("space", within="*")
    assert (session.status().within, session.status().likely_done) == (None, False)
    assert read_all(session).found == 40


def test_the_copy_that_is_in_the_scope_is_the_one_offered(dated):
    original = dated.document("space-1")
    dated.add([docman.Document("space-100", original.title, original.text, {"batch": "2001"})])
    session = dated.isolate("space", query="orbit", within="batch:2001")
    assert "space-100" in {hit.id for hit in session.next(1000)}
    assert read_all(session).found == 21


def test_a_scope_by_labels_stays_as_it_was_given(dated):
    dated.label([f"space-{number}" for number in range(10)], "todo", group=docman.TAGS)
    session = dated.isolate("space", query="orbit", within="label:todo")
    dated.unlabel(["space-0"], "todo", group=docman.TAGS)
    dated.label(["space-20", "space-21"], "todo", group=docman.TAGS)
    assert read_all(session).found == 10
    dated.isolate("space", within="label:todo")
    assert (session.status().unread, session.status().can_stop) == (2, False)


def test_an_empty_or_malformed_scope_is_refused_and_stores_nothing(dated):
    with pytest.raises(docman.InputError, match="No document lies within"):
        dated.isolate("space", within="batch:1999")
    with pytest.raises(docman.InputError, match="filters of the starting query"):
        dated.isolate("space", query="orbit batch:2002", within="batch:2001")
    with pytest.raises(docman.QueryError):
        dated.isolate("space", within="(batch:2001")
    assert dated.sessions() == []


def test_a_starting_querys_excluded_words_are_not_highlighted(collection):
    session = collection.isolate("space", query="orbit -rocket")
    passage = session.passage(collection.search("orbit rocket", 1)[0].id)
    assert {passage.text[start:end] for start, end in passage.highlights} == {"orbit"}


def test_a_dump_carries_the_scope_and_the_evidence(dated, tmp_path):
    dated.label([one.id for one in make_documents(each=20)], "todo", group=docman.TAGS)
    status = read_all(dated.isolate("space", query="orbit", within="label:todo"))
    dated.backup(tmp_path / "labels.jsonl")
    with docman.open(tmp_path / "other", create=True) as other:
        other.add(by_year(make_documents()))
        other.apply_dump(tmp_path / "labels.jsonl")
        assert other.session("space").status() == status
