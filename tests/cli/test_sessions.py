import json
from pathlib import Path

import pytest
from samples import make_documents, subject_of

import docman


def answers(*lines):
    return "".join(f"{line}\n" for line in lines)


def marks(collection):
    return [(one.id, one.relevant) for one in collection.session("space").answers()]


def test_search_pipes_into_similar(collection, run):
    found = run("search", "orbit rocket", "--limit", 2, "--json").stdout
    hits = [json.loads(line) for line in run("similar", "-", "--json", input=found).stdout.splitlines()]
    assert len(hits) == 20
    assert {subject_of(hit["id"]) for hit in hits} == {"space"}
    assert all(hit["shared_words"] for hit in hits)


def test_similar_takes_text_counter_examples_and_a_query(collection, run):
    lines = run("similar", "--text", "orbit flour", "--unlike", "space-0", "-q", "flour", "-n", 3).stdout
    assert [(subject_of(line), "shares: flour" in line) for line in lines.splitlines()] == [
        ("cooking", True)
    ] * 3
    assert "--text" in run("similar", status=2).stderr


def test_piped_answers_are_stored_and_the_session_resumes(collection, run):
    first = run("isolate", "space", "--query", "orbit", input=answers("y", "YES", "n", "s", "y", "u"))
    assert "Created the category 'space'" in first.stderr
    assert "docman isolate space" in first.stderr
    assert [relevant for _, relevant in marks(collection)] == [True, True, False]
    assert "3 found in 4 read, 1 skipped" in run("isolate", "space", input=answers("y", "q", "y")).stdout


def test_a_wrong_piped_answer_stops_before_the_rest_can_slide(collection, run):
    result = run("isolate", "space", "--like", "space-0", input=answers("y", "maybe", "n"), status=1)
    assert "'maybe' is no answer" in result.stderr
    assert len(marks(collection)) == 2


def test_search_change_note_and_add_within_a_session(collection, run):
    Path("new.txt").write_text("A lunar probe reached orbit.")
    first, second = (hit.id for hit in collection.search("crater", 2))
    typed = answers(
        "/", "crater", "1, -2", "c", second, "o", "look again", "a", "new.txt", "m", "i", "k", "?"
    )
    result = run("isolate", "space", input=typed)
    assert marks(collection) == [(first, True), (second, True)]
    assert list(collection.session("space").notes().values()) == ["look again"]
    assert collection.count() == 161
    assert "Search: crater" in result.stdout


def test_one_key_answers_for_near_copies(empty, run):
    text = "invoice for the repair of the garden gate with new hinges and two coats of green paint total"
    empty.add([docman.Document(f"bill-{sum}", text=f"{text} {sum}") for sum in (120, 340)])
    empty.add(make_documents(each=3))
    assert "Near-copy" in run("isolate", "space", "-q", "invoice", input=answers("g", "y")).stdout
    assert sorted(marks(empty)) == [("bill-120", True), ("bill-340", True)]


def test_the_border_is_moved_and_accepted(collection, run):
    typed = answers("y", "b", "c", 30, "a")
    result = run("isolate", "space", "--like", "space-0", "--like", "space-1", "--border", input=typed)
    assert "Cut after 30 of 157 unread" in result.stdout
    assert "Accepted 30 documents" in result.stdout
    accepted = collection.predictions(status="accepted")
    assert [(subject_of(one.id), one.best) for one in accepted] == [("space", "space")] * 30


def test_sessions_lists_progress_and_what_was_caught(collection, run):
    assert "no session" in run("sessions").stderr
    collection.label([f"space-{number}" for number in range(40)], "space")
    run("isolate", "space", input=answers("n", "n", "f"))
    collection.add(make_documents(each=2, seed=1, start=100))
    assert "finished; caught 2 of 8 added since" in run("sessions").stdout
    assert json.loads(run("sessions", "--json").stdout)["found"] == 40
    caught = run("sessions", "space", "--caught").stdout.splitlines()
    assert sorted(line.split("\t")[0] for line in caught) == ["space-100", "space-101"]
    assert [one.best for one in collection.predictions(["space-100", "cooking-100"])] == ["space", None]


def test_a_report_replaces_no_file_unasked(collection, run):
    collection.isolate("space", like=["space-0"])
    Path("report.html").write_text("mine")
    assert "--overwrite" in run("sessions", "space", "--report", "report.html", status=1).stderr
    assert Path("report.html").read_text() == "mine"
    run("sessions", "space", "--report", "report.html", "--overwrite")
    assert "Session: space" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("arguments", [("isolate", "space", "--recall", 95), ("sessions", "--caught")])
def test_wrong_usage_changes_nothing(collection, run, arguments):
    run(*arguments, status=2)
    assert collection.categories() == []


def test_reading_the_last_document_finishes_the_session(empty, run):
    empty.add(make_documents(each=1))
    result = run("isolate", "space", "--like", "space-0", input=answers("n", "n", "n"))
    assert "Nothing is left to read" in result.stdout
    assert empty.session("space").status().finished


def test_commands_find_a_category_in_whichever_group_has_it(collection, run):
    run("isolate", "space", "--tag", "--like", "space-0", input=answers("y"))
    assert "'space' is in the group 'tags'" in run("isolate", "space", input=answers("y", "s")).stderr
    run("label", "space", "space-39")
    run("category", "rename", "space", "sky")
    assert len(run("sessions", "sky", "--documents", "--json").stdout.splitlines()) == 4
    assert len(run("sessions", "sky", "--skipped", "--json").stdout.splitlines()) == 1
    assert collection.categories() == []
    run("label", "sky", "space-1", "--group", "sender")
    assert "Several groups" in run("reject", "sky", "cooking-0", status=1).stderr


def test_a_scope_is_kept_when_the_session_resumes(collection, run):
    run("isolate", "space", "-q", "orbit", "--within", "crater", input=answers("n", "n"))
    assert "Within: crater" in run("isolate", "space", input=answers("n", "i")).stdout
    assert {id for id, _ in marks(collection)} <= {hit.id for hit in collection.search("crater", None)}


def test_skipped_documents_come_back_before_the_session_says_to_stop(collection, run):
    session = collection.isolate("space", like=["space-0"])
    session.skip([hit.id for hit in session.next(3)])
    page = session.next(140)
    for relevant in (True, False):
        session.mark([hit.id for hit in page if (subject_of(hit.id) == "space") == relevant], relevant)
    shown = run("isolate", "space", input=answers("y", "y", "y")).stdout
    assert shown.index("Only the skipped") < shown.index("You can stop")
    assert session.status().found == 40
