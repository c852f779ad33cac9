"""A session's report: one HTML file that needs nothing else, for someone who was not there."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import accumulate

from docman.display import counted, interval, percent
from docman.labels import opinions
from docman.reports import Html, Series, facts, heading, line_plot, page, paragraph, table
from docman.store import sessions
from docman.types.sessions import Answer, Border, SessionStatus
from docman.workflow.finding.captions import captions
from docman.workflow.sessions import answers, draws, handle, offering, progress, report_counts, words
from docman.workflow.sessions.advice import ended_at_border
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import SessionState, session_state
from docman.workspace import rows

DEFINING_WORDS = 25
UNREAD_HITS_LISTED = 50  # for each query
_REASONS = {
    "ranked": "Offered by the ranking",
    "exploring": "Offered from another region",
    "sample": "Sampled around the border",
    "skipped": "Skipped at first",
    "picked": "Picked by a reviewer, or imported",
}
_QUERY_KINDS = {
    "query": "Starting query",
    "description": "Description",
    "within": "Scope",
    "search": "Search",
}


def report(session: Handle, recall: float | None, confidence: float | None) -> str:
    status, state = progress.status(session, recall, confidence), session_state(session)
    read = answers.answers(session, copies=False)
    parts = [
        paragraph(status.advice),
        *_reviewers(state, status, read),
        *_flow(state, status),
        *(_border(status, status.border) if status.border else []),
        *_evidence(state, status),
        *_reading(read),
        *_queries(state),
        heading("Defining words"),
        paragraph(", ".join(words.defining_words(session, DEFINING_WORDS)) or "None yet."),
        *_documents(session, read),
    ]
    return page(f"Session: {status.name}", parts)


def _reviewers(state: SessionState, status: SessionStatus, read: list[Answer]) -> list[Html]:
    workspace = state.session.workspace
    with workspace.database.read() as db:
        started, finished = sessions.period(db, state.session.category)
    about = {
        "Started": _moment(started),
        "Finished": _moment(finished) if finished else "not yet",
        "This report": _moment(datetime.now(UTC)),
        "Scope": status.within or "the whole collection",
    }
    by_reviewer = defaultdict(list)
    for answer in read:
        by_reviewer[answer.who].append(answer)
    work = [
        (
            who,
            f"{len(given):,}",
            f"{sum(answer.relevant for answer in given):,}",
            _moment(min(answer.at for answer in given)),
            _moment(max(answer.at for answer in given)),
        )
        for who, given in by_reviewer.items()
    ]
    parts = [heading("Who and when"), facts(about)]
    if work:
        parts.append(table(["Reviewer", "Read first", "Included", "From", "Until"], work, numbers=[1, 2]))
    agreements = opinions.agreement(workspace, state.name, status.group)
    parts += [paragraph(agreement.line) for agreement in agreements]
    if any(agreement.agreed < agreement.documents for agreement in agreements):
        parts.append(table(["Id", "What each said"], _disagreements(state, read)))
    return parts


def _disagreements(state: SessionState, read: list[Answer]) -> list[tuple[str, str]]:
    heard = defaultdict(list)
    for opinion in opinions.opinions(state.session.workspace, [one.id for one in read], state.session.group):
        heard[opinion.id].append(opinion)
    return [
        (id, "; ".join(opinion.line for opinion in said))
        for id, said in heard.items()
        if len({opinion.said for opinion in said}) > 1
    ]


def _flow(state: SessionState, status: SessionStatus) -> list[Html]:
    flow = report_counts.flow(state)
    steps = [
        ("Records identified", flow.records, True),
        ("Removed as outside the scope", flow.outside_scope, bool(status.within)),
        ("Removed as duplicates", flow.duplicates, True),
        ("Records to screen", flow.distinct, True),
        (
            "Removed as labelled with another category",
            flow.in_other_categories,
            bool(flow.in_other_categories),
        ),
        ("Read", flow.included + flow.excluded, True),
        ("– of those, included", flow.included, True),
        ("– of those, excluded", flow.excluded, True),
        ("Accepted unread", flow.accepted, bool(flow.accepted)),
        ("Unread", flow.unread, True),
        ("– of those, skipped or passed over", status.skipped, bool(status.skipped)),
    ]
    sources = [(source, f"{count:,}") for source, count in report_counts.sources(state)]
    return [
        heading("Sources"),
        table(["Source", "Records"], sources, numbers=[1]) if sources else paragraph("None."),
        heading("Counts for a PRISMA flow diagram"),
        table(
            ["Step", "Records"], [(step, f"{count:,}") for step, count, shown in steps if shown], numbers=[1]
        ),
        paragraph(
            "Duplicates are exact copies, and records joined into one document. They share its answer, "
            "and the counts and lists below leave them out."
        ),
    ]


def _border(status: SessionStatus, border: Border) -> list[Html]:
    figures = {
        "Accepted unread": f"{border.cut:,}",
        "Samples that judge them": f"{border.sampled:,}",
        "Precision of the accepted": interval(border.precision),
        "Recall of the included and the accepted": interval(border.recall),
    }
    explanation = (
        "The unread documents were ranked, and those above a cut accepted. The figures come from curves fitted "
        f"to random samples around the cut, with intervals at {percent(status.confidence)} confidence."
    )
    if not border.sampled:
        explanation = "No sample was answered, so these figures are little more than a guess."
    return [heading("The border"), facts(figures), paragraph(explanation)]


def _evidence(state: SessionState, status: SessionStatus) -> list[Html]:
    evidence = {
        "Target": f"{percent(status.target)} recall, with {percent(status.confidence)} confidence",
        "Target shown": "yes" if status.can_stop else "no",
    }
    if status.remaining is not None:
        evidence["Members unread, estimated"] = f"{status.remaining:,}"
    evidence["Members unread, at most"] = f"{status.most_remaining:,}"
    evidence["Recall that can be claimed"] = percent(status.recall)
    if ended_at_border(status):
        return [heading("Evidence for stopping"), facts(evidence)]

    drawn = draws.draws_of(state).every
    evidence["Recall that is proven"] = percent(status.proven_recall)
    evidence["Probably done"] = "yes" if status.likely_done else "no"
    evidence["Answers that count as evidence"] = f"{int(drawn.answered.sum()):,}"
    evidence["Read since the last find"] = f"{status.since_last_find:,}"
    if status.more_reads:
        evidence["More to read to show the target"] = f"about {status.more_reads:,}"
    explanation = (
        "Only documents that the ranking offered count as evidence, in the order offered. One that was skipped or "
        "passed over counts as a missing member, and every answer is taken as right. The claimed recall rests on "
        "how the finds have thinned out. The proven one assumes only that the ranking is no worse than chance."
    )
    return [heading("Evidence for stopping"), facts(evidence), paragraph(explanation)]


def _reading(read: list[Answer]) -> list[Html]:
    came_up = Counter(answer.reason for answer in read)
    included = Counter(answer.reason for answer in read if answer.relevant)
    by_reason = [
        (_REASONS[reason], f"{count:,}", f"{included[reason]:,}") for reason, count in came_up.most_common()
    ]
    finds = [0, *accumulate(int(answer.relevant) for answer in read)]
    return [
        heading("Finds against reads"),
        line_plot([Series("found", range(len(finds)), finds)], "Documents read", "Members found"),
        table(["How it came up", "Read", "Included"], by_reason, numbers=[1, 2]),
    ]


def _queries(state: SessionState) -> list[Html]:
    if not state.queries:
        return [heading("Queries"), paragraph("None.")]
    lines, unread_hits = [], {}
    for query in state.queries:
        hits = report_counts.query_hits(state, query)
        counts = [""] * 5
        if hits:
            numbers = hits.total, hits.included, hits.excluded, hits.accepted, len(hits.unread)
            counts = [f"{number:,}" for number in numbers]
        lines.append((_moment(query.at), _QUERY_KINDS[query.kind], query.text, *counts))
        if hits and len(hits.unread):
            unread_hits[query.text] = hits.unread
    parts = [
        heading("Queries"),
        table(
            ["When", "Kind", "Text", "Hits", "Included", "Excluded", "Accepted", "Unread"],
            lines,
            numbers=range(3, 8),
        ),
    ]
    if unread_hits:
        parts.append(heading("Unread hits of the queries"))
    for text, unread in unread_hits.items():
        listed = state.scope.shown_as[unread[:UNREAD_HITS_LISTED]]
        only_best = f", of which these are the best {len(listed)}" if len(listed) < len(unread) else ""
        parts.append(paragraph(f"“{text}” has {counted(len(unread), 'unread hit')}{only_best}:"))
        parts.append(_listing(state.session, rows.ids_of(state.session.workspace, state.snapshot, listed)))
    return parts


def _documents(session: Handle, read: list[Answer]) -> list[Html]:
    notes = handle.notes_by_id(session)
    finds = {answer.id: (f"{place:,}", answer.who) for place, answer in enumerate(read, 1) if answer.relevant}
    accepted = [one.id for one in answers.members(session) if one.accepted]
    skipped = [hit.id for hit in offering.skipped_hits(session)]
    listed = {*finds, *accepted, *skipped}
    parts = [
        heading("Documents found"),
        _listing(session, list(finds), notes, finds) if finds else paragraph("None yet."),
    ]
    for title, ids in (
        ("Documents accepted unread", accepted),
        ("Documents skipped or passed over", skipped),
        ("Notes on other documents", [id for id in notes if id not in listed]),
    ):
        if ids:
            parts += [heading(title), _listing(session, ids, notes)]
    return parts


def _listing(
    session: Handle,
    ids: Sequence[str],
    notes: Mapping[str, str] | None = None,
    read_as: Mapping[str, tuple[str, str]] | None = None,
) -> Html:
    """A table of documents. A column that would be empty throughout is left out."""
    shown = captions(session.workspace, ids, guesses=False)
    columns = {
        "Read as": [read_as[id][0] for id in ids] if read_as else [],
        "Id": list(ids),
        "Title": [caption.heading for caption in shown],
        "Sender": [caption.sender for caption in shown],
        "Date": [str(caption.date or "") for caption in shown],
        "Read by": [read_as[id][1] for id in ids] if read_as else [],
        "Note": [notes.get(id, "") for id in ids] if notes else [],
    }
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    return table(list(filled), zip(*filled.values(), strict=True), numbers=[0] if read_as else [])


def _moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
