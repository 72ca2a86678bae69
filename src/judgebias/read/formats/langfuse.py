"""Langfuse's scores, as its table, its blob storage or its API exports them."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.read.formats.converted import Converted, Row, scored
from judgebias.read.formats.entry import Entry
from judgebias.read.formats.files import File

_SCORED = ("observationid", "traceid", "sessionid", "datasetrunid")


def recognises(first: Entry) -> bool:
    page = first.get("data")
    keys = page[0] if isinstance(page, list) and page else first.data
    return isinstance(keys, dict) and {"traceid", "name", "source", "datatype"} <= {
        *map(_key, keys)
    }


def rows(file: File, out: Converted) -> Iterator[Row]:
    for entry in file.entries(under="data"):
        score = Entry({_key(key): value for key, value in entry.data.items()}, entry.place)
        name, kind = score.name("name"), score.get("datatype")
        if kind not in ("NUMERIC", "BOOLEAN", "CATEGORICAL"):
            out.warn("{} was not read: it is a text, not a score.", name)
            continue
        # Without a config, a category's value is 0 whatever the category.
        is_word = kind == "CATEGORICAL" and not score.get("configid")
        by_hand = score.get("source") == "ANNOTATION"
        judge = f"human_{score.name('authoruserid', '')}".rstrip("_") if by_hand else name
        item = next(filter(None, map(score.text, _SCORED)), None)
        yield {
            **{"item": item, "repeat": out.repeat(item, name, judge)},
            **{"metric": name, "judge": judge},
            **scored(
                score.text("stringvalue") if is_word else score.number("value"),
                reasoning=score.text("comment"),
            ),
            **{key: entry.text(key) for key in ("traceName", "environment") if entry.has(key)},
            **score.maybe("metadata").columns("metadata."),
        }


def _key(key: str) -> str:
    """Blob storage has `trace_id` where the others have `traceId`."""
    return key.replace("_", "").lower()
