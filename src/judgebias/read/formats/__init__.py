"""The files that evaluation harnesses write, as rows of the verdict table.

Each harness has a signature in `signatures.py`, and a module whose `rows` reads its files.
Each row has under `RECORD` the record that it was made of, from which options reach any field.
"""

from __future__ import annotations

from judgebias.read.formats.converted import Converted
from judgebias.read.formats.files import File
from judgebias.read.formats.signatures import COMPANIONS, FORMATS, is_claimed, is_frame, recognised

__all__ = ["FORMATS", "Converted", "File", "convert", "is_claimed"]


def convert(file: File, *, for_people: bool = False) -> Converted | None:
    """The file's rows if a harness wrote it, or None for what seems to be a plain table."""
    named = file.options.format
    if named is not None and named not in FORMATS:
        return None
    first = file.glance()
    if not file.table:
        for is_companion, holds, instead in COMPANIONS:
            if is_companion(first):
                advice = f"{file.name} holds {holds}, not judgments. Give {instead}."
                is_alone = len(file.among) == 1
                return Converted(named or "table", warnings=[advice] if is_alone else [])
        if is_frame(first):
            return None  # It comes back once it has been opened as a table.
    if (format := named or recognised(file, first)) is None:
        return None
    from judgebias.read.formats.harnesses import converted

    return converted(file, format, for_people=for_people)
