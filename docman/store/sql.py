"""Small helpers for statements over many values."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, func, select


def listed(name: str) -> Select[Any]:
    """For `column.in_(...)` in a statement built once; pass `{name: as_list(values)}` when running it."""
    return select(func.json_each(bindparam(name)).table_valued("value"))


def as_list(values: Iterable[str | int]) -> str:
    return json.dumps(list(values))


def among(values: Iterable[str | int]) -> Select[Any]:
    """For `column.in_(...)` with any number of values: SQLite limits how many parameters there may be."""
    return select(func.json_each(as_list(values)).table_valued("value"))


def insert_rows(db: Connection, table: Table, columns: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert plain tuples, several times faster than dicts. `columns` names them, separated by spaces."""
    if rows:
        names = [table.c[name].name for name in columns.split()]
        quoted, marks = ", ".join(f'"{name}"' for name in names), ", ".join("?" * len(names))
        db.exec_driver_sql(f"INSERT INTO {table.name} ({quoted}) VALUES ({marks})", list(rows))


def now() -> str:
    """The time as it is stored: ISO 8601 in UTC."""
    return datetime.now(UTC).isoformat(timespec="microseconds")
