"""A household's post in the loopback server, sorted by the real learner."""

import random

import pytest

import docman

KINDS = {
    "invoice": "invoice amount due payable total vat remit",
    "notice": "notice inform change terms effective regards",
}


class Household:
    """Eight regular senders, of whom the first three send what is tagged tax, and the occasional stranger."""

    def __init__(self, server, collection):
        self.server, self.collection = server, collection
        self.random, self.truth, self.strangers = random.Random(0), {}, iter(range(100, 1000))
        self.inbox = server.add_category("tags", "inbox", is_inbox_tag=True)
        self.tax = server.add_category("tags", "tax")
        self.types = {kind: server.add_category("document_type", kind) for kind in KINDS}
        server.add_category("tags", "never used")
        self.senders = {}

    def post(self, count, *, strangers=0.0, **shown):
        ids = []
        for _ in range(count):
            sender = next(self.strangers) if self.random.random() < strangers else self.random.randrange(8)
            kind, own = self.random.choice(list(KINDS)), random.Random(sender)
            words = ["".join(own.choices("bdfgklmnprstaeiou", k=7)) for _ in range(16)]
            body = self.random.sample(words[6:], 6) + self.random.sample(KINDS[kind].split(), 6)
            text = f"{' '.join(words[:6])}\n{' '.join(body)}\nreference {self.random.randrange(10**6)}"
            ids.append(self.server.add_document("Scan", text, **shown))
            self.truth[ids[-1]] = f"sender {sender}", kind, {"tax"} if sender < 3 else set()
        return ids

    def sort(self, ids, *, tag=True):
        for id in ids:
            sender, kind, tags = self.truth[id]
            if sender not in self.senders:
                self.senders[sender] = self.server.add_category("correspondent", sender)
            tagged = [self.tax] if tags and tag else []
            self.server.edit(
                id, correspondent=self.senders[sender], document_type=self.types[kind], tags=tagged
            )

    def sync(self):
        if self.collection.connection() is None:
            self.collection.connect("paperless", self.server.url)
            self.collection.switch_write_back(True)
        self.collection.sync()

    def review_tags(self, ids):
        return [tag for id in ids for tag in self.server.names(id, "tags") if tag.startswith("docman")]

    def noes(self):
        return {int(one.id) for one in self.collection.labels(group="tags") if one.verdict == "is not"}


@pytest.fixture
def home(server, empty, monkeypatch):
    monkeypatch.setattr("docman.sync.notes.MOST_A_ROUND", 0)  # they take most of the requests
    return Household(server, empty)


@pytest.fixture
def tidy(home):
    home.sort(home.post(300, strangers=0.05))
    home.sync()
    return home


def test_familiar_post_is_filed_in_full_and_strangers_are_not_given_a_known_sender(tidy, monkeypatch):
    server, familiar = tidy.server, tidy.post(40)
    tidy.sync()
    for id in familiar:
        sender, kind, tags = tidy.truth[id]
        assert (server.names(id, "correspondent"), server.names(id, "document_type")) == ({sender}, {kind})
        assert server.names(id, "tags") & {"tax"} == tags
    assert len(tidy.review_tags(familiar)) <= 3  # a spot check for each field

    monkeypatch.setattr("docman.sync.notes.MOST_A_ROUND", 50)
    unknown = tidy.post(32, strangers=1)
    guessed = tidy.post(1, strangers=1, tags=[tidy.inbox], correspondent=tidy.senders["sender 0"])
    tidy.sync()
    for id in unknown + guessed:
        assert server.names(id, "correspondent") == set()
        assert "New correspondent?" in server.note(id)


def test_a_missing_tag_is_no_answer_where_people_tagged_only_a_few(home):
    ids = home.post(120)
    home.sort(ids, tag=False)
    home.sort([id for id in ids if home.truth[id][2]][::6])
    home.sync()
    assert home.noes() == set()


def test_a_missing_tag_is_a_no_from_when_people_began_to_use_it_and_on_sorted_documents_alone(home):
    home.sort(home.post(90), tag=False)
    kept_up, unsorted = home.post(40), home.post(10)
    home.sort(kept_up)
    home.sync()
    assert len(home.noes()) > 20 and not home.noes() & set(unsorted)
    assert not any(home.truth[id][2] for id in home.noes())
    home.collection.unlabel([str(id) for id in home.noes()], group="tags")
    home.sync()
    assert home.noes() == set()


def test_approving_only_the_easy_suggestions_earns_no_filing(home):
    home.sort(home.post(16))
    waiting = home.post(120, tags=[home.inbox])
    home.sync()
    for id in waiting[::2]:
        home.server.edit(id, tags=[tag for tag in home.server.documents[id]["tags"] if tag != home.inbox])
    later = home.post(10)
    home.sync()
    assert len(home.collection.labels(group="correspondent")) > 50
    assert not any(home.server.names(id, "correspondent") for id in later)


def test_filings_that_lose_their_evidence_stay_and_bring_no_flood_of_review_tags(tidy, monkeypatch, tmp_path):
    filed = tidy.post(100)
    tidy.sync()
    shown = [tidy.server.names(id, "document_type") for id in filed]
    # As after the upgrade from a looser rule: the labels are all there, but none is evidence.
    monkeypatch.setattr("docman.labels.evidence._LEAST_STRETCH", 10_000)
    with docman.open(tmp_path / ".docman") as tidy.collection:
        tidy.sync()
        tidy.sync()
        assert not tidy.collection.predictions(status="filed")
    assert all(shown) and shown == [tidy.server.names(id, "document_type") for id in filed]
    assert len(tidy.review_tags(filed)) <= 3 * 10


@pytest.mark.parametrize("labelled_in", ["the host", "docman"])
def test_what_an_exact_copy_has_is_not_missing(home, labelled_in):
    home.sort(home.post(60))
    original = home.server.add_document("Scan", "a receipt from a shop")
    copy = home.server.add_document("Scan", "a receipt from a shop")
    car = home.server.add_category("tags", "car")
    if labelled_in == "the host":
        home.server.edit(copy, tags=[car])
    home.sync()
    if labelled_in == "docman":
        home.collection.label([str(copy)], "car", group="tags")
    unique = home.server.add_document("Scan", "a card from an aunt")
    for id in (original, unique):
        home.server.edit(id, document_type=home.types["notice"])
    home.sync()
    assert unique in home.noes()
    shared = home.collection.labels([str(original)], group="tags")
    assert [(one.category, one.shared_from) for one in shared if one.verdict == "is"] == [("car", str(copy))]


def test_a_tag_that_an_exact_copy_has_is_no_no(home):
    home.sort(home.post(60))
    car = home.server.add_category("tags", "car")
    original = home.server.add_document("Scan", "a receipt from a shop", tags=[car])
    home.server.add_document("Scan", "a receipt from a shop", tags=[home.tax])
    unique = home.server.add_document("Scan", "a card from an aunt", tags=[car])
    home.sync()
    assert unique in home.noes() and original not in home.noes()


def test_a_tag_from_the_host_joins_those_that_a_copy_shares(home):
    original = home.server.add_document("Scan", "a receipt from a shop")
    copy = home.server.add_document("Scan", "a receipt from a shop")
    car = home.server.add_category("tags", "car")
    home.sync()
    home.collection.label([str(original)], "receipts", group="tags")
    home.server.edit(copy, tags=[car])
    home.sync()
    tags = {one.category for one in home.collection.labels([str(copy)], group="tags") if one.verdict == "is"}
    assert tags == {"car", "receipts"}
