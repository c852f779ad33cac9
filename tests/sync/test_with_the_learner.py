"""The whole cycle with the real learner in place of the scripted one."""

import pytest
from samples import SUBJECTS, make_documents, subject_of
from sync.office import REVIEW_TYPE


@pytest.fixture
def subjects(server, empty):
    """The subject of each document. People have typed the first 240, and one sync has written."""
    types = {name: server.add_category("document_type", name) for name in SUBJECTS}
    truth = {}
    for at, document in enumerate(make_documents(each=90)):
        subject = subject_of(document.id)
        typed = types[subject] if at < 240 else None
        truth[server.add_document(document.title, document.text, document_type=typed)] = subject
    empty.connect("paperless", server.url)
    empty.switch_write_back(True)
    empty.sync()
    return truth


def test_files_asks_learns_the_answers_and_comes_to_rest(server, empty, subjects):
    filed = {int(one.id): one.best for one in empty.predictions(status="filed")}
    assert len(filed) > 60
    assert all(server.names(id, "document_type") == {best} == {subjects[id]} for id, best in filed.items())
    odd = server.add_document("Odd", "plumbing zither quartz")
    subjects[odd] = "space"
    empty.sync()
    asked = server.having("tags", REVIEW_TYPE)
    assert odd in asked and len(asked & filed.keys()) <= 1  # a spot check at most
    assert [tag["name"] for tag in server.categories["tags"].values()] == [REVIEW_TYPE]
    for id in asked:
        server.edit(id, tags=[], document_type=server.category_id("document_type", subjects[id]))
    empty.sync()
    assert {int(label.id) for label in empty.labels() if label.verdict == "is"} == {*range(1, 241), *asked}
    assert len(server.having("tags", REVIEW_TYPE) - asked) <= 1
    server.run_tasks()
    server.requests.clear()
    assert empty.sync().idle and server.writes == []


def test_a_filing_that_comes_into_doubt_stays_and_heads_the_queue(server, empty, subjects):
    id = max(server.having("document_type", "space") - server.having("tags", REVIEW_TYPE))
    server.edit(id, title="Soup", content=SUBJECTS["cooking"])
    empty.sync()
    assert (server.names(id, "document_type"), server.names(id, "tags")) == ({"space"}, {REVIEW_TYPE})
    assert [(item.id, item.reason) for item in empty.queue(1)] == [(str(id), "doubted filing")]


def test_accepted_documents_are_written_and_follow_an_undo(server, empty):
    for document in make_documents(each=10):
        server.add_document(document.title, document.text)
    empty.connect("paperless", server.url)
    empty.switch_write_back(True)
    empty.sync()
    for id, subject in enumerate([*SUBJECTS] * 2, 1):
        empty.label([id], subject)
    empty.accept("space")
    accepted = {int(one.id) for one in empty.predictions(status="accepted")}
    empty.sync()
    assert accepted and server.having("document_type", "space") == {1, 5} | accepted
    empty.undo()
    empty.sync()
    assert server.having("document_type", "space") == {1, 5}
