"""A session's report: one HTML file that needs nothing else."""

from collections import Counter
from itertools import accumulate

from docman.reports import Html, Series, facts, heading, line_plot, page, paragraph, table
from docman.store import sessions
from docman.types.sessions import Answer, SessionStatus
from docman.workflow.sessions import progress, words
from docman.workflow.sessions.handle import Handle, notes
from docman.workflow.sessions.progress import percent

DEFINING_WORDS = 25
_REASONS = {
    "ranked": "Offered by the ranking",
    "exploring": "Offered from another region",
    "sample": "Sampled around the border",
    "skipped": "Skipped at first",
    "picked": "Picked by the user",
}


def report(session: Handle, recall: float | None, confidence: float | None) -> str:
    status, answers = progress.status(session, recall, confidence), progress.answers(session)
    with session.workspace.database.read() as db:
        queries = sessions.queries_of(db, session.category)
    asked = [(f"{query.at:%Y-%m-%d %H:%M} UTC", query.kind, query.text) for query in queries]
    found = [(at, one.id, one.title, one.note) for at, one in enumerate(answers, 1) if one.relevant]
    found_ids = {id for _, id, _, _ in found}
    other_notes = [(id, note) for id, note in notes(session).items() if id not in found_ids]
    parts = [
        paragraph(status.advice),
        heading("Queries"),
        table(["When", "Kind", "Text"], asked) if asked else paragraph("None."),
        heading("Counts"),
        *_counts(status, answers),
        heading("Finds against reads"),
        _curve(answers),
        heading("Evidence for stopping"),
        *_evidence(status),
        heading("Defining words"),
        paragraph(", ".join(words.defining_words(session, DEFINING_WORDS)) or "None yet."),
        heading("Documents found"),
        table(["Read as", "Id", "Title", "Note"], found, numbers=[0]) if found else paragraph("None yet."),
    ]
    if other_notes:
        parts += [heading("Notes on other documents"), table(["Id", "Note"], other_notes)]
    return page(f"Session: {status.name}", parts)


def _counts(status: SessionStatus, answers: list[Answer]) -> list[Html]:
    counts = {
        "Found": status.found,
        "Read": status.read,
        "Unread": status.unread,
        "Of those, skipped": status.skipped,
        "Accepted unread": status.accepted,
    }
    read = Counter(answer.reason for answer in answers)
    found = Counter(answer.reason for answer in answers if answer.relevant)
    by_reason = [
        (_REASONS[reason], f"{count:,}", f"{found[reason]:,}") for reason, count in read.most_common()
    ]
    return [
        facts({name: f"{count:,}" for name, count in counts.items()}),
        table(["How it came up", "Read", "Found"], by_reason, numbers=[1, 2]),
    ]


def _curve(answers: list[Answer]) -> Html:
    finds = [0, *accumulate(int(answer.relevant) for answer in answers)]
    return line_plot([Series("found", range(len(finds)), finds)], "Documents read", "Members found")


def _evidence(status: SessionStatus) -> list[Html]:
    evidence = {
        "Target": f"{percent(status.target)} recall, with {percent(status.confidence)} confidence",
        "Target reached": "yes" if status.can_stop else "no",
        "More to read, estimated": "unknown" if status.more_reads is None else f"{status.more_reads:,}",
        "Read since the last find": f"{status.since_last_find:,}",
        "Members unread, estimated": "unknown" if status.remaining is None else f"{status.remaining:,}",
        "Members unread, at most": f"{status.most_remaining:,}",
        "Recall that can be claimed": percent(status.recall),
        "Recall that is proven": percent(status.proven_recall),
    }
    explanation = (
        "Only documents that the ranking offered count as evidence, and every answer is taken as right. "
        "The claimed recall rests on how the finds have thinned out. The proven one assumes only that "
        "the ranking is no worse than chance. Neither covers documents that were accepted unread."
    )
    return [facts(evidence), paragraph(explanation)]
