"""The review page and the HTTP API. Pages only read; their buttons call the API."""

from docman.web.app import create_app as create_app
