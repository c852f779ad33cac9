"""Requests to paperless: the token, time-outs, retries, and what each failure means to the user."""

import os
import re
import ssl
import time
from collections.abc import Mapping
from functools import cache
from typing import Any

import httpx
import truststore

from docman.errors import HostError, InputError
from docman.hosts.protocol import HostRefusal, HostSettings

API_VERSION = 9  # the only one that both 2.20 and 3.x speak
OLDEST_RELEASE = (2, 20)
TRANSIENT_STATUSES = {429, 500, 502, 503, 504}
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30.0
TOKEN_HELP = (
    "Copy the API token from My Profile in paperless, then set PAPERLESS_TOKEN "
    "or name a file that holds it with `docman connect --token-file`."
)
LOG_HELP = "Look at its log, and sync again."
URL_HELP = "Give `docman connect` the address at which your browser shows paperless."


class PageNotFound(HostError):
    """A 404, which may only mean that a listing has shrunk or that a document has just been trashed."""


class Redirected(HostError):
    """What paperless answers to any path that it does not have, and a proxy to one that it guards."""


class Client:
    """JSON requests to the REST API. Reads are retried with exponential backoff; writes never are."""

    def __init__(self, settings: HostSettings) -> None:
        self.address = _base_address(settings.address)
        if settings.token is None:
            raise HostError(f"There is no token for paperless. {TOKEN_HELP}")
        self._token = settings.token
        self._retries = settings.retries
        self._http = httpx.Client(
            base_url=f"{self.address}/api/",
            headers={
                "Authorization": f"Token {settings.token}",
                "Accept": f"application/json; version={API_VERSION}",
            },
            timeout=settings.timeout,
            # A redirect or a proxy from the environment would carry the token to another server.
            follow_redirects=False,
            trust_env=False,
            verify=_certificates(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, query: Mapping[str, str | int] | None = None) -> Any:
        return self._request(self._http.build_request("GET", path, params=query), self._retries)

    def post(self, path: str, body: Mapping[str, object]) -> Any:
        # Never repeated: an unanswered write may have been applied, and a person may have reacted to it.
        return self._request(self._http.build_request("POST", path, json=body), retries=0)

    def delete(self, path: str, query: Mapping[str, int] | None = None) -> None:
        self._request(self._http.build_request("DELETE", path, params=query), retries=0)

    def _request(self, request: httpx.Request, retries: int) -> Any:
        for attempt in range(retries + 1):
            if attempt:
                time.sleep(min(FIRST_PAUSE * 2 ** (attempt - 1), LONGEST_PAUSE))
            try:
                response = self._http.send(request)
            except httpx.TimeoutException:
                fault = "did not answer in time. Try again, or raise `sync.timeout` in config.toml"
            except httpx.RequestError as error:
                fault = (
                    f"cannot be reached ({self._sanitized(str(error))}). Check the address, and that it runs"
                )
            else:
                if response.status_code not in TRANSIENT_STATUSES:
                    return self._parse_response(response)
                fault = f"failed with HTTP {response.status_code}. Look at its log, and try again"
        raise HostError(f"paperless at {self.address} {fault}.")

    def _parse_response(self, response: httpx.Response) -> Any:
        status = response.status_code
        if status == 401:
            raise HostError(f"paperless at {self.address} does not accept the token. {TOKEN_HELP}")
        if response.is_redirect:
            target = self._sanitized(response.headers.get("Location", "").partition("?")[0])
            raise Redirected(
                f"{self.address} is not the address of paperless: it redirects to {target}. {URL_HELP} "
                "A login proxy must let requests for /api/ through."
            )
        release = response.headers.get("X-Version")
        if status == 406 or (release and _major_minor(release) < OLDEST_RELEASE):
            raise HostError(
                f"The version of paperless at {self.address} is not supported. docman works with 2.20 "
                f"and 3.x (API version {API_VERSION}): upgrade paperless if it is older, else docman."
            )
        if status == 403:
            raise HostRefusal(
                f"paperless denies the token's user {response.request.method} {response.url.path}. Under "
                "Users & Groups, let that user view and change documents; view, add and delete notes, tags, "
                "document types and correspondents; and view storage paths."
            )
        try:
            body = response.json()
        except ValueError:
            body = None
        if status == 400 and release:
            if isinstance(body, dict):
                raise HostRefusal(f"paperless refused the request: {self._sanitized(response.text)}")
            # Plain text means that it failed midway, as when Redis is down: the change may have been made.
            raise HostError(
                f"paperless at {self.address} failed: {self._sanitized(response.text)} {LOG_HELP}"
            )
        if response.is_success and release and (isinstance(body, dict | list) or status == 204):
            return body
        raise (PageNotFound if status == 404 else HostError)(
            f"{self.address} does not answer as paperless does (HTTP {status}). {URL_HELP}"
        )

    def _sanitized(self, server_text: str) -> str:
        """The server's text made fit for a message: shortened, and with the token hidden if it was echoed."""
        return server_text.replace(self._token, "<token>")[:200]


@cache
def _certificates(file: str | None, folder: str | None) -> ssl.SSLContext:
    """Those named, else the system's. Unlike httpx's own bundle, they can include a home network's authority."""
    if file or folder:
        return ssl.create_default_context()  # reads both variables
    # OpenSSL alone does not read the keychain of macOS.
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _major_minor(release: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", release)[:2])


def _base_address(typed: str) -> str:
    """The root of paperless, also from the address of its API or of a page copied from the browser."""
    # The address is not quoted back: it may hold a password.
    malformed = InputError("The address of paperless must look like https://paperless.example.org.")
    try:
        url = httpx.URL(typed.strip())
    except httpx.InvalidURL:
        raise malformed from None
    if url.scheme not in ("http", "https") or not url.host:
        raise malformed
    if url.userinfo:
        raise InputError(f"Leave the user name and password out of the address. {TOKEN_HELP}")
    root = re.sub(r"/(api(/documents)?|dashboard|documents(/\d+(/\w+)?)?)?/*$", "", url.path)
    return str(url.copy_with(path=root, query=None, fragment=None)).rstrip("/")
