"""What must hold for any input to the query language and to the parsers that are written here."""

import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keeping.states import LONG, work_on
from samples import make_documents

import docman
from docman.readers import Options, Record, Source
from docman.readers.reading import read
from docman.types.files import Remark

seeded = settings(max_examples=300 if LONG else 20)

leaves = st.sampled_from(
    [
        "orbit",
        "rockets",
        "the",
        "zebra",
        '"the of"',
        "title:moon",
        "sa*",
        "?oal",
        "id:space-1",
        "status:labeled",
    ]
)
queries = st.recursive(
    leaves,
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["AND", "OR", "", "ANDNOT"]), inner)
        | st.builds("(NOT {})".format, inner)
    ),
    max_leaves=4,
)


@seeded
@given(queries, queries)
def test_operators_are_those_of_sets(collection, one, other):
    def found(query):
        hits = collection.search(query, limit=None)
        assert (
            hits.total == len(hits) and [hit.score for hit in hits] == sorted(hit.score for hit in hits)[::-1]
        )
        return {hit.id for hit in hits}

    if not collection.labels():
        collection.label(["space-1", "cooking-1"], "seen")
    first, second = found(one), found(other)
    assert found(f"{one} {other}") == first & second
    assert found(f"{one} OR {other}") == first | second
    assert found(f"{one} -{other}") == first - second
    assert found(f"NOT ({one} OR {other})") == found("*") - first - second


@seeded
@given(st.text(st.characters(exclude_characters='"“”„', exclude_categories=["Cs"]), max_size=30))
def test_a_text_in_quotes_finds_itself(empty, text):
    empty.add([docman.Document("own", text=f"before {text} after")])
    assert [hit.id for hit in empty.search(f'"before {text} after"')] == ["own"]


def parsed(name, content):
    found = read(Source(name, content, Options(1024, 16384, 256, 8, 120, ""), name))
    return [item for item in found if not isinstance(item, Remark)]


word = st.text("abÉß北1,;:-'\"{}%", min_size=1, max_size=4).map("w{}".format)
phrase = st.lists(word, min_size=1, max_size=4).map(" ".join)
references = st.lists(st.tuples(phrase, phrase), min_size=1, max_size=4)


def tagged(template, indent):
    return lambda pairs: "".join(
        template.format(number, title, text.replace(" ", f"\n{indent}", 1))
        for number, (title, text) in enumerate(pairs, 1)
    )


def objects(pairs):
    return [{"title": title, "text": text} for title, text in pairs]


def quoted(cell):
    return '"' + cell.replace('"', '""') + '"'


WRITERS = {
    "a.ris": tagged("TY  - JOUR\nID  - {}\nTI  - {}\nAB  - {}\nER  - \n\n", ""),
    "a.nbib": tagged("PMID- {}\nTI  - {}\nAB  - {}\n\n", " " * 6),
    "a.ciw": lambda pairs: (
        "FN Web of Science\nVR 1.0\n" + tagged("PT J\nUT {}\nTI {}\nAB {}\nER\n\n", " " * 3)(pairs) + "EF\n"
    ),
    "a.csv": lambda pairs: "title;text\n" + "".join(";".join(map(quoted, pair)) + "\n" for pair in pairs),
    "a.json": lambda pairs: json.dumps(objects(pairs), indent=1, ensure_ascii=False),
    "a.jsonl": lambda pairs: "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in objects(pairs)),
    "a.mbox": lambda pairs: "".join(
        "From ann@example.org Mon Jan  1 00:00:00 2024\nFrom: ann@example.org\n"
        f"Content-Type: text/plain; charset=utf-8\nSubject: {title}\n\n{text}\n\n"
        for title, text in pairs
    ),
}


@pytest.mark.parametrize("name", WRITERS)
@seeded
@given(references, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_written_records_read_back_however_the_file_was_saved(name, pairs, line_end, encoding):
    content = WRITERS[name](pairs).replace("\n", line_end).encode("utf-8" if name == "a.mbox" else encoding)
    assert [(item.title, item.text) for item in parsed(name, content)] == pairs


@pytest.mark.parametrize("name", WRITERS)
@seeded
@given(references, st.data())
def test_a_file_cut_or_garbled_anywhere_is_accounted_for_and_keeps_what_came_before(name, pairs, data):
    content = WRITERS[name](pairs).encode()
    cut = data.draw(st.integers(0, len(content)))
    garbled = content.decode()[:cut] + data.draw(st.text('"\n{}[],;- ABERTY\0', max_size=8))
    items = parsed(name, garbled.encode())
    assert items
    whole = max(n for n in range(len(pairs)) if n == 0 or len(WRITERS[name](pairs[: n + 1])) <= cut)
    assert [(item.title, item.text) for item in items if isinstance(item, Record)][:whole] == pairs[:whole]


values = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just({"slots": -1})
)


@pytest.fixture(scope="module")
def dump_lines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dump")
    with docman.open(folder / "worked", create=True) as collection:
        collection.add(make_documents())
        work_on(collection)
        lines = collection.backup(folder / "labels.jsonl").path.read_text().splitlines()
    return list(map(json.loads, lines))


@seeded
@given(st.data())
def test_a_dump_with_any_value_changed_is_refused_or_leaves_a_working_collection(
    _templates, dump_lines, tmp_path, data
):
    kind = data.draw(st.sampled_from(sorted({line["type"] for line in dump_lines})))
    line = data.draw(st.sampled_from([line for line in dump_lines if line["type"] == kind][:20]))
    changed = line | {data.draw(st.sampled_from(sorted(line))): data.draw(values | st.integers(0, 6))}
    lines = [changed if one is line else one for one in dump_lines]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    shutil.rmtree("copy", ignore_errors=True)
    with docman.open(shutil.copytree(_templates / "filled", "copy")) as collection:
        with suppress(docman.InputError):
            collection.apply_dump("labels.jsonl")
        assert len(collection.history()) == bool(collection.labels())
        assert len(collection.predictions()) == 160 and len(collection.sessions()) <= 1
