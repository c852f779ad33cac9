"""What the terminal shows of sessions."""

from collections.abc import Sequence

from docman import DEFAULT_GROUP, Border, Collection, Session, SessionDocument, SessionStatus
from docman.cli.terminal.output import console, one_line, print_json, print_table, remark, say
from docman.display import counted, interval, percent
from docman.wording import command


def progress_line(status: SessionStatus) -> str:
    parts = [f"{status.found:,} found in {status.read:,} read"]
    if status.accepted:
        parts.append(f"{status.accepted:,} accepted")
    if status.skipped:
        parts.append(f"{status.skipped:,} skipped")
    if status.likely_done and not status.finished:
        parts.append("can stop" if status.can_stop else "probably done")
    return f"{status.name}: {', '.join(parts)}"


def print_sessions(collection: Collection, sessions: Sequence[SessionStatus]) -> None:
    if not sessions:
        remark("There is no session yet. Start one with `docman isolate NAME --query WORDS`.")
        return
    rows = [
        (
            status.name if status.group == DEFAULT_GROUP else f"{status.name} ({status.group})",
            status.found,
            status.read,
            status.accepted,
            status.unread,
            _state(collection, status),
        )
        for status in sessions
    ]
    print_table(["Session", "Found", "Read", "Accepted", "Unread", "State"], rows)


def _state(collection: Collection, status: SessionStatus) -> str:
    if status.added_since:
        caught = collection.session(status.name, group=status.group).caught()
        return f"finished; caught {len(caught):,} of {status.added_since:,} added since"
    if status.finished:
        return "finished"
    if status.can_stop:
        return "can stop"
    return "probably done" if status.likely_done else "open"


def print_details(session: Session, status: SessionStatus) -> None:
    say(one_line(progress_line(status)))
    say(status.advice)
    if status.within:
        say(one_line(f"Within: {status.within}"))
    if status.remaining is not None and status.unread:
        say(
            f"Members among the {status.unread:,} unread: about {status.remaining:,}, and at most "
            f"{status.most_remaining:,} with {percent(status.confidence)} confidence."
        )
    if status.proven_recall >= 0.01 and status.unread:
        say(f"Proven without trust in the ranking: {percent(status.proven_recall)} recall.")
    for query in session.queries():
        if query.kind != "within":
            say(one_line(f"{query.kind.capitalize()}: {query.text}"))
    if words := session.defining_words():
        console().print(one_line(f"Defining words: {', '.join(words)}"))
    if caught := session.caught():
        listing = command("sessions", status.group, status.name, "--caught")
        say(f"Caught {len(caught):,} since the finish: `{listing}` lists them.")


def print_documents(documents: Sequence[SessionDocument], *, as_json: bool) -> None:
    if as_json:
        print_json(documents)
    elif documents:
        rows = [(one.id, one.title, "accepted" if one.accepted else "found", one.note) for one in documents]
        print_table(["Id", "Title", "How", "Note"], rows)
    else:
        remark("Nothing is found yet.")


def print_border(session: Session, border: Border) -> None:
    """The ranked list at a few places and on both sides of the cut, then what the cut is worth."""
    cut = border.cut
    wanted = {0, cut // 4, cut // 2, 3 * cut // 4, *range(cut - 3, cut + 3), 3 * cut // 2, 2 * cut}
    rows: list[tuple[object, ...]] = []
    for rank in sorted(rank for rank in wanted if 0 <= rank < border.unread):
        if rank == cut:
            rows.append(("", "", "── the cut ──"))
        for hit in session.ranked(1, offset=rank):
            rows.append((rank + 1, hit.id, f"{one_line(hit.title or hit.snippet):.56}"))
    say()
    print_table(["Rank", "Id", "Title"], rows)
    moved = "proposed" if cut == border.proposed else f"proposed: {border.proposed:,}"
    say(f"\nCut after {cut:,} of {border.unread:,} unread ({moved}), by {counted(border.sampled, 'sample')}:")
    if cut:
        say(f"precision {interval(border.precision)}, recall {interval(border.recall)}")
    else:
        say("Nothing lies above the cut, so there is nothing to accept. Read on, or move the cut.")
