"""What the terminal shows of sessions."""

from collections.abc import Sequence

from docman import DEFAULT_GROUP, Border, Collection, Estimate, Session, SessionStatus
from docman.cli.terminal.output import console, one_line, print_table, remark, say
from docman.display import counted, steady_remaining
from docman.wording import command


def progress_line(status: SessionStatus) -> str:
    parts = [f"{status.found:,} found in {status.read:,} read"]
    if status.accepted:
        parts.append(f"{status.accepted:,} accepted")
    if status.skipped:
        parts.append(f"{status.skipped:,} skipped")
    if (remaining := steady_remaining(status)) is not None:
        parts.append(f"about {remaining:,} to find")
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
            "?" if status.remaining is None else status.remaining,
            _state(collection, status),
        )
        for status in sessions
    ]
    print_table(["Session", "Found", "Read", "Accepted", "To find", "State"], rows)


def _state(collection: Collection, status: SessionStatus) -> str:
    if status.added_since:
        caught = collection.session(status.name, group=status.group).caught()
        return f"finished; caught {len(caught):,} of {status.added_since:,} added since"
    if status.finished:
        return "finished"
    if status.can_stop:
        return "can stop"
    return "open" if status.more_reads is None else f"about {status.more_reads:,} more to read"


def print_details(session: Session, status: SessionStatus) -> None:
    say(one_line(progress_line(status)))
    say(status.advice)
    if status.found and status.most_remaining < status.unread:
        say(
            f"Of {status.unread:,} unread, at most {counted(status.most_remaining, 'is a member', 'are members')}. "
            f"Proven without trust in the ranking: {int(100 * status.proven_recall)}% recall."
        )
    for query in session.queries():
        say(one_line(f"{query.kind.capitalize()}: {query.text}"))
    if words := session.defining_words():
        console().print(one_line(f"Defining words: {', '.join(words)}"))
    if caught := session.caught():
        listing = command("sessions", status.group, status.name, "--caught")
        say(f"Caught {len(caught):,} since the finish: `{listing}` lists them.")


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
        say(f"precision {_interval(border.precision)}, recall {_interval(border.recall)}")
    else:
        say("Nothing lies above the cut, so there is nothing to accept. Read on, or move the cut.")


def _interval(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"
