"""Floats of 32 or 16 bits as the decimals that a CSV of them would hold.

Widened as it is, the float32 0.7 is 0.699999988, which fails a pass mark of 0.7.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any

import duckdb
import numpy as np
from duckdb import sqltypes

from judgebias.read.open.scan import Column, Scan, Workspace

_FINITE_HALVES = 0x7C00
"""The bit patterns below this are the finite float16s from 0 up."""


def as_doubles(scan: Scan, halves: frozenset[str] = frozenset()) -> Scan:
    """`halves` name the columns of float16, which DuckDB has in a wider type."""
    narrow = {
        at: column
        for at, column in enumerate(scan.columns)
        if "FLOAT" in column.type or (column.name in halves and column.type == "DOUBLE")
    }
    if not narrow:
        return scan
    space, wide = scan.space, []
    types = space.database.sql(f"FROM {scan.relation}").types
    for at, column in narrow.items():
        if column.type not in ("FLOAT", "DOUBLE"):
            value = _nested(space, column.sql, types[at])
        else:
            value = _half(space, column) if column.name in halves else f"{column.sql}::VARCHAR"
            value, scan.columns[at] = f"({value})::DOUBLE", replace(column, type="DOUBLE")
        wide.append(f"{value} AS {column.sql}")
    scan.relation = f"(SELECT * REPLACE ({', '.join(wide)}) FROM {scan.relation})"
    return scan


def as_decimals(values: Any) -> Any:
    """For values that DuckDB is not given as a typed column."""
    distinct, places = np.unique(values, return_inverse=True)
    return distinct.astype(str).astype(np.float64)[places]


def _half(space: Workspace, column: Column) -> str:
    size = f"abs({column.sql}::DOUBLE)"
    exponent = f"floor(log2(greatest({size}, pow(2, -14))))"
    bits = f"(({exponent} + 14) * 1024 + {size} * pow(2, 10 - {exponent}))::INTEGER"
    decimal = f"sign({column.sql}) * {space.bind(_halves())}[{bits} + 1]"
    return f"CASE WHEN isfinite({column.sql}) THEN {decimal} ELSE {column.sql} END"


@cache
def _halves() -> list[float]:
    return list(as_decimals(np.arange(_FINITE_HALVES, dtype=np.uint16).view(np.float16)).tolist())


def _nested(space: Workspace, value: str, type: Any) -> str:
    """The types are registered, since SQL for them would hold the names of the user's fields."""
    for leaf in (sqltypes.VARCHAR, sqltypes.DOUBLE):
        empty, name = duckdb.ConstantExpression(None).cast(_with(leaf, type)), space.fresh("type")
        space.database.register(name, space.database.values(empty))
        value = f"cast_to_type({value}, (FROM {name}))"
    return value


def _with(leaf: Any, type: Any) -> Any:
    """The type, with `leaf` in place of each float32."""
    if type.id == "struct":
        return duckdb.struct_type({name: _with(leaf, child) for name, child in type.children})
    if type.id in ("list", "array"):
        return duckdb.list_type(_with(leaf, type.children[0][1]))
    if type.id == "map":
        return duckdb.map_type(*(_with(leaf, child) for _, child in type.children))
    return leaf if type.id == "float" else type
