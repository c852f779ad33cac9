"""Refuse query parameters that a call does not take. Ignoring one could record the wrong decision."""

from fastapi import HTTPException, Request
from fastapi.dependencies.models import Dependant


async def refuse_unknown(request: Request) -> None:
    known = _query_names(request.scope["route"].dependant)
    for name in request.query_params:
        if name not in known:
            takes = f"It takes {', '.join(sorted(known))}." if known else "It takes none in the address."
            body = "" if request.method == "GET" else " Other fields belong in the body."
            raise HTTPException(422, f"This call has no parameter {name!r:.60}. {takes}{body}")


def _query_names(dependant: Dependant) -> set[str]:
    own = {parameter.alias for parameter in dependant.query_params}
    return own.union(*map(_query_names, dependant.dependencies))
