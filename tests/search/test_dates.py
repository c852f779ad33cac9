import datetime as dt

import pytest

import docman
from docman import Document


def dates(collection, ids):
    return [str(collection.document(id).date) for id in ids]


def found(collection, query, **options):
    return "".join(hit.id for hit in collection.search(query, limit=None, **options))


def fill(collection, **texts):
    collection.add(Document(id=id, text=text) for id, text in texts.items())


def test_the_order_of_day_and_month_follows_the_collection(empty):
    fill(empty, a="Corner shop\n03/04/2024")
    assert dates(empty, "a") == ["2024-04-03"]
    fill(empty, b="Garage\n03/25/2024", c="Bäckerei\n03.04.2024")
    assert dates(empty, "abc") == ["2024-03-04", "2024-03-25", "2024-04-03"]
    assert found(empty, "date:2024-03") == "ab"
    empty.remove(["b"])
    assert dates(empty, "a") == ["2024-04-03"]


def test_a_senders_habit_and_the_document_itself_outweigh_the_collection(empty):
    fill(empty, a="Bakery\n25/03/2024", b="Butcher\n26/03/2024", c="Cloud Inc\n03/27/2024")
    fill(empty, d="Cloud Inc\n05/06/2024", e="Florist\n05/06/2024", f="Gym\n05/06/2024\nDue 05/20/2024")
    assert dates(empty, "def") == ["2024-05-06", "2024-06-05", "2024-05-06"]
    fill(
        empty,
        i="Tailor\n27/03/2024",
        g="Diner\nPortland, OR 97201\n05/06/2024",
        h="Kiosk\nNo CS 24198\n05/06/2024",
    )
    assert dates(empty, "gh") == ["2024-05-06", "2024-06-05"]


def test_a_stated_date_wins_and_a_files_creation_does_not(empty):
    text = "Date: 1 May 2020"
    empty.add(
        [
            Document("a", "a", text, {"date": "2024-03-14T23:30:00+01:00"}),
            Document("b", "b", text, {"created": "2024-03-14"}),
            Document("c", "c", text, {"year": 2022}),
            Document("d", "d", text, {"created": "2024-03-14", "original_file_name": "scan.pdf"}),
        ]
    )
    assert dates(empty, "abcd") == ["2024-03-14", "2020-05-01", "None", "2024-03-14"]
    assert found(empty, "date:2022") == "c"
    assert empty.years() == {2020: 1, 2022: 1, 2024: 2}
    empty.add([Document("a", "a", text, {"date": "2021-01-01"})])
    assert found(empty, "date:2021") == "a"


def test_a_correction_stands_teaches_the_order_and_can_be_undone(empty):
    fill(empty, a="Bakery\n03/04/2024", b="Butcher\n05/06/2024")
    assert found(empty, "date:2024-03") == ""
    empty.set_date("a", "4 March 2024")
    assert dates(empty, "ab") == ["2024-03-04", "2024-05-06"]
    assert found(empty, "date:2024-03") == "a"
    empty.set_date("a", None)
    assert found(empty, "-date:*") == "a"
    assert empty.undo().ids == ("a",)
    empty.undo()
    assert dates(empty, "ab") == ["2024-04-03", "2024-06-05"]
    with pytest.raises(docman.InputError, match="2024-04-03 or 2024-03-04"):
        empty.set_date("a", "03/04/2024")


def test_corrections_travel_in_a_dump(empty, tmp_path):
    texts = {"a": "Bakery\n2024-01-01", "b": "Butcher\n2024-01-02", "c": "Chemist"}
    fill(empty, **texts)
    for id, date in (("a", dt.date(2023, 5, 6)), ("b", None), ("c", "2020-02-02")):
        empty.set_date(id, date)
    empty.backup(tmp_path / "dump.jsonl")
    with docman.open(tmp_path / "other", create=True) as other:
        fill(other, **texts)
        other.set_date("c", "2021-01-01")
        assert [one.id for one in other.apply_dump(tmp_path / "dump.jsonl").conflicts] == ["c"]
        assert dates(other, "abc") == ["2023-05-06", "None", "2021-01-01"]
        assert other.apply_dump(tmp_path / "dump.jsonl").decisions == 0


def test_date_filters_and_sorting(empty):
    last_year = dt.date.today().year - 1
    fill(empty, a="Bill\n31.12.2020", b="Bill", c=f"Bill\n{last_year}-06-01", d="Bill\n1 March 2021")
    for queries, expected in [
        (["date:31/12/2020", "date:12/31/2020", 'date:"31 Dec 2020"', "year:2020", "before:2021"], "a"),
        (["date:03/2021", 'date:"March 2021"', "date:01.03.2021", "date:2021-*"], "d"),
        (["date:2020..2021", "date:2020-2021", "date:[31/12/2020 TO 2021-03]", "date:<=2021"], "ad"),
        (['date:"last year"', "date:lastyear", "after:2021", "date:2022.."], "c"),
    ]:
        assert [found(empty, query) for query in queries] == [expected] * len(queries)
    assert found(empty, "bill", sort="newest") == "cdab"
    assert found(empty, "bill", sort="oldest", offset=1) == "dcb"
    for query in ("date:01/02/2020", "date:soon", "date:2020-13", "date:[2022 TO 2020]"):
        with pytest.raises(docman.QueryError):
            empty.search(query)
