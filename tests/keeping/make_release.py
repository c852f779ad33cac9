"""Pack a collection, a backup and a dump as the installed release writes them, for `test_releases.py`.

Run it with that release's Python, and name the archive to write. An archive is never made anew.
"""

import json
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from keeping.states import work_on
from samples import make_documents

import docman

DOCUMENTS = make_documents(each=10)


def decisions(collection):
    """What people decided, as JSON data, in words that every release has."""
    session = collection.session("medicine")
    return {
        "labels": sorted(
            f"{one.id} {one.verdict} {one.group}/{one.category} {one.who}" for one in collection.labels()
        ),
        "categories": sorted(one.name for one in collection.categories()),
        "accepted": sorted(one.id for one in collection.predictions(status="accepted")),
        "answers": [[one.id, one.relevant] for one in session.answers()],
        "notes": session.notes(),
        "queries": [query.text for query in session.queries()],
    }


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main():
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        with docman.open("collection", create=True, who="ann") as collection:
            collection.add(DOCUMENTS)
            collection.reject(["football-2"], "food")  # a merge of that release keeps it
            work_on(collection)
            Path("decisions.json").write_text(json.dumps(decisions(collection)))
            collection.backup("backup.db")
            collection.backup("dump.jsonl")
        with tarfile.open(target, "x:xz") as archive:
            for path in sorted(Path().iterdir()):
                archive.add(path, filter=anonymous)


if __name__ == "__main__":
    main()
