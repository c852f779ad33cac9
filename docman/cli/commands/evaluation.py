"""The command that answers how well docman works on one's own documents."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docman.cli.opening import opened
from docman.cli.options import GroupName, Json, Tag, chosen_group
from docman.cli.report_files import Overwrite, check_report, write_report
from docman.cli.terminal.output import print_json, print_table, remark, say

if TYPE_CHECKING:
    from docman import LearningCurve

commands = typer.Typer()

_ANSWERS_IN_REPORT = 200
_BAR = 40


@commands.command()
def evaluate(
    ctx: typer.Context,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="A column of true categories. Default: the labels.")
    ] = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Tell this category or tag from the rest.")
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Only this method; repeat for more. The first is shown by category."
        ),
    ] = None,
    examples: Annotated[
        int, typer.Option(min=1, metavar="N", help="Train on this many of each category, but at most half.")
    ] = 10,
    trials: Annotated[int, typer.Option(min=1, metavar="N", help="How many random training samples.")] = 5,
    replay: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Replay a review of N answers as a learning curve.")
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Also write an HTML report, with a replay."),
    ] = None,
    overwrite: Overwrite = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Another seed draws other samples.")] = 0,
    group: GroupName = None,
    tag: Tag = False,
    as_json: Json = False,
) -> None:
    """Compare methods on your own documents. Changes nothing."""
    if report:
        check_report(report, overwrite)
    if replay is None:
        replay = _ANSWERS_IN_REPORT if report else 0
    with opened(ctx) as collection:
        evaluation = collection.evaluate(
            column,
            group=chosen_group(collection, group, tag, None if column else category),
            category=category,
            methods=method,
            examples=examples,
            trials=trials,
            replay=replay,
            seed=seed,
        )
        html = collection.evaluation_report(evaluation)
    if as_json:
        print_json([evaluation])
    else:
        for table in evaluation.tables():
            say(table.title)
            print_table(table.headers, table.rows)
            say()
        if evaluation.curves:
            _draw(evaluation.curves[0])
    for note in evaluation.notes:
        remark(note)
    if report:
        write_report(report, html, overwrite)


def _draw(curve: "LearningCurve") -> None:
    say(f"Macro-F1 by labels: {curve.method}")
    for labels, figure in zip(curve.labels, curve.macro_f1, strict=True):
        say(f"{labels:6,}  {('█' * round(_BAR * figure.mean)).ljust(_BAR, '·')}  {figure.mean:.3f}")
