"""What every request must pass: the right host, the same origin, the token, and a bounded size."""

import hmac
import ipaddress
from collections.abc import Iterable
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docman.config import ServeSettings
from docman.web.callers import name_browser
from docman.web.failures import failure

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, host_names: Iterable[str], limits: ServeSettings) -> None:
        self._app, self._token, self._limits = app, token, limits
        self._host_names = {"localhost", *(name.lower() for name in host_names)}
        # Browsers send a cookie to every port of a host, so it must not be the token itself.
        self._cookie_value = hmac.new(token.encode(), b"browser", "sha256").hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        try:
            handler = self._admit(request)
        except HTTPException as refusal:
            handler = failure(request, refusal)
        await handler(scope, self._bounded(scope["path"], receive), send_with_headers)

    def _admit(self, request: Request) -> ASGIApp:
        path = request.scope["path"]
        # A document manager in a container has its own name for this machine, and no cookie to be tricked out of.
        if not (path == "/api/webhook" and "authorization" in request.headers):
            self._check_host(request.headers.get("host", ""))
        _check_origin(request)
        if path.startswith("/static/"):  # the page that asks for the token needs its style sheet
            return self._app
        offered = request.query_params.get("token", "")
        if request.method == "GET" and not path.startswith("/api") and _same(offered, self._token):
            return self._sign_in(request)
        self._check_token(request)
        self._check_size(path, int(request.headers.get("content-length", 0)))
        return self._app

    def _check_host(self, host: str) -> None:
        """Another site can point a name of its own at this server, but not an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._host_names:
                ipaddress.ip_address(name)
        except ValueError:
            raise HTTPException(
                403, f"This server does not go by {host!r}. Start it with --allow-host NAME if it should."
            ) from None

    def _check_token(self, request: Request) -> None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            known = _same(bearer.strip(), self._token)
        else:
            known = _same(request.cookies.get(_cookie_name(request), ""), self._cookie_value)
        if not known:
            raise HTTPException(
                401,
                "The token is missing or out of date. Open the link that `docman serve` printed. "
                "A program sends the token as `Authorization: Bearer TOKEN`.",
                {"www-authenticate": "Bearer"},
            )

    def _check_size(self, path: str, size: int) -> None:
        setting = "max_upload_mb" if path == "/api/files" else "max_request_mb"
        if size > (limit := getattr(self._limits, setting)) << 20:
            raise HTTPException(413, f"The request is over {limit} MB. Split it, or raise serve.{setting}.")

    def _bounded(self, path: str, receive: Receive) -> Receive:
        """A body that comes in chunks states no length beforehand."""
        size = 0

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._check_size(path, size)
            return message

        return counting

    def _sign_in(self, request: Request) -> Response:
        """Trade the link's token for a cookie, and take it out of the address bar."""
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        target = "/" + quote(request.scope["path"].lstrip("/")) + (f"?{rest}" if rest else "")
        if request.headers.get("sec-fetch-site") == "cross-site":
            # After a click in web mail, a redirect would still count as foreign and go without the cookie.
            response = Response(media_type="text/html", headers={"refresh": f"0; url={target}"})
        else:
            response = RedirectResponse(target, 303)
        secure = request.scope["scheme"] == "https"
        response.set_cookie(
            _cookie_name(request), self._cookie_value, httponly=True, samesite="strict", secure=secure
        )
        name_browser(request, response)
        return response


def _check_origin(request: Request) -> None:
    """Other sites may link here, and nothing more. A site on another port of this host is one of them."""
    headers, host = request.headers, request.headers.get("host")
    foreign = headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
    follows_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link):
        raise HTTPException(403, "Other web sites cannot use this server. Open its own page instead.")


def _cookie_name(request: Request) -> str:
    """By port, so that two collections can be open in one browser."""
    _, port = request.scope["server"]
    return f"docman-{port}"


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
