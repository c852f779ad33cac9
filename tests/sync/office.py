"""A collection connected to the loopback server, with a model whose opinions the test dictates."""

from docman.store import documents
from docman.workflow.review.queue import QueueEntry

GROUPS = {"tags": "tags", "document_type": "default", "correspondent": "correspondent"}
REVIEW_TAGS, REVIEW_TYPE = "docman review: tags", "docman review: document type"


class ScriptedModel:
    """`filed`, `suggested`, `doubted` and `queue` hold (document id, category name); names differ between groups."""

    def __init__(self):
        self.filed, self.suggested, self.doubted, self.queue = [], [], [], []

    def filings(self, workspace, ledger):
        return self._resolve(workspace, ledger, self.filed)

    def suggestions(self, workspace, ledger, among):
        return [guess for guess in self._resolve(workspace, ledger, self.suggested) if guess[0] in among]

    def strangers(self, workspace, ledger):
        return set()

    def why(self, workspace, ledger, key, category):
        return "It looks so."

    def doubts(self, workspace, ledger, written):
        return [filing for filing in self._resolve(workspace, ledger, self.doubted) if filing in written]

    def questions(self, workspace, ledger, among, limit, without):
        queue = self._resolve(workspace, ledger, self.queue)
        unanswered = [(key, best) for key, best in queue if key in among and key not in ledger.decisions]
        return [QueueEntry(key, "between", best, None, 0.1, [best]) for key, best in unanswered[:limit]]

    def offer(self, workspace, group, asked):
        pass

    def _resolve(self, workspace, ledger, pairs):
        found = [(str(id), category) for id, name in pairs if (category := ledger.catalogue.find(name))]
        with workspace.database.read() as db:
            keys = documents.keys_of(db, [id for id, _ in found], removed_too=True)
        return [(key, category) for key, (_, category) in zip(keys, found, strict=True)]


class Office:
    """Documents 1 to 8. People tagged 1 as tax and made it an invoice from Acme; 2 is a letter."""

    def __init__(self, server, collection, model):
        self.server, self.collection, self.model = server, collection, model
        self.tax, self.car = (server.add_category("tags", name) for name in ("tax", "car"))
        self.inbox = server.add_category("tags", "inbox", is_inbox_tag=True)
        self.invoice, self.letter = (
            server.add_category("document_type", name) for name in ("invoice", "letter")
        )
        self.acme = server.add_category("correspondent", "Acme")
        for number in range(1, 9):
            server.add_document(f"Scan {number}", f"words of page{number}")
        server.edit(1, tags=[self.tax], document_type=self.invoice, correspondent=self.acme)
        server.edit(2, document_type=self.letter)
        collection.connect("paperless", server.url)
        collection.sync()
        collection.switch_write_back(True)

    def sync(self, **options):
        synced = self.collection.sync(**options)
        self.server.run_tasks()
        return synced

    def labels(self, id):
        return {
            "none" if label.category is None else "not " * (label.verdict == "is not") + label.category
            for label in self.collection.labels([str(id)])
        }

    def all_labels(self):
        return sorted(
            (one.id, one.group, one.category or "", one.verdict) for one in self.collection.labels()
        )

    def shows(self, id):
        return set().union(*self.server.snapshot()[id].values())

    def answer(self, id, review_tag):
        self.server.retag(id, remove=[self.server.category_id("tags", review_tag)])

    def assert_at_rest(self):
        self.server.requests.clear()
        history = self.collection.history(None)
        assert self.sync().idle
        assert self.server.writes == []
        assert self.collection.history(None) == history
