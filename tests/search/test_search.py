import json
import math
import random
from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docman
from docman import Document
from docman.search import segment_cache
from docman.store import blocks


def found(collection, query):
    return {hit.id for hit in collection.search(query, limit=None)}


def fill(collection, **texts):
    collection.add(Document(id=id, text=text) for id, text in texts.items())


WORDS = ["alpha", "beta", "gamma", "delta", "bet", "the", "x", "7"]


def random_query(chance, depth):
    """A query, and a plain test of (title words, text words) that it stands for."""
    if depth == 0:
        field, sides = chance.choice([("", (0, 1)), ("", (0, 1)), ("title:", (0,)), ("text:", (1,))])
        phrase = chance.choices(WORDS, k=chance.choice([1, 1, 2, 3]))
        if chance.random() < 0.2:
            phrase = [chance.choice(["bet*", "*ta", "?elta", "a*a", "zz*"])]
        text = f'"{" ".join(phrase)}"' if len(phrase) > 1 else phrase[0]
        return field + text, lambda document: any(
            all(map(fnmatchcase, document[side][at : at + len(phrase)], phrase))
            for side in sides
            for at in range(len(document[side]) - len(phrase) + 1)
        )
    (a, has_a), (b, has_b), (c, has_c) = (random_query(chance, chance.randrange(depth)) for _ in range(3))
    return chance.choice(
        [
            (f"({a} AND {b})", lambda d: has_a(d) and has_b(d)),
            (f"({a} {b})", lambda d: has_a(d) and has_b(d)),
            (f"({a} OR {b} OR {c})", lambda d: has_a(d) or has_b(d) or has_c(d)),
            (f"({a} OR {b} AND {c})", lambda d: has_a(d) or (has_b(d) and has_c(d))),
            (f"({a} {b} OR {c})", lambda d: has_a(d) and (has_b(d) or has_c(d))),
            (f"({a} ANDNOT {b})", lambda d: has_a(d) and not has_b(d)),
            (f"({a} ANDMAYBE {b})", has_a),
            (f"({a} -{b})", lambda d: has_a(d) and not has_b(d)),
            (f"({a} OR NOT {b})", lambda d: has_a(d) or not has_b(d)),
            (f"({a} NOT NOT {b})", lambda d: has_a(d) and has_b(d)),
            (f"(NOT {a})", lambda d: not has_a(d)),
        ]
    )


def test_random_queries_match_a_brute_force_evaluator(empty, monkeypatch):
    monkeypatch.setattr(segment_cache, "SEGMENT_SIZES", (400, 100))
    monkeypatch.setattr(blocks, "BLOCK_TOKENS", 50)
    chance, truth = random.Random(0), {}
    for _ in range(4):  # each round adds, edits and removes
        batch = {
            str(chance.randrange(120)): [chance.choices(WORDS, k=chance.randrange(size)) for size in (3, 9)]
            for _ in range(40)
        }
        empty.add(Document(id, " ".join(title), " ".join(text)) for id, (title, text) in batch.items())
        truth |= batch
        gone = chance.sample(sorted(truth), 3)
        empty.remove(gone)
        truth = {id: fields for id, fields in truth.items() if id not in gone}
        for _ in range(100):
            query, matches = random_query(chance, 3)
            assert found(empty, query) == {id for id, fields in truth.items() if matches(fields)}, query


def test_scores_are_bm25(empty):
    fill(empty, a="orbit orbit moon", b="orbit sun star dust cloud", c="moon")
    rarity = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    expected = [
        rarity * 2.2 * tf / (tf + 1.2 * (0.25 + 0.75 * length / 3)) for tf, length in ((2, 3), (1, 5))
    ]
    hits = empty.search("orbit")
    assert [hit.id for hit in hits] == ["a", "b"]
    assert [hit.score for hit in hits] == pytest.approx(expected)
    assert empty.search("orbit OR moon^9")[0].id == "c"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("launching", "a"),
        ('"vitamin C"', "b"),
        ("RESUME", "c"),
        ("universi*", "c"),
        ("北京大学", "d"),
        ("京", "de"),
        ("北京*", "de"),
        ("e-mail", "f"),
        ("http://example.org/page", "f"),
        ("10:30", "f"),
        ("Re: meeting", "f"),
        ("don't & won't", "f"),
        ("“rockets launched”", "a"),
        ('"rockets universe"', ""),
        ('"rockets universe"~4', "a"),
        ("(vitamin)AND(d)", "g"),
        ("vitamin -(c OR x)", "g"),
        ("*", "abcdefg"),
    ],
)
def test_queries_as_people_type_them(empty, query, expected):
    fill(
        empty,
        a="Rockets launched into the universe",
        b="vitamin C",
        c="My résumé, university",
        d="我在北京大学",
        e="大学在北京",
        f="Re: meeting at 10:30, don't e-mail, won't read http://example.org/page",
        g="vitamin D",
    )
    assert found(empty, query) == set(expected)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("author:muller", "a"),
        ('Author:"ann lee"', "ab"),
        ("author:(muller OR kim)", "ac"),
        ("author:mul*", "a"),
        ("-author:*", "d"),
        ("date:2020", "ab"),
        ("date:2020/3", "a"),
        ("date:[2020-04 TO 2021]", "bc"),
        ("date:{2020 to]", "c"),
        ("date:<=2020-03-01", "a"),
        ("pages:>9", "bc"),
        ("pages:9", "a"),
        ("paid:true", "a"),
        ("meta_status:open", "b"),
        ("id:a OR id:c", "ac"),
        ("source:inbox", "d"),
        ("label:Bills", "c"),
    ],
)
def test_filters(empty, query, expected):
    empty.add(
        [
            Document(
                "a",
                text="1",
                metadata={"author": ["Müller", "Ann Lee"], "date": "2020-03-01", "pages": 9, "paid": True},
            ),
            Document(
                "b",
                text="2",
                metadata={"Author": "Ann Lee", "date": "2020-12-31", "pages": "10", "status": "open"},
            ),
            Document("c", text="3", metadata={"author": "Kim", "date": "2021-12-31T10:00", "pages": 9.5}),
            Document("d", text="4", metadata={"date": "unknown"}, source="mail/inbox"),
        ]
    )
    empty.label(["c"], "bills")
    assert found(empty, query) == set(expected)


@pytest.mark.parametrize(
    ("query", "position", "words"),
    [
        ('orbit "moon', 6, "never closed"),
        ("a (b OR c", 2, "never closed"),
        ("a) b", 1, "closes nothing"),
        ("a AND", 2, "AND needs something after"),
        ("OR a", 0, "before"),
        ("a AND OR b", 2, "AND needs"),
        ("a NOT", 2, "NOT needs"),
        ("a ()", 2, "empty"),
        ("titel:a", 0, "Did you mean title"),
        ("title:", 0, "needs something after"),
        ("[1 TO 2]", 0, "needs a metadata field"),
        ("id:[01/02/2024 TO]", 4, "day or the month"),
        ("id:[1 TO", 3, "close it"),
        ("  ", 0, "empty"),
        ("&& !", 0, "no words"),
        ("(" * 50 + "a" + ")" * 50, 40, "nested"),
    ],
)
def test_a_malformed_query_points_at_its_fault(collection, query, position, words):
    with pytest.raises(docman.QueryError, match=words) as error:
        collection.search(query)
    assert error.value.position == position


PIECES = [
    *"()\"[]{}*?^~:- \\'",
    "AND",
    "OR",
    "NOT",
    "ANDNOT",
    "ANDMAYBE",
    "REQUIRE",
    "TO",
    "title:",
    "id:",
    "orbit",
    "2",
    "北",
    ">",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from([" ", "orbit"]) | st.text(max_size=2), max_size=9))
def test_any_query_is_answered_or_explained(collection, pieces):
    query = "".join(pieces)
    try:
        hits = collection.search(query, limit=2)
    except docman.QueryError as error:
        assert 0 <= error.position <= len(query)
    else:
        assert len([hit.snippet for hit in hits]) == min(2, hits.total)


def test_snippets_highlight_the_match_deep_in_a_long_text(empty):
    fill(empty, a="filler words\n" * 5000 + "The Rockets were launched twice. " + "more filler " * 500)
    (hit,) = empty.search("rocket launch -moon")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["Rockets", "launched"]
    assert len(hit.snippet) < 210


def test_pages_do_not_overlap(collection):
    pages = [collection.search("the OR orbit", limit=7, offset=offset) for offset in (0, 7)]
    assert [*pages[0], *pages[1]] == collection.search("the OR orbit", limit=14)
    assert pages[0].total == len(collection.search("the OR orbit", limit=None))


def test_the_language_is_detected_and_can_be_changed_keeping_labels(empty):
    fill(
        empty, a="Die Kündigungen sind bei der Post und nicht im Haus", b="Das ist die Rechnung für den Strom"
    )
    empty.label(["a"], "Verträge")
    assert empty.language == "german"
    assert found(empty, "Kündigung") == {"a"}
    (empty.folder / "config.toml").write_text('[text]\nlanguage = "none"')
    with docman.open(empty.folder) as reopened:
        assert found(reopened, "Kündigung") == set()
        assert found(reopened, "Kündigungen label:Verträge") == {"a"}


def test_search_from_the_command_line(collection, run):
    hits = [
        json.loads(line) for line in run("search", "orbit", "-moon", "-n", 7, "--json").stdout.splitlines()
    ]
    assert [hit["id"] for hit in hits] == [hit.id for hit in collection.search("orbit NOT moon", limit=7)]
    assert {"id", "title", "score", "snippet"} <= hits[0].keys()
    assert run("search", 'a "b', status=1).stderr.endswith('  a "b\n    ^\n')
    run("search", "orbit", "--jsno", status=2)
