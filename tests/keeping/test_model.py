"""Any sequence of changes leaves the collection as it leaves a few plain dictionaries."""

import copy
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from keeping.states import LONG, standing

import docman

WORDS = ["alpha", "beta", "gamma", "delta"]
ids = st.sampled_from("123")
some_ids = st.lists(ids, min_size=1, max_size=2, unique=True)
texts = st.lists(st.sampled_from(WORDS), max_size=2).map(" ".join)
names = st.sampled_from("ABC")
groups = st.sampled_from(["default", "tags"])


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


class Machine(RuleBasedStateMachine):
    def __init__(self, template):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir="."))
        self.template = template
        self.collection = docman.open(shutil.copytree(template, self.folder / "own"))
        self.texts = dict.fromkeys("12", "alpha")  # None once removed
        self.last_texts = dict(self.texts)
        self.collection.add(docman.Document(id, text=text) for id, text in self.texts.items())
        self.groups = {"default": Group(exclusive=True), "tags": Group(exclusive=False)}
        self.earlier = []

    def teardown(self):
        self.collection.close()
        shutil.rmtree(self.folder)

    def attempt(self, allowed, call):
        """Make a call that must be refused unless `allowed`, and otherwise is one step for undo."""
        if allowed:
            call()
            self.earlier.append(copy.deepcopy(self.groups))
        else:
            with pytest.raises(docman.DocmanError):
                call()
        return allowed

    def present(self, chosen):
        return all(self.texts.get(id) is not None for id in chosen)

    @rule(id=ids, text=texts)
    def add_or_edit(self, id, text):
        added, before = self.collection.add([docman.Document(id, text=text)]), self.texts.get(id)
        assert added == docman.Added(before is None, before not in (None, text), before == text, (id,))
        self.texts[id] = self.last_texts[id] = text

    @rule(id=ids)
    def remove(self, id):
        if id in self.texts:
            assert self.collection.remove([id]) == self.present([id])
            self.texts[id] = None

    @rule(chosen=some_ids, name=names, group=groups, verdict=st.sampled_from(["is", "is", "is not"]))
    def label(self, chosen, name, group, verdict):
        method = self.collection.label if verdict == "is" else self.collection.reject
        if self.attempt(self.present(chosen), lambda: method(chosen, name, group=group)):
            for id in chosen:
                self.groups[group].decide(id, name, verdict)

    @rule(id=ids, group=groups)
    def none_of_these(self, id, group):
        if self.attempt(self.present([id]), lambda: self.collection.label([id], None, group=group)):
            model = self.groups[group]
            model.verdicts |= {(id, name): "is not" for name in model.names}
            model.none.add(id)

    @rule(id=ids, name=st.none() | names, group=groups)
    def unlabel(self, id, name, group):
        model = self.groups[group]
        labeled = {category for other, category in model.verdicts if other == id}
        if name in labeled or (name is None and (labeled or id in model.none)):
            self.attempt(True, lambda: self.collection.unlabel([id], name, group=group))
            model.drop(lambda other, category, _: other == id and name in (None, category))
            model.none.discard(id)

    @rule(name=names, new=names, group=groups)
    def rename(self, name, new, group):
        model = self.groups[group]
        allowed = name in model.names and new not in model.names - {name}
        if (
            self.attempt(allowed, lambda: self.collection.rename_category(name, new, group=group))
            and new != name
        ):
            model.replace(name, new, rejections_too=True)

    @rule(name=names, into=names, group=groups)
    def merge(self, name, into, group):
        model = self.groups[group]
        allowed = name != into and {name, into} <= model.names
        if self.attempt(allowed, lambda: self.collection.merge_category(name, into, group=group)):
            model.merge(name, into)

    @rule(name=names, group=groups)
    def delete(self, name, group):
        model = self.groups[group]
        if self.attempt(name in model.names, lambda: self.collection.delete_category(name, group=group)):
            model.delete(name)

    @rule()
    def undo(self):
        if self.earlier:
            self.collection.undo()
            self.groups = self.earlier.pop()
        else:
            with pytest.raises(docman.NotFoundError):
                self.collection.undo()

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
            rebuilt.add(docman.Document(id, text=self.last_texts[id]) for id in reversed(self.texts))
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
    options = settings(
        max_examples=100 if LONG else 6,
        stateful_step_count=40 if LONG else 30,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Machine(_templates / "empty"), settings=options)
