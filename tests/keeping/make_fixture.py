"""Write the fixture of the current schema version: a collection with rows in every table, as SQL.

Beside it go a dump of it, and what it held in the public API's words. None of them is ever made anew.
"""

import json
import os
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing
from datetime import date
from itertools import combinations
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from hosts.paperless_server import PaperlessServer
from keeping.states import FIXTURES, contents, execute, work_on
from samples import SUBJECTS, make_documents, subject_of

import docman
from docman.store import migrate


def fill(collection):
    collection.add(make_documents(each=10))
    collection.add([docman.Document("memo", "Grüße 北京", "A first draft", {"year": 2024, "to": ["ann"]})])
    collection.add([docman.Document("memo", "Grüße 北京", "The second draft", {"year": 2025, "to": ["ann"]})])
    Path("papers").mkdir()
    Path("papers/letter.txt").write_text("Dear Ann, the launch is postponed.")
    Path("papers/blank.txt").touch()
    Path("papers/table.csv").write_text("id,title,text,kind\n1,Soup,Simmer the onion,cooking\n")
    collection.add_files(["papers/letter.txt", "papers/blank.txt"])
    work_on(collection)
    collection.add_files("papers/table.csv", labels="kind")
    collection.label(["football-8"], "football")
    collection.remove(["football-8"])
    for one, other in combinations(SUBJECTS, 2):  # ambiguous, and so in the queue
        collection.add([docman.Document(f"{one}+{other}", text=f"{SUBJECTS[one]} {SUBJECTS[other]}")])
    collection.skip([collection.queue(3)[0].id])
    collection.classify()
    collection.label(["football-7"], "football")
    collection.backup("labels.jsonl")
    collection.undo()
    collection.apply_dump("labels.jsonl")


def correct(collection):
    """A date, a note, a description, a thread, and two overwritten files, one of them settled as the same."""
    collection.set_date("memo", date(2025, 3, 1))
    collection.set_note("memo", "Check the figures")
    collection.describe("space", "Rockets and orbits")
    reply = {"message_id": "<2@post.example>", "in_reply_to": "<1@post.example>"}
    collection.add([docman.Document("reply", "Re: Launch", "Thank you for telling me.", reply)])
    for name in ("invoice", "receipt"):
        scan = Path(f"papers/{name}.txt")
        scan.write_text(f"The {name} for six lanterns, payable in March.")
        collection.add_files(scan)
        collection.label(
            [hit.id for hit in collection.search(f"{name} AND lanterns")], "urgent", group="tags"
        )
        scan.write_text(f"Minutes of the garden club, on the back of the {name}.")
        collection.add_files(scan)
    settled, _ = collection.unsure_pairs()
    collection.settle(settled.old.id, settled.new.id, same=True)


def sync(collection):
    """Until the host has a filing of docman's that has come into doubt."""
    with PaperlessServer() as server:
        os.environ["PAPERLESS_TOKEN"] = server.token
        types = {name: server.add_category("correspondent", name) for name in ("space", "cooking")}
        for at, document in enumerate(make_documents(each=70, subjects=types, seed=1)):
            known = types[subject_of(document.id)] if at < 120 else None
            server.add_document(document.title, "", correspondent=known)
        collection.connect("paperless", server.url)
        collection.switch_write_back(True)
        collection.sync()
        server.edit(max(server.having("correspondent", "space")), title="Soup", content=SUBJECTS["cooking"])
        collection.sync()


def main():
    target = FIXTURES / migrate.known_versions()[-1]
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        with docman.open("archive", create=True, who="ann") as collection:
            fill(collection)
            correct(collection)
            sync(collection)
        execute(
            "archive/docman.db",
            f"""UPDATE documents SET source = replace(source, '{Path.cwd()}', '');
            UPDATE source_files SET path = CAST(replace(CAST(path AS TEXT), '{Path.cwd()}', '') AS BLOB)""",
        )
        with closing(sqlite3.connect("archive/docman.db")) as db:
            pragmas = [
                f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
                for name in ("page_size", "application_id")
            ]
            (target / "docman.sql").write_text("\n".join([*pragmas, *db.iterdump(), ""]), encoding="utf-8")
        with docman.open("archive") as collection:
            collection.backup(target / "labels.jsonl").path.chmod(0o644)
            (target / "contents.json").write_text(json.dumps(contents(collection)) + "\n")


if __name__ == "__main__":
    main()
