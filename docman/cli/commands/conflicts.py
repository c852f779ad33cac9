"""The command that shows where people disagree."""

import typer

from docman.cli.opening import opened
from docman.cli.options import GroupName, Json, Limit, Tag, chosen_group
from docman.cli.terminal.output import one_line, print_json, print_table, remark
from docman.wording import command

commands = typer.Typer()


@commands.command()
def conflicts(
    ctx: typer.Context, group: GroupName = None, tag: Tag = False, limit: Limit = 0, as_json: Json = False
) -> None:
    """List the documents on which people disagree, and say how often they agree."""
    with opened(ctx) as collection:
        chosen = chosen_group(collection, group, tag)
        names = [chosen] if chosen else [one.name for one in collection.groups()]
        found = [conflict for name in names for conflict in collection.conflicts(group=name)]
        agreements = [agreement for name in names for agreement in collection.agreement(group=name)]
    shown = found[: limit or None]
    if as_json:
        print_json(shown)
        return
    if shown:
        rows = [
            (one.id, one.title, one.group, "; ".join(said.line for said in one.opinions)) for one in shown
        ]
        print_table(["Id", "Title", "Group", "Who said what"], rows)
    for agreement in agreements:
        remark(one_line(f"In {agreement.group}, {agreement.line}"))
    remark(f"`{command('review', found[0].group)}` settles them." if found else "No conflict is open.")
