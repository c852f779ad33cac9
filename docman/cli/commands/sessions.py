"""Commands that run isolation sessions and report on them."""

from pathlib import Path
from typing import Annotated

import typer

from docman.cli.opening import opened
from docman.cli.options import GroupName, Json, Limit, Tag, chosen_group, group_to_write, read_ids
from docman.cli.report_files import Overwrite, check_report, write_report
from docman.cli.terminal.output import print_hits, print_json, quoted, remark, remark_on_changes
from docman.wording import command

commands = typer.Typer()

Recall = Annotated[float | None, typer.Option(metavar="SHARE", help="The recall to stop at, such as 0.9.")]
Confidence = Annotated[float | None, typer.Option(metavar="SHARE", help="How sure that must be.")]


@commands.command()
def isolate(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The category, new or not.")],
    query: Annotated[
        str | None, typer.Option("--query", "-q", metavar="QUERY", help="Start from this query's matches.")
    ] = None,
    like: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A member; repeatable, or - for a pipe.")
    ] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A sentence on what belongs in the category.")
    ] = None,
    within: Annotated[
        str | None,
        typer.Option(metavar="QUERY", help="Offer and count only this query's matches; * for all again."),
    ] = None,
    border: Annotated[bool, typer.Option("--border", help="Go straight to drawing the border.")] = False,
    recall: Recall = None,
    confidence: Confidence = None,
    group: GroupName = None,
    tag: Tag = False,
) -> None:
    """Pull one category out of the collection, answering yes or no to one document at a time.

    Answers are single keys, or one a line from a pipe. Run it again to resume.
    """
    from docman.cli.isolating.dialogue import Dialogue

    for option, share in (("--recall", recall), ("--confidence", confidence)):
        if share is not None and not 0 < share < 1:
            raise typer.BadParameter(f"{option} must lie between 0 and 1, such as 0.95.")
    with opened(ctx) as collection, group_to_write(collection, group, tag, name) as chosen:
        session = collection.isolate(
            name,
            query=query,
            like=read_ids(like or []),
            description=description,
            within=within,
            group=chosen,
        )
        if opening := session.opening:
            merging = command("category", session.group, "merge", session.name, opening.similar_name or "")
            remark_on_changes(opening, mend=f"quit and run `{merging}`")
        Dialogue(collection, session, recall, confidence).run(border=border)


@commands.command()
def sessions(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Show this session in full.")] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the session's report, as HTML.")
    ] = None,
    overwrite: Overwrite = False,
    caught: Annotated[
        bool, typer.Option("--caught", help="List the likely members added since the session finished.")
    ] = False,
    documents: Annotated[
        bool, typer.Option("--documents", help="List what the session found or accepted.")
    ] = False,
    skipped: Annotated[bool, typer.Option("--skipped", help="List what was skipped or passed over.")] = False,
    recall: Recall = None,
    confidence: Confidence = None,
    group: GroupName = None,
    tag: Tag = False,
    limit: Limit = 0,
    as_json: Json = False,
) -> None:
    """List the isolation sessions with their progress, or show one."""
    from docman.cli.isolating import views

    outputs = sum(map(bool, (report, caught, documents, skipped)))
    if outputs > 1 or (outputs and name is None):
        raise typer.BadParameter(
            "Give a session's name, and one of --report, --caught, --documents, --skipped."
        )
    if report:
        check_report(report, overwrite)
    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag)
        if name is None:
            every = collection.sessions(recall=recall, confidence=confidence)
            listed = [status for status in every if chosen in (None, status.group)][: limit or None]
            if as_json:
                print_json(listed)
            else:
                views.print_sessions(collection, listed)
            return
        session = collection.session(name, group=chosen)
        if report:
            write_report(report, session.report(recall=recall, confidence=confidence), overwrite)
        elif caught:
            if not (hits := session.caught(limit or None)):
                remark(f"Nothing is caught. That takes documents added after finishing {quoted(name)}.")
            print_hits(hits, collection.captions([hit.id for hit in hits], guesses=False), as_json=as_json)
        elif skipped:
            if not (waiting := session.skipped()[: limit or None]):
                remark("Nothing is skipped.")
            print_hits(
                waiting, collection.captions([hit.id for hit in waiting], guesses=False), as_json=as_json
            )
        elif documents:
            views.print_documents(session.documents()[: limit or None], as_json=as_json)
        elif as_json:
            print_json([session.status(recall=recall, confidence=confidence)])
        else:
            views.print_details(session, session.status(recall=recall, confidence=confidence))
