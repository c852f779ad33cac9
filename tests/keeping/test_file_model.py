"""However files are moved, copied, edited, overwritten and removed, a label stays with the text it was given to."""

import random
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from keeping.states import LONG, STEPS

import docman

LETTERHEAD = "Gardenia Supplies of Mill Lane in Oakford write to you as follows"
paths = st.sampled_from(["a.txt", "b.txt", "sub/a.txt", "sub/c.txt"])
choices = st.integers(0, 20)


def subject_of(text):
    """Each text is about one subject, named by a word that no edit touches."""
    return text.splitlines()[1].split()[0]


class Machine(RuleBasedStateMachine):
    """Several changes to the files may come between two imports."""

    def __init__(self, template):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=".")).resolve()
        self.collection = docman.open(shutil.copytree(template, self.home / "collection"))
        self.folder = self.home / "files" / "0"
        self.random = random.Random(0)
        self.labelled = set()  # texts; a label's category is its text's subject
        self.kept_out = set()  # texts
        self.removed_subjects = set()
        for path in ("a.txt", "b.txt", "sub/a.txt"):
            self.write(path)
        self.add(remove_gone=False)

    def teardown(self):
        self.collection.close()
        shutil.rmtree(self.home)

    def word(self):
        return "".join(self.random.choices("abcdefghik", k=8))

    def files(self):
        return sorted(self.folder.rglob("*.txt"))

    def texts(self):
        return {
            hit.id: self.collection.document(hit.id).text for hit in self.collection.search("*", limit=None)
        }

    def place(self, path):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / path

    @rule(path=paths)
    def write(self, path):
        """A new file, or another document under a name that is in use."""
        self.place(path).write_text(f"{LETTERHEAD}\n{' '.join(self.word() for _ in range(20))}")

    @precondition(files)
    @rule(choice=choices, change=st.sampled_from(["edit", "delete", "move", "copy"]), path=paths)
    def change_a_file(self, choice, change, path):
        file = self.files()[choice % len(self.files())]
        text = file.read_text()
        if change in ("delete", "move"):
            file.unlink()
        if change == "edit":
            file.write_text(f"{text} {self.word()}")
        elif change != "delete":
            self.place(path).write_text(text)

    @rule()
    def rename_the_folder(self):
        self.folder = self.folder.rename(self.folder.with_name(self.word()))

    @rule(remove_gone=st.booleans())
    def add(self, remove_gone):
        self.collection.add_files(self.folder.parent, remove_gone=remove_gone)
        on_disk, present = {file.read_text() for file in self.files()}, self.texts()
        missing = on_disk - set(present.values())
        assert {subject_of(text) for text in missing} <= self.removed_subjects
        assert not self.kept_out & set(present.values())
        again = self.collection.add_files(self.folder.parent, reread=True)
        assert (again.added, again.updated, again.duplicates, self.texts()) == (0, 0, 0, present)
        # No label is lost: a text that is still in its file, unedited, still has it.
        with_label = {present[label.id] for label in self.collection.labels(list(present))}
        assert self.labelled & on_disk - missing <= with_label
        self.labelled = with_label
        self.kept_out &= on_disk

    @precondition(lambda self: self.collection.count())
    @rule(choice=choices)
    def label(self, choice):
        id, text = sorted(self.texts().items(), key=lambda item: item[1])[choice % self.collection.count()]
        self.collection.label([id], subject_of(text))
        self.labelled.add(text)

    @precondition(lambda self: self.collection.count())
    @rule(choice=choices)
    def remove(self, choice):
        present = self.texts()
        text = sorted(present.values())[choice % len(present)]
        self.collection.remove([id for id in present if present[id] == text])
        self.kept_out.add(text)
        self.removed_subjects.add(subject_of(text))

    @precondition(lambda self: self.collection.unsure_pairs())
    @rule()
    def answer_truthfully(self):
        pair = self.collection.unsure_pairs()[0]
        same = bool(pair.old.text) and subject_of(pair.old.text) == subject_of(pair.new.text)
        self.collection.settle(pair.old.id, pair.new.id, same=same)
        if same:
            self.labelled.discard(pair.old.text)

    @invariant()
    def no_label_is_on_another_text(self):
        present = self.texts()
        for label in self.collection.labels(list(present)):
            assert label.category == subject_of(present[label.id])


def test_labels_stay_with_their_texts_whatever_happens_to_the_files(_templates):
    options = settings(max_examples=150 if LONG else 4, stateful_step_count=STEPS)
    run_state_machine_as_test(lambda: Machine(_templates / "empty"), settings=options)
