"""A table that judgebias wrote, without what was put in for the sake of the file."""

from __future__ import annotations

import re
from dataclasses import replace

from judgebias.model.stored import ESCAPED, IS_ESCAPED, SEAL
from judgebias.read.names import squeezed
from judgebias.read.open.scan import Scan


def without_own_marks(scan: Scan) -> Scan:
    """In any format, since a CSV may come back as a workbook or a frame, or joined to another."""
    marks = {squeezed(column.name): column for column in scan.columns}
    seal, escaped = (marks.get(squeezed(name)) for name in (SEAL, ESCAPED))
    scan.columns = [column for column in scan.columns if column not in (seal, escaped)]
    if escaped is None:
        return scan
    pattern = scan.space.bind(f"^{IS_ESCAPED}")
    restored = []
    for at, column in enumerate(scan.columns):
        if re.match(IS_ESCAPED, column.name):
            column = replace(column, name=column.name[1:])
        if column.type.startswith(("VARCHAR", "ENUM")) and not column.type.endswith("]"):
            column, cell = replace(column, type="VARCHAR"), f"{column.sql}::VARCHAR"
            restored.append(
                f"""CASE WHEN starts_with({cell}, chr(39)) AND {escaped.sql}::VARCHAR <> ''
                AND regexp_matches({cell}, {pattern}) THEN substr({cell}, 2) ELSE {cell} END
                AS {column.sql}"""
            )
        scan.columns[at] = column
    if restored:
        scan.relation = f"(SELECT * REPLACE ({', '.join(restored)}) FROM {scan.relation})"
    return scan
