"""What several people said of the same documents."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Opinion:
    """What one person said of a document, whether or not it stands. `said` is like "is invoice"."""

    id: str
    group: str
    who: str
    at: datetime
    said: str
    settles: bool  # it was given to settle a conflict

    @property
    def line(self) -> str:
        return f"{'settled by ' if self.settles else ''}{self.who}: {self.said}"


@dataclass(frozen=True)
class Disagreement:
    """An open conflict. It is about one `tag` or, in an exclusive group, about the document's category."""

    id: str
    title: str
    group: str
    tag: str | None
    opinions: tuple[Opinion, ...]


@dataclass(frozen=True)
class Agreement:
    """How often two people gave the same answer, before any conflict was settled.

    `documents` counts those that both answered; in a whole group of tags, once for each tag.
    `kappa` is Cohen's kappa, and None if neither ever gave a second kind of answer.
    """

    first: str
    second: str
    group: str
    documents: int
    agreed: int
    kappa: float | None

    @property
    def line(self) -> str:
        kappa = "" if self.kappa is None else f" (Cohen's kappa {self.kappa:.2f})"
        return f"{self.first} and {self.second} agreed on {self.agreed:,} of {self.documents:,}{kappa}."
