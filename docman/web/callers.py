"""Who is asking. Each reviewer acts under a name of their own, and so has their own undo."""

import re
import secrets
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import Depends, Header, Request, Response

from docman import Collection, Session

_NAME_COOKIE = "docman-reviewer"
_YEAR = 365 * 24 * 3600


async def _collection(
    request: Request,
    docman_user: Annotated[
        str | None, Header(description="The name to record actions under, in UTF-8 or percent-encoded.")
    ] = None,
) -> Collection:
    collection: Collection = request.app.state.collection
    name = docman_user or request.cookies.get(_NAME_COOKIE)
    # Headers arrive decoded as Latin-1.
    return collection.acting_as(unquote(name.encode("latin-1"))) if name else collection


Caller = Annotated[Collection, Depends(_collection)]


def _session(collection: Caller, name: str, group: str | None = None) -> Session:
    return collection.session(name, group=group)


NamedSession = Annotated[Session, Depends(_session)]


def name_browser(request: Request, response: Response) -> None:
    """Until they give their names, two reviewers must still not undo each other's answers."""
    if _NAME_COOKIE not in request.cookies:
        remember_name(response, f"Guest {secrets.token_hex(2).upper()}")


def is_guest(name: str) -> bool:
    return bool(re.fullmatch(r"Guest [0-9A-F]{4}", name))


def remember_name(response: Response, name: str) -> None:
    response.set_cookie(_NAME_COOKIE, quote(name, safe=""), _YEAR, httponly=True, samesite="lax")
