"""Typed columns: Parquet files, and frames or lists in memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from judgebias.model.errors import InputError
from judgebias.model.reading import ReadSettings
from judgebias.read import limits
from judgebias.read.open.json_shapes import scan_object
from judgebias.read.open.narrow_floats import as_decimals, as_doubles
from judgebias.read.open.scan import Column, Scan, Workspace, positional, renamed, staged


def scan_parquet(space: Workspace, paths: list[Path], name: str) -> Scan:
    """Files with the same columns, in folders with the same keys."""
    bound = space.bind_path(*paths)
    files = f"read_parquet({bound}, hive_partitioning = false)"
    scan = _typed(space, name, files)
    _check_expansion(scan, bound, sum(path.stat().st_size for path in paths))
    folders = [partition_of(path) for path in paths]
    keys = [key for key in folders[0] if all(key != c.name for c in scan.columns)]
    if keys or (paths[1:] and all(c.name.lower() != "file_index" for c in scan.columns)):
        numbered, scan.member = f"(SELECT *, file_index::BIGINT FROM {files})", "member"
        scan.relation = renamed(numbered, [*scan.columns, Column("", scan.member)])
        for key in keys:
            values = space.bind([folder[key] for folder in folders])
            scan.columns.append(scan.derive(key, f"{values}[member + 1]::VARCHAR"))
    halves = f"SELECT name FROM parquet_schema({bound}) WHERE logical_type LIKE 'Float16%'"
    return as_doubles(scan, frozenset(name for (name,) in space.rows(halves)))


def partition_of(path: Path) -> dict[str, str | None]:
    """Writers of partitioned data move a column into a folder's name: judge=gpt-4/0.parquet."""
    found: dict[str, str | None] = {}
    for folder in path.absolute().parents:
        key, equals, value = folder.name.partition("=")
        if not equals or not folder.name.isprintable():
            break
        found.setdefault(key, None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value))
    return found


def _check_expansion(scan: Scan, files: str, packed: int) -> None:
    """Parquet stores a text once for all of the rows that have it, and a run of values as one."""
    [(stored, values, at_most)] = scan.space.rows(
        "SELECT sum(total_uncompressed_size), sum(num_values), sum(num_values::HUGEINT * "
        "total_uncompressed_size) FILTER (type = 'BYTE_ARRAY' AND encodings LIKE '%DICTIONARY%') "
        f"FROM parquet_metadata({files})"
    )
    limits.check_expansion(scan.name, packed, max(stored or 0, values or 0))
    if (at_most or 0) <= (most := limits.most_unpacked(packed)):
        return
    types = scan.space.database.sql(f"FROM {scan.relation}").types
    sizes = {_size(c.sql, type): type.id for c, type in zip(scan.columns, types, strict=True)}
    flat = [size for size, kind in sizes.items() if kind in ("varchar", "blob")]
    if flat:
        [totals] = scan.space.rows(f"SELECT sum({'), sum('.join(flat)}) FROM {scan.relation}")
        limits.check_expansion(scan.name, packed, sum(filter(None, totals)))
    if nested := sizes.keys() - {*flat, "0"}:
        # DuckDB copies nested texts as it reads them, so stop as soon as they pass the limit.
        so_far = f"sum(list_sum([{', '.join(nested)}])) OVER (ROWS UNBOUNDED PRECEDING)"
        query = f"FROM (SELECT {so_far} AS size FROM {scan.relation}) WHERE size > {most} LIMIT 1"
        for (size,) in scan.space.rows(query):
            limits.check_expansion(scan.name, packed, size)


def _size(value: str, type: Any, depth: int = 0) -> str:
    """SQL for the bytes of text in a value."""
    if type.id in ("varchar", "blob"):
        return f"{'strlen' if type.id == 'varchar' else 'octet_length'}({value})"
    inner = [child for _, child in type.children] if type.id in ("list", "map", "struct") else []
    if type.id == "struct":
        parts = [
            _size(f"struct_extract_at({value}, {at})", t, depth) for at, t in enumerate(inner, 1)
        ]
    else:
        lists = [f"map_keys({value})", f"map_values({value})"] if type.id == "map" else [value]
        parts = [
            f"list_sum([{_size(f'e{depth}', t, depth + 1)} FOR e{depth} IN {each}])"
            for each, t in zip(lists, inner, strict=False)
        ]
    return f"list_sum([{', '.join(parts)}])" if parts else "0"


def is_frame(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") or hasattr(source, "collect_schema")


def scan_memory(space: Workspace, data: Any, name: str, options: ReadSettings) -> Scan:
    if isinstance(data, Mapping):
        return scan_object(space, data, name, options)
    if isinstance(data, list):
        return staged(space, name, data)
    if not hasattr(data, "iloc"):
        data, halves = _without_halves(data)
        space.database.register("frame", data)
        return as_doubles(_typed(space, name, "frame"), halves)
    from pandas.api.types import infer_dtype

    if data.ndim != 2:
        raise InputError("The source is a single Series. Give a frame: series.to_frame('verdict').")
    if named := [level for level in data.index.names if level and level not in data.columns]:
        data = data.reset_index(named)
    names = [str(column) for column in data.columns]
    objects = (column for _, column in data.items() if column.dtype == object)
    if not names or any(infer_dtype(column) not in ("string", "empty") for column in objects):
        # DuckDB types an object column by a sample of it, and a rarer type then fails.
        columns = (_cells(column) for _, column in data.items())
        rows = (dict(enumerate(row)) for row in zip(*columns, strict=True))
        return staged(space, name, rows, names)
    data = data.set_axis([f"c{i}" for i in range(len(names))], axis=1)
    spans = [key for key, dtype in data.dtypes.items() if dtype.name.startswith("period")]
    data = data.astype(dict.fromkeys(spans, "string"))  # DuckDB has no type for them.
    data = data.assign(**{key: _cells(it) for key, it in data.items() if _width(it.dtype) == 2})
    space.database.register("frame", data)
    return as_doubles(_typed(space, name, "frame", names))


def _width(dtype: Any) -> int | None:
    """The bytes of a pandas column's floats, if it has floats."""
    dtype = getattr(getattr(dtype, "categories", None), "dtype", dtype)
    return getattr(dtype, "itemsize", None) if dtype.kind == "f" else None


def _cells(column: Any) -> Any:
    if (width := _width(column.dtype)) in (2, 4):
        return as_decimals(column.to_numpy(f"f{width}", na_value=float("nan")))
    return column


def _without_halves(data: Any) -> tuple[Any, frozenset[str]]:
    """DuckDB takes no float16 from polars or Arrow. The names are of the columns that had it."""
    schema = getattr(data, "schema", None)
    if isinstance(schema, Mapping):
        halves = frozenset(name for name, type in schema.items() if str(type) == "Float16")
        return data.cast(dict.fromkeys(halves, float)) if halves else data, halves
    fields = list(schema or ()) if hasattr(data, "set_column") else []
    places = {at: field.name for at, field in enumerate(fields) if str(field.type) == "halffloat"}
    for at, name in places.items():
        data = data.set_column(at, name, data.column(at).cast("float64"))
    return data, frozenset(places.values())


def _typed(space: Workspace, name: str, relation: str, names: Iterable[str] = ()) -> Scan:
    described = space.rows(f"DESCRIBE SELECT * FROM {relation}")
    limits.check_columns(name, len(described))
    columns = positional(names or (row[0] for row in described), (row[1] for row in described))
    return Scan(space, name, renamed(relation, columns), columns, columnar=True)
