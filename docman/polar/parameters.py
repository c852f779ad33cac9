"""Everything that can be tuned in sorting. Each step documents its own parameters."""

from __future__ import annotations

from dataclasses import dataclass, field

from docman.polar.names import NameParameters
from docman.polar.novelty import NoveltyParameters
from docman.polar.ridge import RidgeParameters
from docman.polar.self_training import SelfTrainingParameters
from docman.polar.view_weights import ViewParameters


@dataclass(frozen=True)
class SortingParameters:
    views: ViewParameters = field(default_factory=ViewParameters)
    names: NameParameters = field(default_factory=NameParameters)
    ridge: RidgeParameters = field(default_factory=RidgeParameters)
    self_training: SelfTrainingParameters = field(default_factory=SelfTrainingParameters)
    novelty: NoveltyParameters = field(default_factory=NoveltyParameters)

    # A tag is learned against random documents, taken as non-members.
    background_size: int = 200
    background_weight: float = 0.2  # of each, beside a label's 1
    background_half_at: int = 5  # real counter-examples that halve that weight


DEFAULTS = SortingParameters()
