"""A plain table of any kind, recognised by its content."""

from __future__ import annotations

import shutil
from dataclasses import replace
from pathlib import Path

from judgebias.model.errors import InputError
from judgebias.model.reading import ReadSettings
from judgebias.read.open.batches import as_one_file
from judgebias.read.open.delimited import scan_delimited
from judgebias.read.open.files import SourceFile
from judgebias.read.open.frames import scan_memory, scan_parquet
from judgebias.read.open.ignoring import drop_ignored
from judgebias.read.open.json_table import scan_json
from judgebias.read.open.own_marks import without_own_marks
from judgebias.read.open.parts import with_staged_part
from judgebias.read.open.scan import Column, Scan, Workspace
from judgebias.read.open.text_files import open_bytes, open_text


def scan_table(space: Workspace, source: SourceFile, options: ReadSettings) -> Scan:
    if source.part is not None:  # The files are the parts, and so nothing within one is.
        options = replace(options, part_per=None)
    return drop_ignored(without_own_marks(with_staged_part(_scan(space, source, options))))


def _scan(space: Workspace, source: SourceFile, options: ReadSettings) -> Scan:
    path, name = source.path, source.name
    if path is None:
        return scan_memory(space, source.data, name, options)
    if source.members:
        scan = replace(_scan_together(space, source, options), members=source.members)
        return _numbered(scan) if options.over and options.over.files else scan
    with open_bytes(path, name) as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{name} is an old or password-protected workbook. Save it as plain xlsx.")
    if magic == b"PAR1":
        return scan_parquet(space, [_unpacked(space, path, name)], name)
    if magic == b"PK\x03\x04":
        from judgebias.read.open.workbook import scan_workbook

        return scan_workbook(space, _unpacked(space, path, name), name, options)
    with open_text(path, name) as file:
        start, encoding = "".join(file.read(1000).split()), file.encoding
    suffix = path.name.lower().removesuffix(".gz").rpartition(".")[2]
    is_json = start.startswith(('{"', "[{")) or (start and suffix in ("json", "jsonl", "ndjson"))
    if is_json:
        scan = scan_json(space, path, name, options)
    else:
        scan = scan_delimited(space, path, name, options.column)
    if encoding == "cp1252":
        scan.warnings.append(
            f"{name} is not UTF-8, and was read as Windows-1252. If it is in a script other than "
            "Western European, save it as UTF-8."
        )
    return scan


def _scan_together(space: Workspace, source: SourceFile, options: ReadSettings) -> Scan:
    paths = [member.path for member in source.members]
    if paths[0].suffix == ".parquet":
        return scan_parquet(space, paths, source.name)
    return _scan(space, SourceFile(source.name, as_one_file(source.members, space.folder)), options)


def _numbered(scan: Scan) -> Scan:
    """With each row's file, as the part that it is from."""
    if not scan.member:
        sizes = scan.space.bind([rows for _, _, rows in scan.members])
        files = f"SELECT unnest({sizes}) AS rows, generate_subscripts({sizes}, 1) - 1 AS file"
        each = f"SELECT unnest(repeat([file], rows)) AS member FROM ({files})"
        scan.relation, scan.member = f"(FROM {scan.relation} POSITIONAL JOIN ({each}))", "member"
    return replace(scan, part=Column("", scan.member))


def _unpacked(space: Workspace, path: Path, name: str) -> Path:
    with open_bytes(path, name) as file:
        if file.seekable():
            return path
        with (copy := space.folder / "unpacked").open("wb") as target:
            shutil.copyfileobj(file, target)
    return copy
