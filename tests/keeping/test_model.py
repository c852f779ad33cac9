"""Any sequence of changes leaves the collection as it leaves a few plain dictionaries."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from keeping.states import LONG, STEPS, standing

import docman

WORDS = ["alpha", "beta", "gamma", "delta"]
ids = st.sampled_from("123")
some_ids = st.lists(ids, min_size=1, max_size=2, unique=True)
texts = st.lists(st.sampled_from(WORDS), max_size=2).map(" ".join)
names = st.sampled_from("ABC")
group_names = st.sampled_from(["default", "tags"])


class Group:
    def __init__(self, exclusive):
        self.exclusive = exclusive
        self.names = set()
        self.verdicts = {}  # by document and category
        self.none = set()

    def decide(self, id, name, verdict):
        self.names.add(name)
        if verdict == "is":
            self.none.discard(id)
            if self.exclusive:
                self.drop(lambda other, _, old: other == id and old == "is")
        self.verdicts[id, name] = verdict

    def drop(self, condition):
        self.verdicts = {key: old for key, old in self.verdicts.items() if not condition(*key, old)}

    def replace(self, name, heir, *, rejections_too):
        """A category goes, and its heir gets its labels."""
        for (id, category), verdict in list(self.verdicts.items()):
            if category == name and (verdict == "is" or rejections_too):
                self.verdicts[id, heir] = verdict
        self.delete(name)
        self.names.add(heir)

    def merge(self, name, into):
        in_neither = {
            id for (id, category), old in self.verdicts.items() if (category, old) == (name, "is not")
        }
        self.drop(lambda id, category, old: (category, old) == (into, "is not") and id not in in_neither)
        self.replace(name, into, rejections_too=False)

    def delete(self, name):
        self.names.remove(name)
        self.drop(lambda _, category, __: category == name)


class Step(NamedTuple):
    number: int
    group: str
    change: Callable[[Group], None]
    # Whether it refers to the categories as they then were, so that it means something else in another history.
    is_anchored: bool


class Machine(RuleBasedStateMachine):
    def __init__(self, template):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir="."))
        self.template = template
        self.collection = docman.open(shutil.copytree(template, self.folder / "own"))
        self.texts = dict.fromkeys("12", "alpha")  # None once removed
        self.last_texts = dict(self.texts)
        self.collection.add(docman.Document(id, id, text) for id, text in self.texts.items())
        self.steps = []  # those that stand

    @property
    def groups(self):
        """What a history of only the standing steps gives."""
        groups = {"default": Group(exclusive=True), "tags": Group(exclusive=False)}
        for step in self.steps:
            step.change(groups[step.group])
        return groups

    def teardown(self):
        self.collection.close()
        shutil.rmtree(self.folder)

    def attempt(self, allowed, call, group, change, *, is_anchored=True):
        """Make a call that must be refused unless `allowed`, and otherwise is one step that makes the `change`."""
        if allowed:
            with self.collection.recording() as numbers:
                call()
            self.steps.append(Step(*numbers, group, change, is_anchored))
        else:
            with pytest.raises(docman.DocmanError):
                call()

    def present(self, chosen):
        return all(self.texts.get(id) is not None for id in chosen)

    @rule(id=ids, text=texts)
    def add_or_edit(self, id, text):
        added, before = self.collection.add([docman.Document(id, id, text)]), self.texts.get(id)
        assert added == docman.Added(before is None, before not in (None, text), before == text, (id,))
        self.texts[id] = self.last_texts[id] = text

    @rule(id=ids)
    def remove(self, id):
        if id in self.texts:
            assert self.collection.remove([id]) == self.present([id])
            self.texts[id] = None

    @rule(chosen=some_ids, name=names, group=group_names, verdict=st.sampled_from(["is", "is", "is not"]))
    def label(self, chosen, name, group, verdict):
        method = self.collection.label if verdict == "is" else self.collection.reject

        def change(model):
            for id in chosen:
                model.decide(id, name, verdict)

        self.attempt(
            self.present(chosen), lambda: method(chosen, name, group=group), group, change, is_anchored=False
        )

    @rule(id=ids, group=group_names)
    def none_of_these(self, id, group):
        def change(model):
            model.verdicts |= {(id, name): "is not" for name in model.names}
            model.none.add(id)

        self.attempt(
            self.present([id]), lambda: self.collection.label([id], None, group=group), group, change
        )

    @rule(id=ids, name=st.none() | names, group=group_names)
    def unlabel(self, id, name, group):
        def change(model):
            model.drop(lambda other, category, _: other == id and name in (None, category))
            model.none.discard(id)

        before = self.groups[group]
        labeled = {category for other, category in before.verdicts if other == id}
        if name in labeled or (name is None and (labeled or id in before.none)):
            self.attempt(True, lambda: self.collection.unlabel([id], name, group=group), group, change)

    @rule(name=names, new=names, group=group_names)
    def rename(self, name, new, group):
        def change(model):
            if new != name:
                model.replace(name, new, rejections_too=True)

        known = self.groups[group].names
        allowed = name in known and new not in known - {name}
        self.attempt(allowed, lambda: self.collection.rename_category(name, new, group=group), group, change)

    @rule(name=names, into=names, group=group_names)
    def merge(self, name, into, group):
        allowed = name != into and {name, into} <= self.groups[group].names
        merge = partial(self.collection.merge_category, name, into, group=group)
        self.attempt(allowed, merge, group, lambda model: model.merge(name, into))

    @rule(name=names, group=group_names)
    def delete(self, name, group):
        delete = partial(self.collection.delete_category, name, group=group)
        self.attempt(name in self.groups[group].names, delete, group, lambda model: model.delete(name))

    @rule()
    def undo(self):
        if self.steps:
            assert self.collection.undo().number == self.steps.pop().number
        else:
            with pytest.raises(docman.NotFoundError):
                self.collection.undo()

    @precondition(lambda self: self.steps)
    @rule(place=st.integers(0, 40), redo=st.booleans())
    def undo_out_of_order(self, place, redo):
        """It is as if the step had never been taken. Where the model cannot say that, a redo must restore all."""
        place %= len(self.steps)
        step = self.steps[place]
        try:
            self.collection.undo(step.number)
        except docman.InputError as refusal:
            assert "another category is named" in str(refusal)
            return
        if redo or any(later.is_anchored and later.group == step.group for later in self.steps[place:]):
            assert self.collection.redo().number == step.number
        else:
            del self.steps[place]

    @rule(word=st.sampled_from(WORDS))
    def search(self, word):
        holders = {id for id, text in self.texts.items() if word in (text or "")}
        assert {hit.id for hit in self.collection.search(word)} == holders

    @rule()
    def carry_over_by_dump(self):
        dump = self.collection.backup(self.folder / "labels.jsonl", overwrite=True).path
        with docman.open(
            shutil.copytree(self.template, Path(tempfile.mkdtemp(dir=self.folder), "new"))
        ) as rebuilt:
            rebuilt.add(docman.Document(id, id, self.last_texts[id]) for id in reversed(self.texts))
            rebuilt.apply_dump(dump)
            assert set(rebuilt.labels()) == set(self.collection.labels())

    @invariant()
    def agrees(self):
        expected = set()
        for group, model in self.groups.items():
            expected |= {(id, group, name, verdict) for (id, name), verdict in model.verdicts.items()}
            expected |= {(id, group, None, "none") for id in model.none}
            counted = [(name, old) for (id, name), old in model.verdicts.items() if self.present([id])]
            assert set(self.collection.categories(group=group)) == {
                docman.Category(name, group, counted.count((name, "is")), counted.count((name, "is not")))
                for name in model.names
            }
        assert standing(self.collection) == expected
        present = {id: text for id, text in self.texts.items() if text is not None}
        assert {id: self.collection.document(id).text for id in present} == present
        assert self.collection.count() == len(present)


def test_the_collection_behaves_like_a_plain_model(_templates):
    options = settings(max_examples=100 if LONG else 6, stateful_step_count=STEPS)
    run_state_machine_as_test(lambda: Machine(_templates / "empty"), settings=options)
