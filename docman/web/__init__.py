"""The pages, their forms, and the HTTP API."""

from docman.web.app import create_app as create_app
