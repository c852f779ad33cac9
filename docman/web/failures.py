"""Errors that name their cause: JSON for programs, a page for people."""

from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from docman import errors
from docman.web.notices import Notice
from docman.web.rendering import templates

_KINDS: list[tuple[type[Exception], int, str]] = [
    (errors.QueryError, 400, "bad_query"),
    (errors.InputError, 400, "bad_input"),
    (errors.NotFoundError, 404, "not_found"),
    (errors.NotEnoughLabelsError, 409, "not_enough_labels"),
    (errors.DocmanError, 503, "store_failed"),
]
_REFUSALS = {401: "bad_token", 403: "forbidden", 404: "not_found", 405: "wrong_method", 413: "too_large"}
_LISTED_FAULTS = 5

EXPLAINED = (errors.DocmanError, HTTPException, RequestValidationError)


class Failure(BaseModel):
    error: str = Field(description="The kind of failure, for programs.")
    message: str = Field(description="The cause and the next step, for people.")


def failure(request: Request, error: Exception) -> Response:
    status, kind, message = _explain(request, error)
    is_api = request.scope["path"].startswith("/api")
    if isinstance(error, errors.DocmanError) and not is_api:
        message = error.without_commands
    message = message.encode(errors="replace").decode()  # it may quote half a surrogate pair
    headers = error.headers if isinstance(error, HTTPException) else None
    if is_api:
        return JSONResponse(Failure(error=kind, message=message).model_dump(), status, headers)
    page = templates.get_template("failure.html").render(status=status, message=message, notice=Notice())
    return Response(page, status, headers, "text/html")


def _explain(request: Request, error: Exception) -> tuple[int, str, str]:
    if isinstance(error, RequestValidationError):
        return 422, "bad_request", _faults(error)
    if isinstance(error, HTTPException):
        message = error.detail
        if message == HTTPStatus(error.status_code).phrase:
            path = request.scope["path"]
            message = f"There is no {request.method} {path}. /api/openapi.json lists the calls."
            if not path.startswith("/api"):
                message = f"There is no page at {path}."
        return error.status_code, _REFUSALS.get(error.status_code, "bad_request"), message
    for kind, status, name in _KINDS:
        if isinstance(error, kind):
            return status, name, str(error)
    return 500, "internal", f"docman failed ({type(error).__name__}). The server's terminal has the details."


def _faults(error: RequestValidationError) -> str:
    if isinstance(error.body, bytes):
        return "The body must be JSON, sent with `Content-Type: application/json`."
    return " ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors()[:_LISTED_FAULTS]
    )
