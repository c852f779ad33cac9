"""Expand a search by the cluster hypothesis: what lies among a query's hits is likely to be wanted too.

A cluster here is a neighbourhood in the graph, so nothing has to be clustered for a query.
"""

import numpy as np

from docman.arrays import largest, unit_rows
from docman.clustering import pruning
from docman.types.topics import ExpandedHit
from docman.workflow.finding import searching
from docman.workspace import Workspace
from docman.workspace import rows as row_maps
from docman.workspace.arguments import check_limit

_NEIGHBOUR_WEIGHT, _HOPS = 0.8, 4  # for spreading the hits' scores over the graph
_MIN_CLOSENESS = 0.5  # to the hits' centre, as a share of the hits' own mean closeness
_HITS_COMPARED = 1000  # in naming the hit that each result lies nearest to


def expand(workspace: Workspace, query: str, limit: int | None) -> list[ExpandedHit]:
    check_limit(limit)
    snapshot = workspace.snapshot()
    space = snapshot.space
    is_hit, hit_weights = searching.matching_rows(workspace, snapshot, query)
    if not hit_weights.any():
        return []
    hit_weights = hit_weights / hit_weights.sum()
    passes_filters, _ = searching.matching_rows(workspace, snapshot, query, ignore_words=True)

    centre = unit_rows(hit_weights @ space.topics)
    closeness = space.topics @ centre
    scores = space.smooth(hit_weights, _NEIGHBOUR_WEIGHT, _HOPS) * closeness**2
    is_near = (scores > 0) & (closeness >= _MIN_CLOSENESS * (hit_weights @ closeness))
    rows = np.flatnonzero(passes_filters & snapshot.alive & is_near & ~is_hit)
    rows = rows[largest(scores[rows], len(rows) if limit is None else limit)]
    if not len(rows):
        return []

    best_hits = largest(hit_weights, min(_HITS_COMPARED, int(np.count_nonzero(hit_weights))))
    nearest_hits = best_hits[pruning.attach(space.topics[rows], space.topics[best_hits], 1)[:, 0]]
    ids = row_maps.ids_of(workspace, snapshot, rows)
    via = dict(zip(ids, row_maps.ids_of(workspace, snapshot, nearest_hits), strict=True))
    hits = row_maps.hits(workspace, snapshot, rows, scores[rows] / scores[rows[0]])
    return [ExpandedHit(hit.id, hit.title, hit.score, hit.cut, via[hit.id]) for hit in hits]
