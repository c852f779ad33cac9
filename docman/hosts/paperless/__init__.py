"""The built-in host: paperless-ngx 2.20 and 3.x, through its REST API."""

from docman.hosts.paperless.host import Paperless

__all__ = ["Paperless"]
