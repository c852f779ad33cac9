"""How values are put into words for people. The terminal and the pages share it, so that they agree."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docman.types import Estimate, Label, Labeled, Precision, SessionStatus

_STEADY_RECALL = 0.2


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, as in "1 label" and "1,200 labels"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Rounded down, so that no claim is overstated. Above 99% it has a decimal, as a target of 99.9% needs."""
    steps = 1000 if share > 0.99 else 100
    return f"{100 * math.floor(share * steps + 1e-6) / steps:g}%"


def interval(estimate: "Estimate") -> str:
    """As in "88% (80% to 95%)"."""
    return f"{estimate.value:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"


def precision_range(precision: "Precision | None") -> str:
    """As in "97% (93%–99%)". Rounding must neither raise the lower bound nor promise 100%."""
    if precision is None:
        return ""
    value, low, high = (min(share, 0.99) for share in (precision.value, precision.low, precision.high))
    return f"{value:.0%} ({percent(low)}–{high:.0%})"


def precision_sentence(precision: "Precision", which: str) -> str:
    checks = counted(precision.checks, "check")
    return f"About {precision_range(precision)} of {which} are right, going by {checks}."


def category_remarks(labeled: "Labeled", mend: str = "undo and label again") -> list[str]:
    """Sentences on a category that a label has created. `mend` says what to do if another was meant."""
    remarks = [f"Created the category {labeled.category!r}."] if labeled.created else []
    if labeled.similar_name:
        remarks.append(f"There is also {labeled.similar_name!r}. If you meant that one, {mend}.")
    return remarks


def conflict_remarks(labeled: "Labeled") -> list[str]:
    """Sentences on the conflicts that a label has opened or settled."""
    remarks = []
    if labeled.disputed:
        remarks.append(f"{counted(len(labeled.disputed), 'conflict')} to settle in the review queue.")
    if labeled.settled:
        remarks.append(f"Settled {counted(len(labeled.settled), 'conflict')}.")
    return remarks


def moment(at: datetime) -> str:
    """A time to the minute, in the local time zone."""
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


def field_text(value: object) -> str:
    """The value of a metadata field, which may be a list."""
    return "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def label_text(label: "Label") -> str:
    """As in "is not invoice"."""
    return f"{label.verdict} {label.category}" if label.category else "none of these"


def stated_labels(labels: Sequence["Label"]) -> list["Label"]:
    """One document's labels as people gave them, without the "is not" labels that "none of these" implies."""
    answered_none = {label.group for label in labels if label.verdict == "none"}
    return [label for label in labels if label.verdict != "is not" or label.group not in answered_none]


def steady_remaining(status: "SessionStatus") -> int | None:
    """How many members a session has still to find, once that estimate no longer jumps with every answer."""
    return status.remaining if status.recall >= _STEADY_RECALL else None
