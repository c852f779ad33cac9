"""What the terminal shows of sorting: a group's status, and why a document is where it is."""

from dataclasses import astuple

from docman import STATUSES, Explanation, GroupStatus, Precision, WordWeight
from docman.cli.terminal.output import console, one_line, print_table, remark, say
from docman.display import counted, moment, precision_range, precision_sentence
from docman.wording import command

ROUNDS_SHOWN = 8

_LEAST_LEAD_SHOWN = 0.005


def print_categories(status: GroupStatus) -> None:
    rows = [
        (one.name, *astuple(one.counts)[:-1], precision_range(one.precision)) for one in status.categories
    ]
    if status.kind == "exclusive" or len(rows) > 1:
        rows.append(("(all)", *astuple(status.counts)[:-1], precision_range(status.precision)))
    headers = ["Tag" if status.kind == "tags" else "Category", *map(str.capitalize, STATUSES[:-1]), "Right"]
    print_table(headers, rows)
    what = "no tag" if status.kind == "tags" else "no category"
    say(f"\n{status.counts.unrelated:,} of {counted(status.documents, 'document')} unrelated: near {what}.")


def print_precision(precision: Precision, which: str) -> None:
    say(precision_sentence(precision, which))


def print_promise(status: GroupStatus) -> None:
    counts, precision, promised = status.counts, status.precision, f"{100 * status.promised:g}%"
    if precision:
        which = f"the {counts.filed:,} filed" if counts.filed else f"the {counts.suggested:,} suggestions"
        print_precision(precision, which)
    sheet = f"`{command('checks', status.group)}`"
    if status.open_checks:
        checks = counted(status.open_checks, "check")
        say(f"Skipped or passed over, and taken as wrong until answered: {checks}. See {sheet}.")
    if status.unproven_newcomers:
        newcomers = counted(status.unproven_newcomers, "suggestion")
        say(f"Unlike the checked documents, and waiting for checks of their own: about {newcomers}.")
    if counts.filed or not counts.suggested:
        return
    outlook = f"That is not in sight yet: `{command('review', status.group)}` teaches it more."
    if status.answers_needed:
        outlook = f"That takes about {status.answers_needed:,} more checks if they go well: {sheet}."
    say(f"Nothing is filed until random checks show that {promised} of it is right.\n{outlook}")


def print_rounds(status: GroupStatus) -> None:
    if len(status.rounds) > 1:
        say()
        rows = [
            (moment(one.at), one.labeled, one.filed, precision_range(one.precision))
            for one in status.rounds[-ROUNDS_SHOWN:]
        ]
        print_table(["Round", "Labeled", "Filed", "Right"], rows)


def remark_on_next_steps(status: GroupStatus) -> None:
    counts = status.counts
    if counts.ambiguous or counts.suggested or counts.unrelated:
        remark(f"To answer the most useful questions: `{command('review', status.group)}`")
    if counts.suggested:
        remark(
            f"To check a category's suggestions and take them: `{command('accept', status.group, 'CATEGORY')}`"
        )


def print_explanation(reasons: Explanation) -> None:
    category, rival = (one_line(name or "none of these") for name in (reasons.category, reasons.rival))
    say(f"{one_line(reasons.id)}: {category} {'leads' if reasons.score >= 0 else 'trails'} {rival}")
    for view in reasons.views:
        if abs(view.lead) >= _LEAST_LEAD_SHOWN:
            say(f"  {view.lead:+.2f}  {one_line(view.reason)}")
    say(f"  {reasons.score:+.2f}  in all")
    for name, words in ((category, reasons.words_for), (rival, reasons.words_against)):
        console().print(f"Words for {name}: {_listed(words)}")
    if reasons.examples:
        say("\nNearest labelled examples")
        rows = [
            (one.category or "none of these", one.id, f"{one.similarity:.2f}", f"{one.title:.50}")
            for one in reasons.examples
        ]
        print_table(["Category", "Id", "Similarity", "Title"], rows)


def _listed(words: tuple[WordWeight, ...]) -> str:
    return ", ".join(f"{one_line(one.word)} {abs(one.weight):.3f}" for one in words) or "none"
