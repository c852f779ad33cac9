"""Forms that name, describe, rename, merge and delete categories."""

import re

from docman import Collection, GroupKind
from docman.display import counted
from docman.errors import InputError
from docman.web.forms import naming
from docman.web.forms.naming import CategoryFields
from docman.web.forms.submission import Fields, Outcome, form


class NewCategories(CategoryFields):
    """`names` were typed. The other lists have an entry for each topic shown, but `taken` for the ticked alone."""

    names: str = ""
    kind: GroupKind | None = None  # of the group, if it is a new one
    topic_name: list[str]
    topic_words: list[str]
    topic_typed: list[str]
    taken: list[int]


class Description(CategoryFields):
    description: str = ""


class Merge(CategoryFields):
    into: int


@form("/categories")
def add_categories(collection: Collection, fields: NewCategories) -> Outcome:
    wanted = [(name, "") for name in re.split(r"[,;\n]", fields.names)]
    topics = zip(fields.topic_name, fields.topic_words, fields.topic_typed, strict=False)
    for position, (name, words, typed) in enumerate(topics):
        if typed.strip() or position in fields.taken:
            wanted.append((typed.strip() or name, words))
    wanted = [(" ".join(name.split()), words) for name, words in wanted if name.strip()]
    if not wanted:
        raise InputError("Type at least one name, or tick a topic.")
    group = fields.group
    if fields.kind:
        group = naming.checked(group or "", [one.name for one in collection.groups()], fields)
        collection.create_group(group, fields.kind)

    known, descriptions, remarks = naming.names_in(collection, group), dict[str, str](), []
    for name, words in wanted:
        if other := naming.in_another_case(name, known):
            remarks.append(f"There is already “{other}”, so “{name}” was not added.")
        else:  # several topics may be given one name
            name = naming.in_another_case(name, list(descriptions)) or name
            descriptions[name] = f"{descriptions.get(name, '')} {words}".strip()
    if descriptions:
        collection.describe_all(descriptions, group=group)
    added = f"{counted(len(descriptions), 'category', 'categories')} added"
    text = f"{added}: “{'”, “'.join(descriptions)}”" if descriptions else f"{added}."
    return Outcome(text, tuple(remarks), path="/", query={"group": group})


@form("/describe")
def describe(collection: Collection, fields: Description) -> Outcome:
    collection.describe(naming.existing(collection, fields).name, fields.description, group=fields.group)
    return Outcome()


@form("/rename")
def rename(collection: Collection, fields: CategoryFields) -> Outcome:
    old_name = naming.existing(collection, fields).name
    new_name = naming.typed(collection, fields, besides=old_name)
    if new_name != old_name and new_name in naming.names_in(collection, fields.group):
        raise InputError(f"There is already “{new_name}”. Choose another name, or merge the two.")
    collection.rename_category(old_name, new_name, group=fields.group)
    return _to_overview(fields)


@form("/merge")
def merge(collection: Collection, fields: Merge) -> Outcome:
    into = naming.numbered(collection.categories(group=fields.group), fields.into).name
    change = collection.merge_category(naming.existing(collection, fields).name, into, group=fields.group)
    return _to_overview(fields, f"That moved {counted(change.labeled, 'label')}.")


@form("/delete")
def delete(collection: Collection, fields: CategoryFields) -> Outcome:
    change = collection.delete_category(naming.existing(collection, fields).name, group=fields.group)
    return _to_overview(fields, f"That took off {counted(change.labeled, 'label')}.")


def _to_overview(fields: Fields, *remarks: str) -> Outcome:
    return Outcome(remarks=remarks, path="/", query={"group": fields.group})
