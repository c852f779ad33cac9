import pytest
from samples import SUBJECTS, make_documents, subject_of

import docman
from docman.workflow.sessions import ranking


def read(session, turns, subject="space", at_once=1):
    """Answer truthfully, and return what was offered."""
    offered = []
    for _ in range(turns):
        for hit in session.next(at_once):
            session.mark(hit.id, subject_of(hit.id) == subject)
            offered.append(hit)
    return offered


def subjects(hits):
    return {subject_of(hit.id) for hit in hits}


@pytest.mark.parametrize(
    "start",
    [
        {"query": "orbit OR rocket"},
        {"like": ["space-0"]},
        {"description": "Rockets launched into lunar orbits."},
    ],
)
def test_a_session_starts_from_a_query_an_example_or_a_description(collection, start):
    session = collection.isolate("space", **start)
    assert subjects(read(session, 20)) == {"space"}


def test_examples_outweigh_the_query(collection):
    session = collection.isolate("food", query="orbit OR rocket")
    assert subjects(session.next(5)) == {"space"}
    session.mark([f"cooking-{number}" for number in range(8)], True)
    assert subjects(session.next(10)) == {"cooking"}


def test_a_query_without_matches_is_refused_and_stores_nothing(collection):
    with pytest.raises(docman.InputError, match="No document matches"):
        collection.isolate("space", query="zeppelin")
    with pytest.raises(docman.InputError, match="description has no words"):
        collection.isolate("space", description="?!")
    with pytest.raises(docman.NotFoundError):
        collection.isolate("space", like=["nothing"])
    assert collection.sessions() == []
    assert collection.categories() == []


def test_without_any_evidence_it_starts_from_different_clusters(collection):
    hits = collection.isolate("anything").next(12)
    assert {hit.reason for hit in hits} == {"exploring"}
    assert len(subjects(hits)) == 4


def test_an_empty_collection_has_nothing_to_offer(empty):
    session = empty.isolate("space")
    assert session.next() == []
    assert (session.status().unread, session.keywords(), session.caught()) == (0, [], [])
    assert "Nothing is left" in session.report()


def test_every_document_is_offered_once_and_the_skipped_last(collection):
    session = collection.isolate("space", like=["space-0"])
    (first,) = session.next()
    session.skip(first.id)
    hits = session.next(1000)
    assert len({hit.id for hit in hits}) == len(hits) == 159
    assert (hits[-1].id, hits[-1].reason) == (first.id, "skipped")
    assert [hit.id for hit in session.skipped()] == [first.id]
    collection.undo()
    assert session.next()[0].id == first.id


def test_a_session_resumes_where_it_was_left(collection):
    session = collection.isolate("space", query="orbit")
    read(session, 5)
    with docman.open(collection.folder) as again:
        resumed = again.isolate("space")
        assert resumed.status() == session.status()
        assert resumed.next(3) == session.next(3)
        assert [(query.kind, query.text) for query in resumed.queries()] == [("query", "orbit")]


def test_a_changed_answer_keeps_its_place_and_undo_brings_the_old_one_back(collection):
    session = collection.isolate("space", like=["space-0"])
    first, second = read(session, 2)
    session.mark(first.id, False)
    assert [(one.id, one.relevant, one.reason) for one in session.answers()] == [
        ("space-0", True, "picked"),
        (first.id, False, "ranked"),
        (second.id, True, "ranked"),
    ]
    collection.undo()
    assert session.status().found == 3


def test_only_true_and_false_are_marks(collection):
    with pytest.raises(docman.InputError, match="True or False"):
        collection.isolate("space").mark("space-0", "no")


def test_notes_are_replaced_removed_and_undone(collection):
    session = collection.isolate("space", like=["space-0"])
    session.note("space-0", "first")
    session.note("space-0", " second ")
    assert session.answers()[0].note == "second"
    session.note("space-0", "")
    assert session.notes() == {}
    collection.undo()
    assert session.notes() == {"space-0": "second"}


def test_a_second_session_skips_the_first_ones_members_but_not_what_it_rejected(collection):
    first = collection.isolate("space", like=["space-0", "space-1"])
    first.mark("cooking-1", False)
    second = {hit.id for hit in collection.isolate("cooking", like=["cooking-0"]).next(1000)}
    assert "cooking-1" in second
    assert not second & {"space-0", "space-1"}
    tag = {hit.id for hit in collection.isolate("good", like=["cooking-0"], group=docman.TAGS).next(1000)}
    assert tag >= {"space-0", "space-1"}
    assert [(one.name, one.group, one.found, one.read) for one in collection.sessions()] == [
        ("space", "default", 2, 3),
        ("cooking", "default", 1, 1),
        ("good", "tags", 1, 1),
    ]


def test_another_categorys_members_count_against_documents_like_them(collection):
    session = collection.isolate("mixed", description="orbit rocket moon flour butter oven")
    before = [subject_of(hit.id) for hit in session.next(30)]
    collection.label([f"space-{number}" for number in range(3)], "space")
    after = [subject_of(hit.id) for hit in session.next(30)]
    assert after.count("space") < before.count("space") - 3


def test_a_session_follows_a_renaming_and_ends_with_its_category(collection):
    session = collection.isolate("space", like=["space-0"])
    collection.rename_category("space", "sky")
    session.mark("space-1", True)
    assert (session.name, collection.session("sky").status().found) == ("sky", 2)
    collection.delete_category("sky")
    assert collection.sessions() == []
    with pytest.raises(docman.NotFoundError, match="deleted"):
        session.mark("space-2", True)


def test_exact_copies_are_asked_about_once_and_removed_documents_never(collection):
    original = collection.document("space-1")
    collection.add([docman.Document("copy", original.title, original.text)])
    collection.remove(["space-2"])
    session = collection.isolate("space", like=["space-0"])
    offered = {hit.id for hit in session.next(1000)}
    assert "space-1" in offered
    assert not offered & {"copy", "space-2"}
    session.mark("copy", True)
    assert "space-1" not in {hit.id for hit in session.next(1000)}


def test_it_says_what_it_has_learned(collection):
    session = collection.isolate("space", query="orbit")
    hit = read(session, 12)[-1]
    own = set(SUBJECTS["space"].split())
    assert set(session.defining_words(5)) <= own
    assert len(session.keywords(5)) == 5
    assert set(session.keywords(5)) <= own - {"orbit"}
    passage = session.passage(hit.id)
    assert passage.text == collection.document(hit.id).text
    assert len({passage.text[start:end] for start, end in passage.highlights} & own) >= 5


def test_the_border_is_accepted_as_one_step_and_is_no_training_data(collection):
    session = collection.isolate("space", like=["space-0", "space-1"])
    with pytest.raises(docman.NotEnoughLabelsError, match="samples"):
        session.accept()
    for _ in range(20):
        (hit,) = session.sample()
        session.mark(hit.id, subject_of(hit.id) == "space")
    left = 40 - session.status().found
    border = session.border()
    assert abs(border.cut - left) <= 6
    assert (
        session.border(border.unread).precision.low
        <= left / border.unread
        <= session.border(border.unread).precision.high
    )
    labels = collection.labels()
    session.accept(left)
    assert (session.status().accepted, session.status().finished) == (left, True)
    assert collection.labels() == labels
    collection.undo()
    assert (session.status().accepted, session.status().finished) == (0, False)


def test_a_finished_session_catches_members_that_are_added_later(collection):
    session = collection.isolate("space", like=["space-0"])
    read(session, 6, at_once=10)
    session.finish()
    assert session.caught() == []
    collection.add(make_documents(each=5, seed=1, start=100))
    assert session.status().added_since == 20
    assert {hit.id for hit in session.caught()} == {f"space-{number}" for number in range(100, 105)}
    assert not session.status().can_stop


def test_the_report_holds_the_session_and_keeps_text_as_text(collection):
    session = collection.isolate("<b>space</b>", query="orbit")
    hits = read(session, 3)
    session.search("lunar crater")
    session.note(hits[0].id, "<script>alert(1)</script>")
    report = session.report()
    for expected in (
        "orbit",
        "lunar crater",
        hits[2].id,
        "<svg",
        "&lt;script&gt;",
        session.defining_words()[0],
    ):
        assert expected in report
    assert "<script" not in report
    assert "<b>" not in report


def test_stopping_is_advised_only_once_the_finds_have_dried_up(collection):
    session = collection.isolate("space", like=["space-0"])
    assert (session.status().remaining, session.status().more_reads) == (None, None)
    while not (status := session.status()).can_stop:
        assert status.recall <= status.found / 40
        read(session, 1, at_once=6)
    assert status.found == 40
    assert 50 < status.read < 150
    assert status.proven_recall <= status.recall
    assert (status.more_reads, status.dry) == (0, True)
    assert not session.status(recall=0.99, confidence=0.999).can_stop
    with pytest.raises(docman.InputError, match="between 0 and 1"):
        session.status(recall=95)


def test_picked_documents_are_no_evidence_for_stopping(collection):
    session = collection.isolate("space", like=[f"space-{number}" for number in range(40)])
    session.mark(
        [f"{subject}-{number}" for subject in ("cooking", "medicine") for number in range(40)], False
    )
    status = session.status()
    assert (status.can_stop, status.most_remaining) == (False, 40)


def test_skipped_documents_count_as_missing_members(collection):
    session = collection.isolate("space", like=["space-0"])
    skipped = [hit.id for hit in session.next(5)]
    session.skip(skipped)
    for _ in range(5):
        read(session, 1, at_once=29)
    assert (session.status().can_stop, session.status().only_skipped_left) == (False, True)
    session.mark(skipped, True)
    assert session.status().can_stop


def test_when_finds_dry_up_it_looks_elsewhere(collection):
    session = collection.isolate("nothing", description="orbit rocket moon")
    reasons = [hit.reason for hit in read(session, 31, subject="none")]
    assert reasons[:25] == ["ranked"] * 25
    assert reasons[25:].count("exploring") == 1


def test_the_shortlist_offers_what_a_full_ranking_would(collection, monkeypatch):
    session = collection.isolate("space", query="orbit", like=[f"space-{number}" for number in range(25)])
    collection.label(["cooking-0"], "cooking")
    monkeypatch.setattr(ranking, "SHORTLIST", 20)
    for turn in range(4):
        in_full = [hit.id for hit in session.next(3)]
        with monkeypatch.context() as patched:
            patched.setattr(ranking, "SHORTLIST_FROM", 0)
            (hit,) = session.next()
        assert hit.id in in_full
        session.mark(hit.id if turn != 1 else "football-3", turn != 1)


def test_the_textbook_learner_can_be_chosen(collection):
    collection.label(["cooking-0"], "cooking")
    by_default = collection.isolate("space", like=["space-0", "space-1", "space-2"]).next(10)
    (collection.folder / "config.toml").write_text('[learner]\nmethod = "textbook"')
    with docman.open(collection.folder) as again:
        by_textbook = again.session("space").next(10)
    assert subjects(by_textbook) == {"space"}
    assert [hit.id for hit in by_textbook] != [hit.id for hit in by_default]


def test_a_question_keeps_to_a_cut_that_the_list_has_shrunk_past(collection):
    session = collection.isolate("space", like=["space-0"])
    cut = session.status().unread
    for _ in range(3):
        question = session.question(sample=True, cut=cut)
        assert question.reason == "sample"
        session.mark(question.id, subject_of(question.id) == "space")
    assert session.status().unread == cut - 3


def test_the_curve_counts_finds_in_the_order_read_and_follows_a_changed_answer(collection):
    session = collection.isolate("space", like=["space-0"])
    for id in ("cooking-0", "space-1", "space-2"):
        session.mark(id, id == "space-2")
    assert session.curve() == [0, 1, 1, 1, 2]
    session.mark("space-1", True)
    assert session.curve() == [0, 1, 1, 2, 3]


def test_the_curve_counts_exact_copies_once_as_the_status_does(collection):
    original = collection.document("space-1")
    collection.add([docman.Document("copy", original.title, original.text)])
    session = collection.isolate("space", like=["space-0"])
    for id in ("space-1", "cooking-0", "copy"):
        session.mark(id, id != "cooking-0")
    assert session.curve() == [0, 1, 1, 2]
    assert (session.status().read, session.status().found) == (3, 2)
