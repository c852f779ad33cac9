import random

import pytest
from samples import SHARED, SUBJECTS

from docman import Document

KINDS = {
    "memo": "MEMO\nTO: {0}\nFROM: {1}\nRE: {2}\n\n{3}",
    "letter": "Dear {0},\n\nI have {3} for you and {1} as well as {2}.\n\nYours,\nme",
}


def paperwork():
    """Every kind on every subject, with ids such as "memo/space/3"."""
    chance = random.Random(0)
    for number in range(12):
        for kind, template in KINDS.items():
            for subject, words in SUBJECTS.items():
                body = " ".join(chance.choices(words.split(), k=25))
                yield Document(
                    f"{kind}/{subject}/{number}", text=template.format(*chance.sample(SHARED, 3), body)
                )


def receipt(shop, number):
    chance = random.Random(shop)
    name, street = ("".join(chance.choices("abcdefghiklmnoprstu", k=7)).upper() for _ in range(2))
    items = random.Random(f"{shop} {number}").sample(SUBJECTS["cooking"].split(), 4)
    lines = [
        f"{name} LTD",
        f"{chance.randrange(99)} {street} ROAD",
        f"TEL {chance.randrange(10**7)}",
        "RECEIPT",
    ]
    return Document(f"{shop}/{number}", text="\n".join([*lines, *(f"{item} 1.{number}0" for item in items)]))


def test_one_collection_is_sorted_by_kind_and_by_subject_with_other_views(empty):
    ids = empty.add(paperwork()).ids
    weights = {}
    for part, group in enumerate(["kind", "subject"]):
        for id in ids[:16]:
            empty.label([id], id.split("/")[part], group=group)
        assert all(one.best == one.id.split("/")[part] for one in empty.predictions(group=group))
        explanation = empty.explain("memo/space/9", group=group)
        assert sum(view.lead for view in explanation.views) == pytest.approx(explanation.score, abs=1e-4)
        weights[group] = {view.view: view.weight for view in explanation.views}
    assert weights["kind"]["form"] > 2 * weights["subject"]["form"]
    assert weights["subject"]["topic"] > weights["kind"]["topic"]
    reasons = [view.reason for view in empty.explain("memo/space/9", group="kind").views]
    assert "starts like your other documents in memo" in reasons


def test_a_sender_is_known_from_one_example_and_a_stranger_is_new(empty):
    for shop in range(12):
        ids = empty.add(receipt(shop, number) for number in range(1 + 2 * (shop < 4))).ids
        empty.label(ids, f"shop {shop}")
    familiar = empty.add(receipt(shop, 5) for shop in range(12)).ids
    strangers = empty.add(receipt(shop, 5) for shop in range(20, 26)).ids
    assert [(one.best, one.new) for one in empty.predictions(familiar)] == [
        (f"shop {shop}", False) for shop in range(12)
    ]
    assert {(one.best, one.status, one.new) for one in empty.predictions(strangers)} == {
        (None, "unrelated", True)
    }
    assert empty.predict(receipt(30, 1).text)[0].new
    assert empty.predict(receipt(9, 2).text)[0].best == "shop 9"


def test_the_address_sorts_mail_whose_text_says_nothing(empty):
    chance = random.Random(0)
    empty.add(
        Document(
            f"{firm}/{at}",
            text=" ".join(chance.choices(SHARED, k=15)),
            metadata={"from": f"p{at}@{firm}.example"},
        )
        for firm in ("bank", "school", "club")
        for at in range(20)
    )
    for firm in ("bank", "school", "club"):
        empty.label([f"{firm}/{at}" for at in range(8)], firm)
    guesses = [one for one in empty.predictions() if one.status != "labeled"]
    assert sum(one.best == one.id.split("/")[0] for one in guesses) > 0.9 * len(guesses)


@pytest.mark.parametrize("from_folders", [True, False])
def test_a_folder_counts_unless_labels_were_read_from_it(empty, tmp_path, from_folders):
    for document in list(paperwork())[:16]:
        kind, subject, number = document.id.split("/")
        (tmp_path / "archive" / kind).mkdir(parents=True, exist_ok=True)
        (tmp_path / "archive" / kind / f"{subject}{number}.txt").write_text(document.text)
    empty.add_files(tmp_path / "archive", labels_from_folders=from_folders)
    if not from_folders:
        for word, kind in (("MEMO", "memo"), ("Dear", "letter")):
            empty.label([hit.id for hit in empty.search(word)], kind)
    views = {view.view for view in empty.explain(empty.search("Dear")[0].id).views}
    assert ("place" in views) != from_folders


def test_the_name_of_a_labelled_category_helps_as_far_as_the_labels_bear_it_out(collection):
    def guess_under(names):
        for subject, name in zip(SUBJECTS, names, strict=True):
            collection.label([f"{subject}-{number}" for number in range(3)], name, group=names[0])
        guesses = collection.predictions(group=names[0])
        name_of = dict(zip(SUBJECTS, names, strict=True))
        assert sum(one.best == name_of[one.id.split("-")[0]] for one in guesses) > 0.97 * len(guesses)
        return collection.explain("space-9", group=names[0])

    def share_of_meaning(explanation):
        return sum(view.lead for view in explanation.views if view.view == "meaning") / explanation.score

    misleading = share_of_meaning(guess_under(["soccer", "astronomy", "health", "food"]))
    assert share_of_meaning(guess_under(["astronomy", "health", "food", "soccer"])) > 1.2 * misleading


def test_no_reason_claims_a_likeness_that_is_not_there(empty):
    files = {"receipt": "jpg", "memo": "txt", "letter": "txt"}
    for kind, extension in files.items():
        texts = [f"A {kind} about {subject}" for subject in ("keys", "rent", "paint", "soup")]
        empty.label(empty.add(Document(text=text, source=f"scan.{extension}") for text in texts).ids, kind)
    (odd,) = empty.add(Document(text="A receipt about lamps", source="scan.pdf")).ids
    empty.label(empty.add(Document(text="A memo about lamps", source="scan.pdf")).ids, "memo")
    reasons = {view.view: view.reason for view in empty.explain(odd, "receipt", against="letter").views}
    assert reasons["words"] == "uses the words of your other documents in receipt"
    assert "sender or file type that counts against" in reasons["sender"]
    empty.label([odd], "receipt")  # it is no likeness that it resembles itself
    assert not [
        view for view in empty.explain(odd).views if "type of your other documents in receipt" in view.reason
    ]
