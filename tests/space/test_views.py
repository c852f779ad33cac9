import numpy as np
import pytest

import docman
from docman import Document
from docman.arrays import dense
from docman.space.building import from_texts
from docman.space.weights import FOLDS_FROM
from docman.workspace import rows

MEMO = "MEMORANDUM\n\nTO: {}\nFROM: The board\nDATE: 12/03/2024\nRE: {}\n\nPlease note this."
LETTER = (
    "Dear {},\n\nI am writing to you about {}, which has been on my mind for a long while.\n\nYours truly"
)
SUBJECTS = ["the broken heating", "parking permits", "a dental appointment", "the football match"]


def cosines(view):
    return dense(view @ view.T)


@pytest.mark.parametrize("name", ["opening", "form", "proportions"])
def test_the_views_of_form_tell_memos_from_letters_on_the_same_subject(name):
    texts = [kind.format("Ana", subject) for kind in (MEMO, LETTER) for subject in SUBJECTS]
    alike = cosines(from_texts([""] * 8, texts).views[name])
    assert alike[0, 1:4].min() > alike[0, 4:].max()


def test_line_endings_do_not_change_a_documents_form():
    memo = MEMO.format("Ana", "keys")
    views = from_texts([""] * 3, [memo, memo.replace("\n", "\r\n"), LETTER]).views
    for name in ("opening", "form"):
        np.testing.assert_allclose(dense(views[name])[0], dense(views[name])[1], atol=1e-5)


def test_a_name_finds_documents_that_never_use_it():
    space = from_texts([""] * 4, [f"We spoke of {subject}." for subject in SUBJECTS])
    scores = space.embed_meaning(["teeth", "soccer", "cars"]) @ space.meaning.T
    assert scores.argmax(axis=1).tolist() == [2, 3, 1]


@pytest.mark.parametrize("texts", [[], [""], ["", "?"], ["one"], ["北京 😀", "\x00\n\n"]])
def test_every_view_has_a_finite_row_for_every_document(texts):
    for view in from_texts([""] * len(texts), texts).views.values():
        assert view.shape[0] == len(texts) and view.dtype == np.float32
        assert np.isfinite(dense(view)).all()


def test_a_loose_text_looks_as_it_would_in_the_collection(tmp_path):
    texts = [kind.format("Ana", subject) for kind in (MEMO, LETTER) for subject in SUBJECTS]
    with docman.open(tmp_path, create=True) as collection:
        collection.add(Document(title="A title", text=text) for text in texts)
        workspace = collection._workspace
        space = workspace.snapshot().space
        loose = space.embed_views(rows.tokens_of(workspace, ["A title"], [texts[5]]), "A title", texts[5])
        for name in ("words", "opening", "form", "proportions"):
            np.testing.assert_allclose(dense(loose[name])[0], dense(space.views[name])[5], atol=1e-5)


def test_the_sender_is_an_address_and_its_domain_and_follows_an_update(tmp_path):
    senders = ["Ana <ana@bank.example>", "ANA@bank.example", "bo@bank.example", "cy@shop.example"]

    def add(collection):
        collection.add(
            Document(str(at), text=f"Note {at}", metadata={"from": sender, "label": "same"})
            for at, sender in enumerate(senders)
        )
        return cosines(collection._workspace.snapshot().space.views["sender"])[0]

    with docman.open(tmp_path, create=True) as collection:
        _, same_person, same_firm, stranger = add(collection)
        assert same_person == pytest.approx(1) and 0 == stranger < same_firm < 0.9
        senders[3] = senders[0]
        assert add(collection)[3] == pytest.approx(1)


@pytest.mark.parametrize("beside", ["nothing", "an addition", "an edit", "a removal"])
def test_a_changed_author_counts_whatever_else_changes_with_it(empty, beside):
    def written_by(author, id, text=None):
        return Document(id, text=text or f"Note {id}", metadata={"author": author})

    def same_author(*ids):
        snapshot = empty._workspace.snapshot()
        view = snapshot.space.views["sender"][rows.rows_of(empty._workspace, snapshot, ids)]
        return cosines(view)[0, 1] == pytest.approx(1), snapshot.generation

    empty.add(written_by(["ana", "bo"][at % 2], str(at)) for at in range(FOLDS_FROM))
    _, generation = same_author("0", "1")
    others = {"an addition": [written_by("bo", "new")], "an edit": [written_by("bo", "3", "Other words")]}
    empty.add([written_by("ana", "1"), *others.get(beside, [])])
    if beside == "a removal":
        empty.remove(["3"])
    assert same_author("0", "1") == (True, generation)  # without a new fit
