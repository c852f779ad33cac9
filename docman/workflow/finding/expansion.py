"""The cluster hypothesis in search: what lies among a query's hits is likely to be wanted too."""

import numpy as np

from docman.clustering import pruning
from docman.clustering.arrays import unit_rows
from docman.polar.arrays import largest
from docman.types.topics import ExpandedHit
from docman.workflow.finding import searching
from docman.workspace import Workspace
from docman.workspace import rows as row_maps
from docman.workspace.arguments import check_limit

_STRENGTH, _HOPS = 0.8, 4
_LEAST_CLOSENESS = 0.5  # to the hits' centre, as a share of the hits' own
_HITS_COMPARED = 1000


def expand(workspace: Workspace, query: str, limit: int | None) -> list[ExpandedHit]:
    """A cluster here is a neighbourhood in the graph, so nothing has to be clustered for a query."""
    check_limit(limit)
    snapshot = workspace.snapshot()
    space = snapshot.space
    matches, weights = searching.matching_rows(workspace, snapshot, query)
    if not weights.any():
        return []
    weights = weights / weights.sum()
    allowed, _ = searching.matching_rows(workspace, snapshot, query, ignore_words=True)
    closeness = space.topics @ unit_rows(weights @ space.topics)
    scores = space.smooth(weights, _STRENGTH, _HOPS) * closeness**2
    near = (scores > 0) & (closeness >= _LEAST_CLOSENESS * (weights @ closeness))
    rows = np.flatnonzero(allowed & snapshot.alive & near & ~matches)
    rows = rows[largest(scores[rows], len(rows) if limit is None else limit)]
    if not len(rows):
        return []

    best_hits = largest(weights, min(_HITS_COMPARED, int(np.count_nonzero(weights))))
    nearest = pruning.attach(space.topics[rows], space.topics[best_hits], 1)[:, 0]
    ids, via = (row_maps.ids_of(workspace, snapshot, some) for some in (rows, best_hits[nearest]))
    via_by_id = dict(zip(ids, via, strict=True))
    hits = row_maps.hits(workspace, snapshot, rows, scores[rows] / scores[rows[0]])
    return [ExpandedHit(hit.id, hit.title, hit.score, hit.cut, via_by_id[hit.id]) for hit in hits]
