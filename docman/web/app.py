"""Assembles the application."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from docman import Collection
from docman.errors import InputError
from docman.web import failures, forms, notices, pages
from docman.web.action_header import ActionHeader
from docman.web.api import documents, files, hosts, identity, labels, parameters, sessions, sorting
from docman.web.guard import Guard
from docman.web.leases import ReviewLeases
from docman.web.lookahead import Lookahead


def create_app(
    collection: Collection, token: str, host_names: Iterable[str] = (), *, sync: bool = False
) -> ASGIApp:
    """The site of an open collection. It answers to IP addresses, localhost and `host_names`.

    With `sync`, it also syncs with the connected document manager regularly.
    """
    if not (token and token.isascii() and token.isprintable() and " " not in token):
        raise InputError(
            "A token must be ASCII letters, digits and punctuation, without spaces. Choose another."
        )
    webhook = hosts.Webhook(collection)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        if sync:
            webhook.start_regular_syncs()
        yield
        webhook.close()

    app = FastAPI(
        title="docman",
        version=version("docman"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load their scripts from the network
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.add_middleware(ActionHeader, collection)
    app.state.collection = collection
    app.state.leases = ReviewLeases()
    app.state.lookahead = Lookahead()
    app.state.notices = notices.new_store()
    app.state.webhook = webhook
    for kind in (*failures.EXPLAINED, Exception):
        app.add_exception_handler(kind, failures.failure)
    _add_routes(app)
    return Guard(app, token, host_names, collection.config.serve)


def _add_routes(app: FastAPI) -> None:
    api = APIRouter(
        prefix="/api",
        dependencies=[
            Depends(HTTPBearer(auto_error=False)),  # for the schema; the guard checks the token
            Depends(parameters.refuse_unknown),
        ],
        responses={"default": {"model": failures.Failure, "description": "A failure, with its cause."}},
    )
    # The files' routes come first, since a document's id may hold slashes and would match them too.
    for calls in (files, documents, identity, labels, sorting, sessions, hosts):
        api.include_router(calls.router)
    app.include_router(api)
    app.include_router(pages.router, include_in_schema=False)
    app.include_router(forms.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("docman.web", "static")]))
