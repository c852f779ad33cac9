"""The command that serves the review page and the HTTP API."""

import os
import secrets
import socket
from typing import Annotated
from urllib.parse import quote

import typer

from docman.cli.opening import opened
from docman.cli.terminal.output import remark

commands = typer.Typer()


@commands.command()
def serve(
    ctx: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one. Default: serve.port."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other computers connect.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A further name that the server is reached by, as behind a proxy."),
    ] = None,
    create: Annotated[
        bool, typer.Option("--create", help="Make the collection that -C names, if there is none.")
    ] = False,
    sync: Annotated[
        bool, typer.Option("--sync", help="Also sync with the document manager regularly.")
    ] = False,
    hide_token: Annotated[
        bool,
        typer.Option("--hide-token", help="Keep DOCMAN_TOKEN out of the printed link, and so out of logs."),
    ] = False,
) -> None:
    """Serve the pages and the HTTP API, until Ctrl-C. Makes ./.docman when there is no collection.

    The printed link carries the token, which is DOCMAN_TOKEN if that is set and otherwise new at each start.
    """
    from ipaddress import ip_address

    from docman.web import create_app, server

    given_token = os.environ.get("DOCMAN_TOKEN", "").strip()
    if hide_token and not given_token:
        raise typer.BadParameter(
            "With --hide-token nobody would know the token. Set DOCMAN_TOKEN to one of yours."
        )
    token = given_token or secrets.token_urlsafe(24)
    with (
        opened(ctx, create=create or ctx.obj is None) as collection,
        server.listen(host, collection.config.serve.port if port is None else port, port is None) as listener,
    ):
        bound, port = listener.getsockname()[:2]
        address = ip_address(bound)
        name = socket.gethostname() if address.is_unspecified else host
        app = create_app(collection, token, [name, *(allow_host or [])], sync=sync)
        collection.warm_up()  # so that what is built on first use gets a progress bar, and not a blank page
        shown_token = "DOCMAN_TOKEN" if hide_token else quote(token, safe="")
        link = f"http://{f'[{name}]' if ':' in name else name}:{port}/?token={shown_token}"
        if not collection.count():
            remark(f"The collection in {collection.folder} is empty. The page takes files.")
        remark(
            "Open this link in a browser. Whoever has it can read and change the collection. Ctrl-C stops."
        )
        if not address.is_loopback:
            remark(
                "Other computers can connect, and nothing is encrypted. Use it on a network that you trust."
            )
        print(link, flush=True)
        server.run(app, listener)
