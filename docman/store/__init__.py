"""SQLite holds the truth. Functions here take a connection from `Database.read` or `Database.write`."""

from sqlalchemy import Connection

from docman.store.database import Database

__all__ = ["Connection", "Database"]
