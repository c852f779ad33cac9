"""Small helpers for statements over many values."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from sqlalchemy import ColumnClause, Connection, Select, Table, bindparam, column, func, select

_ROWS_PER_STATEMENT = 2000
_MOST_PARAMETERS = 32_766  # SQLite's limit for one statement
_VALUE: ColumnClause[Any] = column("value")


def listed(name: str) -> Select[Any]:
    """For `column.in_(...)` in a statement built once, which then runs five times as fast on a few rows.

    Pass `{name: as_list(values)}` when running it.
    """
    return _elements(bindparam(name))


def as_list(values: Iterable[str | int]) -> str:
    return json.dumps(list(values))


def among(values: Iterable[str | int]) -> Select[Any]:
    """For `column.in_(...)` with any number of values: SQLite limits how many parameters there may be."""
    return _elements(as_list(values))


def _elements(json_array: object) -> Select[Any]:
    return select(_VALUE).select_from(func.json_each(json_array))


def fetch(db: Connection, statement: str, *parameters: object) -> list[Any]:
    """The rows of a query, straight from the driver. For the few that every search runs, this halves the time."""
    rows: list[Any] = db.connection.cursor().execute(statement, parameters).fetchall()
    return rows


def insert_rows(db: Connection, table: Table, columns: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert plain tuples, several times faster than dicts. `columns` names them, separated by spaces."""
    names = columns.split()
    quoted = ", ".join(f'"{table.c[name].name}"' for name in names)
    row_of_marks = f"({', '.join('?' * len(names))})"
    # Many rows in each statement, because every statement has to wait for the GIL again.
    batch_size = min(_ROWS_PER_STATEMENT, _MOST_PARAMETERS // len(names))
    for start in range(0, len(rows), batch_size):
        batch = rows[start : start + batch_size]
        marks = ", ".join([row_of_marks] * len(batch))
        # OR FAIL spares SQLite its statement journal. An error rolls the whole transaction back anyway.
        statement = f"INSERT OR FAIL INTO {table.name} ({quoted}) VALUES {marks}"
        db.exec_driver_sql(statement, tuple(chain.from_iterable(batch)))


def now() -> str:
    """The time as it is stored: ISO 8601 in UTC."""
    return datetime.now(UTC).isoformat(timespec="microseconds")
