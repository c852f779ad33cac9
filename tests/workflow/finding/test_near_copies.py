import json
import random

from docman import Document

SURVEY = (
    "Moss cover was measured on forty garden walls over two winters. Walls that faced north held three "
    "times the cover of walls that faced south, and lime mortar held more than cement."
)
INVOICE = (
    "Example Power Ltd. Invoice {} for electricity. Amount due {} EUR, payable within thirty days to the "
)
INVOICE += "account shown below. Please quote the number with your payment. Thank you for your custom."


def test_near_copies_are_grouped_but_never_merged_or_labelled(empty, run):
    empty.add(
        [
            Document("a1", "Moss on north walls", SURVEY),
            Document("a2", "<i>Moss</i> on north walls.", SURVEY.replace("measured", "mesured")),
            Document("a3", "214. Moss on north walls", SURVEY),
            Document("i1", "Invoice", INVOICE.format(1041, 82)),
            Document("i2", "Invoice", INVOICE.format(1187, 77)),
            Document("e1", "", "?"),
            Document("e2", "", "!"),
        ]
    )
    assert [copy.id for copy in empty.near_copies("a1")] == ["a3", "a2"]
    assert empty.near_copies("e1") == []
    listed = [json.loads(line) for line in run("copies", "--json").stdout.splitlines()]
    assert [(one["group"], one["id"]) for one in listed] == [
        (1, "a1"),
        (1, "a2"),
        (1, "a3"),
        (2, "i1"),
        (2, "i2"),
    ]
    empty.label(["i1"], "paid")
    assert (empty.count(), [label.id for label in empty.labels()]) == (7, ["i1"])
    empty.remove(["a3"])
    assert run("copies", "a1").stdout.split("\t")[0] == "a2"


def test_against_counting_every_pair(empty):
    generator = random.Random(0)
    vocabulary = [f"w{n}" for n in range(400)]
    sets = []
    for _ in range(40):
        base = generator.sample(vocabulary, generator.randint(3, 60))
        sets += [{*base[changes:], *generator.sample(vocabulary, changes)} for changes in (0, 1, 3, 6)]
    empty.add(Document(str(n), text=" ".join(sorted(words))) for n, words in enumerate(sets))
    near = [
        {str(m) for m, other in enumerate(sets) if m != n and len(words & other) / len(words | other) >= 0.8}
        for n, words in enumerate(sets)
    ]
    assert [{copy.id for copy in empty.near_copies(str(n))} for n in range(len(sets))] == near
    groups = empty.near_copy_groups()
    assert all(copy.id in near[int(first.id)] for first, *others in groups for copy in others)
    assert sum(map(len, groups)) >= 0.9 * sum(map(bool, near))
