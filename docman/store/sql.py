"""Small helpers for statements over many values."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, func, select

_ROWS_A_STATEMENT = 2000
_MOST_PARAMETERS = 32_766  # SQLite's limit for one statement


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
    quoted = ", ".join(f'"{table.c[name].name}"' for name in columns.split())
    marks = f"({', '.join('?' * len(columns.split()))})"
    # Many rows a statement: each statement must win back the GIL, which other threads may be using.
    # OR FAIL spares SQLite a journal of every page that each statement touches; an error ends the transaction anyway.
    step = min(_ROWS_A_STATEMENT, _MOST_PARAMETERS // len(columns.split()))
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        statement = f"INSERT OR FAIL INTO {table.name} ({quoted}) VALUES {', '.join([marks] * len(part))}"
        db.exec_driver_sql(statement, tuple(chain.from_iterable(part)))


def now() -> str:
    """The time as it is stored: ISO 8601 in UTC."""
    return datetime.now(UTC).isoformat(timespec="microseconds")
