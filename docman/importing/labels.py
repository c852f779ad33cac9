"""Labels that come with files: from a column, or from the folders that the files lie in."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from docman.errors import InputError
from docman.importing.exported import GuessedCells, PlacedFiles
from docman.importing.walking import FoundFile, is_in_maildir
from docman.labels import copies, labeling
from docman.readers.source import Record
from docman.readers.tables import ASREVIEW_COLUMNS, label_fields
from docman.store import Connection, categories, documents, history, joins, labels, sources
from docman.store.categories import Catalogue
from docman.store.labels import Change, Decision
from docman.types.files import ImportedLabels
from docman.types.labels import DEFAULT_GROUP
from docman.workspace import Workspace

_ANSWERS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "-1": None}
_SEVERAL = re.compile(r"[;|\n]")
_WRITTEN_LIST = re.compile(r"""\[(\s*(['"]).*\2\s*)?\]""")


@dataclass
class ProposedLabels:
    """For each document key, the names of categories and whether it is in them."""

    answers: dict[int, dict[str, bool]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


class LabelColumn:
    """Collects a column's values, since only all of them together show whether they are names or yes and no."""

    def __init__(self, heading: str, category: str | None) -> None:
        self._heading, self._names = heading, label_fields(heading)
        self._category = category and categories.clean_name(category)
        self._values: defaultdict[str, dict[str, dict[int, Any]]] = defaultdict(dict)
        self._others: dict[str, Any] = {}
        self._guesses = GuessedCells()

    def read(self, key: int, record: Record) -> None:
        if record.line is not None:
            columns = self._values[record.file]
            for name in self._names:
                if name in record.metadata:
                    self._guesses.read(key, record, name)
                    columns.setdefault(name, {})[key] = record.metadata[name]
            if not columns:
                self._others |= record.metadata

    def proposed(self, are_tags: bool) -> ProposedLabels:
        proposed, guesses = ProposedLabels(), self._guesses.keys()
        columns: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        for in_file in self._values.values():
            for name in [name for name in self._names if name in in_file][:1]:
                columns[name] |= {key: value for key, value in in_file[name].items() if key not in guesses}
        if not columns:
            others = f" Those that do: {', '.join(self._others)}." if self._others else ""
            proposed.problems.append(f"No table has a column '{self._heading}' that holds anything.{others}")
        if guesses:
            proposed.problems.append(
                f"{len(guesses):,} rows of a docman export were left unlabelled, since no person had labelled "
                "them. Set the status beside those that you have checked to labeled, and add again."
            )
        for name, values in columns.items():
            spelt = {key: _answer_text(value) for key, value in values.items()}
            kinds = set(spelt.values())
            is_screening = name in ASREVIEW_COLUMNS or self._heading.lower() == "asreview"
            # -1, 0 and 1 are three categories, unless the column is known to be about one.
            is_scale = "-1" in kinds and not is_screening and not self._category
            if kinds <= _ANSWERS.keys() and not is_scale:
                category = self._category or ("relevant" if name in ASREVIEW_COLUMNS else self._heading)
                # ASReview writes -1 for a paper that was not read. Beside 1 alone, it means no.
                answers = _ANSWERS | ({"-1": False} if kinds == {"-1", "1"} and not is_screening else {})
                unanswered = 0
                for key, text in spelt.items():
                    if (answer := answers[text]) is not None:
                        proposed.answers[key] = {category: answer}
                    unanswered += answer is None
                if unanswered and not is_screening:
                    proposed.problems.append(
                        f"{unanswered:,} rows with -1 in the column {name} were left unlabelled, since it is "
                        "neither yes nor no. For a category of each value, leave --category out."
                    )
            elif self._category or name in ASREVIEW_COLUMNS:
                odd = next(values[key] for key, text in spelt.items() if text not in _ANSWERS)
                proposed.problems.append(
                    f"The column {name} holds {odd!r:.60}, which is not 1, 0, yes or no."
                )
            else:
                proposed.answers |= {
                    key: dict.fromkeys(cell_names(value, are_tags), True) for key, value in values.items()
                }
        return proposed


def _answer_text(value: Any) -> str:
    """A cell as `_ANSWERS` spells it. pandas writes 1.0 into a column that has empty cells."""
    return re.sub(r"(?<=\d)[.,]0$", "", str(value).lower())


def cell_names(value: Any, are_tags: bool) -> list[str]:
    if isinstance(value, list):
        return value
    if _WRITTEN_LIST.fullmatch(text := str(value)):  # As pandas writes a list into a cell.
        return [name for _, name in re.findall(r"""(['"])(.+?)\1""", text)]
    names = re.split(_SEVERAL if _SEVERAL.search(text) else ",", text) if are_tags else [text]
    return [name for name in names if name.strip()]


def folder_names(found: Collection[FoundFile]) -> dict[str, str]:
    """The category of each file: the first folder below the one named, or that one if it has no others."""
    folders = {one.path: one.folders[: -1 if is_in_maildir(one.path) else None] for one in found}
    divided = {names[0] for names in folders.values() if len(names) > 1}
    return {
        path: names[:2][-1].removeprefix(".")
        for path, names in folders.items()
        if len(names) > 1 or (names and names[0] not in divided)
    }


def from_folders(db: Connection, found: Collection[FoundFile], file_ids: Mapping[str, int]) -> ProposedLabels:
    names = folder_names(found)
    guesses = PlacedFiles(db).guesses(names)
    by_file = {file_ids[path]: name for path, name in names.items() if path not in guesses}
    present = (
        known
        for known in sources.by_files(db, by_file)
        if not known.gone and (known.joined or not known.removed)
    )
    proposed = ProposedLabels({known.key: {by_file[known.file_id]: True} for known in present})
    if guesses:
        proposed.problems.append(
            f"{len(guesses):,} files were left unlabelled, since docman and no person chose their folders. "
            "Move those that you have checked into a category's own folder, and add again."
        )
    elif not proposed.answers:
        proposed.problems.append("No document lies in a folder that could name its category.")
    return proposed


def apply(workspace: Workspace, proposed: ProposedLabels, group: str | None, origin: str) -> ImportedLabels:
    """Record what is new among the labels, as one action. A person's decisions stand."""
    with workspace.database.write() as db:
        known = categories.catalogue(db, categories.ensure_group(db, group or DEFAULT_GROUP))
        answers, problems = _usable(_on_joined_documents(db, proposed, known), known)
        # A person's decision holds for the exact copies that share it.
        givers = copies.givers_of(db, known, answers)
        by_people = sources.labeled_by_people(db, known.group.id, givers.values())
        deciding = {key: givers[key] if givers.get(key) in by_people else key for key in answers}
        standing = labels.decisions_of(db, known, deciding.values())
        ids: dict[str, int | None] = {name: id for id, name in known.names.items()}
        differing = {
            key: given
            for key, given in answers.items()
            if not _already_holds(given, standing.get(deciding[key]), ids)
        }
        decided = sources.labeled_by_people(db, known.group.id, (deciding[key] for key in differing))
        new = {
            key: given
            for key, given in differing.items()
            if not _person_has_decided(given, decided.get(deciding[key], set()), ids, known)
        }
        created = [
            name
            for name in dict.fromkeys(name for given in new.values() for name in given)
            if name not in ids
        ]
        if new:
            action = history.begin(db, workspace.who, "label", f"{len(new):,} labelled from {origin}")
            for name in created:
                known, ids[name] = labeling.with_category(db, action, known, name)
            changes = [
                Change(key, "is" if answer else "is not", ids[name])
                for key, given in new.items()
                for name, answer in given.items()
            ]
            copies.record(db, action, known, changes, origin="import")
    kept = len(differing) - len(new)
    return ImportedLabels(len(new), len(answers) - len(differing), kept, tuple(created), tuple(problems))


def _on_joined_documents(db: Connection, proposed: ProposedLabels, known: Catalogue) -> ProposedLabels:
    """The labels of records that are joined go to their one document, unless they contradict each other."""
    answers, contradicting = dict(proposed.answers), set()
    for key, target in joins.targets(db, proposed.answers).items():
        given, others = answers.pop(key), answers.get(target, {})
        answers[target] = others | given
        are_rivals = known.group.exclusive and others and given.keys() != others.keys()
        if are_rivals or any(others.get(name, answer) != answer for name, answer in given.items()):
            contradicting.add(target)
    if not contradicting:
        return ProposedLabels(answers, proposed.problems)
    problem = (
        f"{len(contradicting):,} papers were left unlabelled, since their records have different labels, such as "
        f"{documents.ids_of(db, [min(contradicting)])[0]}. Label or split them."
    )
    agreed = {key: given for key, given in answers.items() if key not in contradicting}
    return ProposedLabels(agreed, [*proposed.problems, problem])


def _usable(proposed: ProposedLabels, known: Catalogue) -> tuple[dict[int, dict[str, bool]], list[str]]:
    problems, cleaned = list(proposed.problems), {}
    for name in dict.fromkeys(name for given in proposed.answers.values() for name in given):
        try:
            cleaned[name] = categories.clean_name(name)
        except InputError as error:
            problems.append(str(error))
    answers = {
        key: usable
        for key, given in proposed.answers.items()
        if (usable := {cleaned[name]: answer for name, answer in given.items() if name in cleaned})
    }
    if known.group.exclusive and (several := [key for key, given in answers.items() if len(given) > 1]):
        problems.append(
            f"{len(several):,} documents have several labels and were left unlabelled. "
            "Add again with --tag to import the column as tags."
        )
        answers = {key: given for key, given in answers.items() if len(given) == 1}
    return answers, problems


def _already_holds(
    given: Mapping[str, bool], standing: Decision | None, ids: Mapping[str, int | None]
) -> bool:
    return standing is not None and all(
        ids.get(name) in (standing.members if answer else standing.rejected) for name, answer in given.items()
    )


def _person_has_decided(
    given: Mapping[str, bool], decided: set[int | None], ids: Mapping[str, int | None], known: Catalogue
) -> bool:
    """`decided` are the categories on which a person has spoken; None stands for all."""
    if known.group.exclusive:
        return bool(decided)
    return None in decided or any(ids.get(name, -1) in decided for name in given)
