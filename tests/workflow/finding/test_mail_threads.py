import files
import pytest

import docman


def message(number, text, hour, **headers):
    headers |= {"Message_ID": f"<{number}@example.org>", "Date": f"Tue, 05 Mar 2024 {hour}"}
    return files.mail("Roof", text, **headers)


@pytest.fixture
def ids(empty, tmp_path):
    """The ids of a thread in the order of sending, whose first message is lost, and then that of a stranger."""
    messages = [
        message(4, "Agreed", "09:30 -0500", In_Reply_To="<3@example.org>"),
        message(2, "It leaks", "11:00 +0100", References="<1@example.org>"),
        message(3, "Get a quote", "12:00 +0100", References="<1@example.org> <9@example.org>"),
        message(5, "Unrelated", "08:00 +0100"),
    ]
    (tmp_path / "a.mbox").write_bytes(files.mbox(*messages))
    empty.add_files(tmp_path / "a.mbox")
    return [empty.search(word)[0].id for word in ("leaks", "quote", "agreed", "unrelated")]


def test_a_thread_is_the_same_from_each_of_its_messages(empty, ids):
    for id in ids[:3]:
        assert [one.id for one in empty.thread(id)] == ids[:3]
    assert [one.text for one in empty.thread(ids[3])] == ["Unrelated"]
    empty.remove([ids[0]])
    assert [one.id for one in empty.thread(ids[2])] == ids[1:3]


def test_cited_works_make_no_thread(empty):
    papers = [docman.Document(id, id, "", {"references": ["Ng 2020"], "message_id": "7"}) for id in "ab"]
    empty.add(papers)
    assert [one.id for one in empty.thread("a")] == ["a"]


def test_one_answer_goes_to_the_thread_only_on_request_and_is_one_step(empty, ids):
    assert empty.label([ids[1]], "house").ids == (ids[1],)
    assert empty.label([ids[1]], "roof", thread=True).ids == (ids[1], ids[0], ids[2])
    empty.undo()
    assert [(label.id, label.category) for label in empty.labels()] == [(ids[1], "house")]
    assert set(empty.reject([ids[0]], "bills", thread=True).ids) == set(ids[:3])


def test_in_a_session(empty, ids):
    session = empty.isolate("roof", query="leaks")
    assert session.question(ids[0]).thread == (ids[1], ids[2])
    session.mark(ids[0], True, thread=True)
    assert {one.id for one in session.documents()} == set(ids[:3])


def test_in_the_terminal(empty, ids, run):
    lines = run("thread", ids[2]).stdout.splitlines()
    assert lines[0].split("\t") == [ids[0], "2024-03-05 11:00", "Zoë <zoe@example.org>", "Roof"]
    assert "3 messages" in run("show", ids[0]).stdout
    assert "Labelled 3 documents" in run("label", "house", ids[0], "--thread").stdout
    run("isolate", "roof", "--tag", "--query", "leaks", input="t\ny\nq\n")
    assert {label.id for label in empty.labels(group=docman.TAGS)} == set(ids[:3])
