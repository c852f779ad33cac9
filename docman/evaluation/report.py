"""An evaluation as one HTML file."""

from collections.abc import Sequence

from docman.reports import Html, Series, facts, heading, line_plot, page, paragraph, table
from docman.types.evaluation import Evaluation, LearningCurve, Spread


def report(evaluation: Evaluation) -> str:
    parts = [
        facts({"Documents of known category": f"{evaluation.documents:,}", "Trials": evaluation.trials}),
        *map(paragraph, evaluation.notes),
    ]
    if curves := evaluation.curves:
        parts += [
            heading("Learning curves"),
            paragraph(
                "The review, replayed with the true categories as answers. Bands are one standard deviation."
            ),
            _plot(curves, [curve.macro_f1 for curve in curves], "Macro-F1"),
            _plot(curves, [curve.accuracy for curve in curves], "Accuracy"),
        ]
    for shown in evaluation.tables():
        parts += [heading(shown.title), table(shown.headers, shown.rows)]
    return page("How well docman sorts these documents", parts)


def _plot(curves: Sequence[LearningCurve], figures: Sequence[Sequence[Spread]], name: str) -> Html:
    lines = [
        Series(curve.method, curve.labels, [one.mean for one in points], [one.deviation for one in points])
        for curve, points in zip(curves, figures, strict=True)
    ]
    return line_plot(lines, "Labels", name, y_top=1)
