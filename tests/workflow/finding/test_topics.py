import json
from collections import Counter

import pytest
from samples import SUBJECTS, make_documents, subject_of

import docman
from docman import Document
from docman.clustering import discovery


def main_subject(topic):
    return Counter(map(subject_of, topic.ids)).most_common(1)[0][0]


def assert_finds_the_subjects(topics):
    assert sorted(map(main_subject, topics)) == sorted(SUBJECTS)
    for topic in topics:
        assert sum(subject_of(id) != main_subject(topic) for id in topic.ids) <= 2


def leaves(topics):
    return [leaf for topic in topics for leaf in (leaves(topic.children) or [topic])]


def test_topics_are_found_counted_and_named_by_their_own_words(collection):
    topics = collection.topics()
    assert_finds_the_subjects(topics)
    assert [topic.number for topic in topics] == ["1", "2", "3", "4"]
    assert sorted(id for topic in topics for id in topic.ids) == sorted(one.id for one in make_documents())
    for topic in topics:
        assert topic.size == len(topic.ids)
        assert len(topic.words) == 8
        assert set(topic.words) <= set(SUBJECTS[main_subject(topic)].split())
        assert topic.name == ", ".join(topic.words[:3])
        assert [subject_of(hit.id) for hit in topic.examples] == [main_subject(topic)] * 3


@pytest.mark.parametrize("tree", [False, True])
@pytest.mark.parametrize("k", [1, 2, 9, 40])
def test_k_is_kept(collection, k, tree):
    assert len(leaves(collection.topics(k=k, tree=tree))) == k


def test_a_seed_gives_the_same_topics_in_another_opening(collection):
    with docman.open(collection.folder) as again:
        assert (
            again.topics(k=11, seed=5) == collection.topics(k=11, seed=5) != collection.topics(k=11, seed=6)
        )


@pytest.mark.parametrize("seeding", ["random", "hierarchical"])
def test_other_seedings(collection, seeding):
    (collection.folder / "config.toml").write_text(f'[topics]\nseeding = "{seeding}"')
    with docman.open(collection.folder) as configured:
        assert_finds_the_subjects(configured.topics(k=4))
        assert configured.topics(k=11) != collection.topics(k=11)


def test_a_query_narrows_what_is_clustered(collection):
    query = "rocket OR garlic"
    clustered = [id for topic in collection.topics(query) for id in topic.ids]
    assert sorted(clustered) == sorted(hit.id for hit in collection.search(query, None))
    assert collection.topics("zebra") == []


def test_only_what_is_unrelated(collection):
    for subject in ("space", "medicine"):
        collection.label([f"{subject}-{number}" for number in range(6)], subject)
    collection.label(
        [f"{subject}-{number}" for subject in ("cooking", "football") for number in range(6)], None
    )
    topics = collection.topics(unrelated=True, k=2)
    assert sorted(map(main_subject, topics)) == ["cooking", "football"]
    unrelated = {one.id for one in collection.predictions(status="unrelated")}
    unrelated |= {one.id for one in collection.labels() if one.verdict == "none"}
    assert {id for topic in topics for id in topic.ids} == unrelated


def test_without_categories_everything_is_unrelated(collection):
    assert collection.topics(unrelated=True) == collection.topics()


def test_a_topic_opens_into_subtopics(collection):
    first = collection.topics(k=2)[0]
    parts = collection.topics(k=2, inside="1", subtopics=2)
    assert [part.number for part in parts] == ["1.1", "1.2"]
    assert sorted(parts[0].ids + parts[1].ids) == sorted(first.ids)
    assert main_subject(parts[0]) != main_subject(parts[1])
    deeper = collection.topics(k=2, inside="1.2", subtopics=2)
    assert (deeper[0].number, sum(part.size for part in deeper)) == ("1.2.1", parts[1].size)


def test_soft_membership_puts_a_mixed_document_in_both_topics(collection):
    text = "rocket orbit launch moon satellite garlic onion butter sauce oven"
    collection.add([Document(id="mixed", text=text)])
    hard, soft = (
        {main_subject(topic) for topic in collection.topics(k=4, soft=soft) if "mixed" in topic.ids}
        for soft in (False, True)
    )
    assert len(hard) == 1
    assert soft == {"space", "cooking"}


@pytest.mark.parametrize("limit", [3000, 50])
def test_a_tree_over_documents_or_centres(collection, monkeypatch, limit):
    monkeypatch.setattr(discovery, "MOST_LEAVES", limit)
    monkeypatch.setattr(discovery, "_CENTRES", 30)
    branches = collection.topics(tree=True)
    assert_finds_the_subjects(leaves(branches))
    fork = branches[0]
    assert fork.number == f"1-{len(leaves([fork]))}"
    assert sorted(fork.ids) == sorted(fork.children[0].ids + fork.children[1].ids)


def test_documents_outside_the_sample_join_their_topics(collection, monkeypatch):
    monkeypatch.setattr(discovery, "SAMPLE", 60)
    topics = collection.topics(k=4)
    assert_finds_the_subjects(topics)
    assert sum(topic.size for topic in topics) == 160


def test_removed_wordless_and_copied_documents(collection):
    collection.topics()
    original = make_documents()[0]
    copies = [Document(id=f"space-copy{at}", title=original.title, text=original.text) for at in range(30)]
    collection.add([*copies, Document(id="blank", text="the of and")])
    collection.remove(["cooking-1"])
    *topics, rest = collection.topics(examples=10)
    assert_finds_the_subjects(topics)
    assert (rest.ids, rest.words) == (("blank",), ())
    assert not any("cooking-1" in topic.ids for topic in topics)
    assert sum("copy" in hit.id for hit in topics[0].examples) <= 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("texts", [[], ["alone"], ["the"], ["cat", "dog"], ["same"] * 7, list("abcdefg")])
@pytest.mark.parametrize("options", [{}, {"k": 3}, {"tree": True}, {"tree": True, "k": 3}])
def test_tiny_collections(empty, texts, options):
    empty.add(Document(id=str(at), text=text * 2) for at, text in enumerate(texts))
    assert sum(topic.size for topic in empty.topics(**options)) == len(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "from 1 to 200"),
        ({"k": 201}, "from 1 to 200"),
        ({"subtopics": 0}, "from 1 to 200"),
        ({"seed": -1}, "seed"),
        ({"tree": True, "soft": True}, "one place"),
        ({"inside": "9"}, "run from 1 to 4"),
        ({"ids": ["nobody"]}, "no document 'nobody'"),
    ],
)
def test_bad_requests(collection, options, message):
    with pytest.raises(docman.DocmanError, match=message):
        collection.topics(**options)


@pytest.fixture
def cars(collection):
    parts = "engine wheel brake garage petrol gearbox tyre driver".split()  # noqa: SIM905
    collection.add(
        Document(
            id=f"{name}-{at}", text=" ".join([name, *parts[:at], *parts[at + 1 :]]), metadata={"lot": at}
        )
        for name in ("car", "automobile")
        for at in range(5)
    )
    return collection


def test_car_finds_automobile(cars):
    added = cars.expand("car")
    assert sorted(hit.id for hit in added) == [f"automobile-{at}" for at in range(5)]
    assert all(hit.expanded and hit.via == hit.id.replace("automobile", "car") for hit in added)
    assert cars.expand("car", 2) == added[:2]


def test_expansion_obeys_filters_and_exclusions(cars):
    assert [hit.id for hit in cars.expand("car lot:3")] == ["automobile-3"]
    assert [hit.id for hit in cars.expand("car -wheel")] == ["automobile-1"]
    assert cars.expand("zebra") == cars.expand("lot:3") == []


def test_search_marks_what_it_adds_and_groups_hits(cars, run):
    lines = run("search", "car", "--expand").stdout.splitlines()
    assert [("added" in line, subject_of(line)) for line in lines] == [(False, "car")] * 5 + [
        (True, "automobile")
    ] * 5
    topics = [
        json.loads(line) for line in run("search", "rocket OR car", "--topics", "--json").stdout.splitlines()
    ]
    assert sum(topic["size"] for topic in topics) == cars.search("rocket OR car").total


def test_the_command_lists_opens_and_draws(collection, run):
    first = collection.topics()[0]
    listed = run("topics").stdout
    assert listed.startswith(f"1  {first.name}  ({first.size} documents)")
    assert f"    {first.examples[0].id}  {first.examples[0].title}" in listed
    assert run("topics", 1, "--subtopics", 2).stdout.startswith("1.1  ")
    assert run("topics", "--tree").stdout.startswith("├─ 1-")
    assert run("topics", 1, "--ids").stdout.split() == list(first.ids)
    assert json.loads(run("topics", "--json", "--limit", 1).stdout)["ids"] == list(first.ids)


def test_only_confirmed_examples_are_labelled(collection, run):
    examples = [hit.id for hit in collection.topics(examples=5)[1].examples]
    for refusal in ("n\n", ""):
        run("topics", 2, "--category", "found", input=refusal)
    assert collection.labels() == []
    result = run("topics", 2, "--category", "found", input="7\n1, 3\n")
    assert "'7' is not" in result.stderr
    assert {label.id for label in collection.labels()} == {examples[0], examples[2]}


def test_a_topic_becomes_a_session(collection, run):
    subject = main_subject(collection.topics()[0])
    run("topics", 1, "--session", "found", input="y\n")
    session = collection.session("found")
    assert session.status().found == 5
    assert subject_of(session.next(1)[0].id) == subject


@pytest.mark.parametrize("arguments", [["--category", "x"], [1, "--ids", "--session", "x"], ["rocket"]])
def test_wrong_usage(collection, run, arguments):
    run("topics", *arguments, status=2)
