"""Tell each caller which steps its request made, so that it can undo exactly those."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docman import Collection

HEADER = "Docman-Action"


class ActionHeader:
    def __init__(self, app: ASGIApp, collection: Collection) -> None:
        self._app, self._collection = app, collection

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._collection.recording() as numbers:

            async def send_with_header(message: Message) -> None:
                if message["type"] == "http.response.start" and numbers:
                    MutableHeaders(scope=message)[HEADER] = ", ".join(map(str, numbers))
                await send(message)

            await self._app(scope, receive, send_with_header)
