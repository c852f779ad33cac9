"""For each host, what a person does in that program. The contract tests know hosts only through these."""

import re
import sqlite3
import zipfile
from contextlib import chdir
from pathlib import Path

from hatchling.build import build_wheel

PAGE = Path(__file__).parents[2] / "docs" / "hosts.md"


def documented(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


def install_notes_host(folder):
    """Build the documented package into a wheel and unpack it. Returns the folder to put on the path."""
    (folder / "docman_notes.py").write_text(documented("python"), encoding="utf-8")
    (folder / "pyproject.toml").write_text(documented("toml"), encoding="utf-8")
    with chdir(folder), zipfile.ZipFile(folder / build_wheel(str(folder))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


class PaperlessArchive:
    kind = "paperless"

    def __init__(self, server):
        self.server, self.address = server, server.url

    def add_tag(self, name):
        return str(self.server.add_category("tags", name))

    def rename_tag(self, tag, name):
        self.server.categories["tags"][int(tag)]["name"] = name

    def delete_tag(self, tag):
        self.server.delete_category("tags", int(tag))

    def add(self, title, text, tags=()):
        return str(self.server.add_document(title, text, tags=[int(tag) for tag in tags]))

    def rewrite(self, id, text):
        self.server.edit(int(id), content=text)

    def untag(self, id, tag):
        self.server.retag(int(id), remove=[int(tag)])

    def delete(self, id):
        self.server.trash(int(id))

    def tags(self, id):
        return self.server.names(int(id), "tags")


class NotesArchive:
    kind = "notes"

    def __init__(self, path):
        self.address = str(path)
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript("PRAGMA synchronous = OFF;" + documented("sql"))

    def add_tag(self, name):
        return str(self.db.execute("INSERT INTO tags (name) VALUES (?)", [name]).lastrowid)

    def rename_tag(self, tag, name):
        self.db.execute("UPDATE tags SET name = ? WHERE id = ?", [name, tag])

    def delete_tag(self, tag):
        self.db.execute("DELETE FROM note_tags WHERE tag = ?", [tag])
        self.db.execute("DELETE FROM tags WHERE id = ?", [tag])

    def add(self, title, text, tags=()):
        id = self.db.execute("INSERT INTO notes VALUES (NULL, ?, ?, 'once')", [title, text]).lastrowid
        self.db.executemany("INSERT INTO note_tags VALUES (?, ?)", [(id, tag) for tag in tags])
        return str(id)

    def rewrite(self, id, text):
        self.db.execute("UPDATE notes SET body = ?, edited = edited || ' more' WHERE id = ?", [text, id])

    def untag(self, id, tag):
        self.db.execute("DELETE FROM note_tags WHERE note = ? AND tag = ?", [id, tag])

    def delete(self, id):
        self.db.execute("DELETE FROM note_tags WHERE note = ?", [id])
        self.db.execute("DELETE FROM notes WHERE id = ?", [id])

    def tags(self, id):
        rows = self.db.execute("SELECT name FROM tags JOIN note_tags ON tag = id WHERE note = ?", [id])
        return {name for (name,) in rows}
