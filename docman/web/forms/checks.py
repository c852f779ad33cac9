"""Forms that answer a sheet of checks, and accept a category's suggestions."""

from docman import DEFAULT_GROUP, Collection, Label, is_group_of_tags
from docman.display import counted
from docman.errors import InputError
from docman.web import shown
from docman.web.forms import naming
from docman.web.forms.submission import Outcome, form


class SheetAnswers(naming.CategoryFields):
    """The first three lists have an entry for each line of the sheet. `wrong` and `unsure` hold line numbers."""

    id: list[str]
    guess: list[int]
    typed: list[str]
    wrong: list[int]
    unsure: list[int]
    drawn_from: str | None = None  # the key of the suggestions of `category`, if those were checked


class Acceptance(naming.CategoryFields):
    offered: str  # the key of the suggestions that were listed
    ids: list[str]  # those to leave out


@form("/checks")
def answer_checks(collection: Collection, fields: SheetAnswers) -> Outcome:
    labels: dict[str, str] = {}
    rejections: dict[str, str] = {}
    categories = collection.categories(group=fields.group)
    names, right, unsure = [one.name for one in categories], 0, set[str]()
    of_tags = is_group_of_tags(fields.group, collection.groups())
    # A line's document opens in another tab, where it may have been labelled since.
    standing = collection.labels(fields.id, group=fields.group or DEFAULT_GROUP)
    overtaken = 0
    for line, (id, number, typed) in enumerate(zip(fields.id, fields.guess, fields.typed, strict=False)):
        guess = naming.numbered(categories, number).name
        if typed.strip():
            labels[id] = naming.checked(typed, [*names, *labels.values()], fields)
            if of_tags and labels[id] != guess:  # one tag does not rule another out
                rejections[id] = guess
        elif line in fields.unsure:
            unsure.add(id)
        elif line in fields.wrong:
            rejections[id] = guess
        elif any(label.id == id and _rules_out(label, guess, of_tags) for label in standing):
            overtaken += 1
        else:
            labels[id] = guess
        right += labels.get(id) == guess
    checked = naming.existing(collection, fields).name if fields.drawn_from else None
    drawn_from = shown.recall(fields.drawn_from).ids if fields.drawn_from else ()
    collection.answer_checks(labels, rejections, group=fields.group)

    collection.skip(sorted(unsure), group=fields.group)  # or those at the end would pass for unseen
    answered = len(labels | rejections)
    text = f"{counted(answered, 'check')} saved: {right:,} right and {answered - right:,} wrong"
    remarks: tuple[str, ...] = ()
    if unsure:
        remarks += (f"{len(unsure):,} left open, which count as wrong until they are answered.",)
    if overtaken:
        remarks += (f"{counted(overtaken, 'document')} had been labelled otherwise meanwhile, which stays.",)
    if checked is None:
        return Outcome(text, remarks, path="/", query={"group": fields.group})
    covered = shown.remember(checked, (id for id in drawn_from if id not in unsure))
    query = {"category": checked, "checked": covered, "group": fields.group}
    return Outcome(text, remarks, path="/accept", query=query)


def _rules_out(label: Label, guess: str, of_tags: bool) -> bool:
    if label.category == guess:
        return label.verdict == "is not"
    return label.verdict == "none" or (label.verdict == "is" and not of_tags)


@form("/accept")
def accept(collection: Collection, fields: Acceptance) -> Outcome:
    name = naming.existing(collection, fields).name
    # Another tab may have decided on some of them since.
    wanted = set(shown.recall(fields.offered).ids) - set(fields.ids)
    ids = [id for id in collection.suggestions(name, group=fields.group, sample=0).ids if id in wanted]
    if not ids:
        raise InputError("None of these suggestions is left to accept.")
    collection.accept(name, ids, group=fields.group)
    return Outcome(path="/", query={"group": fields.group})
