"""Work to be killed midway. Running a job again must finish it, as running a command again would.

A job reports each label as soon as docman has acknowledged it.
"""

import csv
import shutil
from pathlib import Path

from hosts.paperless_server import PaperlessServer
from keeping.states import rows, standing
from keeping.upgrades import later_release
from samples import SUBJECTS, make_documents, subject_of

import docman
from docman.importing import from_program
from docman.space.weights import FOLDS_FROM
from docman.store import migrate

FOLDER = "archive"


def taught(collection):
    collection.add(make_documents(each=12))
    for subject in SUBJECTS:
        collection.label([f"{subject}-0", f"{subject}-1"], subject)


class Job:
    """`prepare` makes the collection once. Each trial gets a copy, `begin`, `run` twice, and `outcome`."""

    def prepare(self, collection):
        taught(collection)

    def begin(self, stack, patch):
        """Set up what lies outside the collection, and return the arguments of `run`."""
        return ()

    def outcome(self, collection):
        ids = sorted(hit.id for hit in collection.search("*", limit=None))
        return {
            "documents": [collection.document(id) for id in ids],
            "labels": standing(collection),
            "history": [(action.who, action.summary) for action in collection.history(None)],
            "hits": sorted((hit.id, round(hit.score, 4)) for hit in collection.search("orbit", limit=None)),
            "predictions": {(one.id, one.best, one.status) for one in collection.predictions()},
        }


class Add(Job):
    """Files that were edited, moved, deleted and added, a table with labels, and a program's documents."""

    def prepare(self, collection):
        taught(collection)
        Path("papers").mkdir()
        for document in make_documents(each=2, seed=1):
            Path("papers", f"{document.id}.txt").write_text(document.text)
        collection.add_files("papers")
        for hit in collection.search("source:papers", limit=None):
            collection.label([hit.id], subject_of(Path(collection.document(hit.id).source).name))

        with Path("papers/space-0.txt").open("a") as file:
            file.write(" and one more orbit")
        Path("papers/cooking-0.txt").rename("papers/moved.txt")
        Path("papers/football-0.txt").unlink()
        with Path("table.csv").open("w", newline="") as file:
            records = [(one.title, one.text, subject_of(one.id)) for one in make_documents(each=3, seed=2)]
            csv.writer(file).writerows([("title", "text", "kind"), *records])

    @staticmethod
    def run(report):
        usual, from_program.BATCH_DOCUMENTS = from_program.BATCH_DOCUMENTS, 4
        try:
            with docman.open(FOLDER) as collection:
                collection.add_files("papers", remove_gone=True)
                collection.add_files("table.csv", labels="kind")
                collection.add(make_documents(each=3, seed=3, start=11))
        finally:
            from_program.BATCH_DOCUMENTS = usual


class Create(Job):
    """The very first `add`, which makes the collection."""

    def prepare(self, collection):
        collection.close()
        shutil.rmtree(FOLDER)
        Path(FOLDER).mkdir()

    @staticmethod
    def run(report):
        with docman.open(FOLDER, create=True) as collection:
            collection.add(make_documents(each=3))


class Fold(Job):
    """A collection large enough for its cache to be appended to and erased from, instead of built anew."""

    def prepare(self, collection):
        collection.add(make_documents(each=FOLDS_FROM // 4, seed=1, start=12))
        taught(collection)
        collection.predictions()

    @staticmethod
    def run(report):
        with docman.open(FOLDER) as collection:
            collection.add(make_documents(each=2, seed=2, start=1000))
            collection.remove(["space-20"])
            collection.predictions()

    def outcome(self, collection):
        """Without scores: arrays that a kill left half erased fail their checksum, and are fitted anew."""
        hits = collection.similar(["space-1000"], limit=None)
        guesses = {
            one.id: one.best for one in collection.predictions() if one.id.endswith(("-1000", "-1001"))
        }
        return [subject_of(hit.id) for hit in hits[:50]], sorted(hit.id for hit in hits), guesses


class Label(Job):
    @staticmethod
    def run(report):
        with docman.open(FOLDER) as collection:
            for number in range(2, 12):
                ids = [f"space-{number}", f"cooking-{number}"]
                done = collection.labels(ids)
                assert len(done) in (0, 2), "half of an action was kept"
                if not done:
                    collection.label(ids, f"batch {number // 3}")
                    for id in ids:
                        report((id, f"batch {number // 3}"))


class Review(Job):
    @staticmethod
    def run(report):
        with docman.open(FOLDER) as collection:
            while len(collection.labels()) < 16:
                (item,) = collection.queue(1)
                collection.label([item.id], subject_of(item.id))
                report((item.id, subject_of(item.id)))
            session = collection.isolate("medicine")
            while len(collection.labels()) < 20:
                (hit,) = session.next()
                session.mark(hit.id, subject_of(hit.id) == "medicine")
                if subject_of(hit.id) == "medicine":
                    report((hit.id, "medicine"))


class Classify(Job):
    @staticmethod
    def run(report):
        with docman.open(FOLDER) as collection:
            collection.classify()

    def outcome(self, collection):
        rounds = [(one.labeled, one.filed) for one in collection.status().rounds]
        return super().outcome(collection) | {
            "rounds": rounds,
            "queue": [one.id for one in collection.queue()],
        }


class Sync(Job):
    """Learns from a host, and writes labels, acceptances and review tags back to it."""

    def prepare(self, collection):
        """Each trial has a host of its own, so all is done in `begin`."""

    def begin(self, stack, patch):
        self.server = stack.enter_context(PaperlessServer())
        patch.setenv("PAPERLESS_TOKEN", self.server.token)
        types = {name: self.server.add_category("document_type", name) for name in SUBJECTS}
        documents = make_documents(each=8)
        for at, document in enumerate(documents[:24]):
            typed = types[subject_of(document.id)] if at < 8 else None
            self.server.add_document(document.title, document.text, document_type=typed)
        with docman.open(FOLDER) as collection:
            collection.connect("paperless", self.server.url)
            collection.sync()
            collection.label(["9", "10"], "new kind")
            collection.label(["11"], "urgent", group="tags")
            collection.accept("space", ["13", "17"])
            collection.switch_write_back(True)
        self.server.edit(12, document_type=types["football"])
        self.server.trash(20)
        for document in documents[24:]:
            self.server.add_document(document.title, document.text)
        return ()

    @staticmethod
    def run(report):
        with docman.open(FOLDER) as collection:
            collection.sync()

    def outcome(self, collection):
        outcome = super().outcome(collection)
        outcome["documents"] = [(one.id, one.text) for one in outcome["documents"]]  # the rest names the port
        return outcome | {"host": self.server.snapshot()}


class Upgrade(Job):
    def begin(self, stack, patch):
        release = later_release(Path.cwd())
        patch.setattr(migrate, "packaged", release)
        return (release,)

    @staticmethod
    def run(report, release):
        migrate.packaged = release
        docman.open(FOLDER).close()

    def outcome(self, collection):
        kept = sorted(Path(FOLDER, "backups").glob("*.db"))[0]
        return super().outcome(collection) | {"kept": rows(kept)["actions"]}


class Restore(Job):
    def prepare(self, collection):
        taught(collection)
        collection.add(make_documents(each=2, seed=1, start=12))
        collection.label(["space-12"], "space")
        collection.backup("all.db")
        collection.undo()
        collection.remove(["space-12"])

    @staticmethod
    def run(report):
        docman.restore("all.db", FOLDER, replace=True)


JOBS = {
    job.__name__.lower(): job for job in (Add, Create, Fold, Label, Review, Classify, Sync, Upgrade, Restore)
}
