"""Langfuse's scores, as its table, its blob storage or its API exports them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from judgebias.read.formats.converted import Converted, Row, scored
from judgebias.read.formats.entry import Entry
from judgebias.read.formats.files import File, Versions, versions

_SCORED = ("observationid", "traceid", "sessionid", "datasetrunid")


def recognises(first: Entry) -> bool:
    page = first.get("data")
    keys = page[0] if isinstance(page, list) and page else first.data
    return isinstance(keys, dict) and {"traceid", "name", "source", "datatype"} <= {
        *map(_key, keys)
    }


def rows(file: File, out: Converted) -> Iterator[Row]:
    if file.is_json and not file.table:
        _check_pages(file, out)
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


def _check_pages(file: File, out: Converted) -> None:
    """The API gives a page at a time, and the others may be in the source's other files."""
    short = _short_queries(versions(file.among or [file.path]))
    for total in {total for total, _, _ in _pages(file)} & short.keys():
        said = "Langfuse's pages hold only {:,} of its {:,.0f} scores. Give every page, at once."
        out.doubt("incomplete", said, *short[total])


@lru_cache(maxsize=4)
def _short_queries(files: Versions) -> dict[float, tuple[int, float]]:
    """How many scores there are and should be, by the total that the pages of a query share."""
    pages: dict[float, set[tuple[object, frozenset[object]]]] = defaultdict(set)
    for file in (File.at(path) for path, _ in files):
        if recognises(file.glance()):
            for total, number, ids in _pages(file):
                pages[total].add((number, ids))
    short = {}
    for total, found in pages.items():
        # Two queries may have one total, as for two metrics on the same traces.
        queries = max(Counter(number for number, _ in found).values())
        held = len(frozenset().union(*(ids for _, ids in found)))
        if held < queries * total:
            short[total] = held, queries * total
    return short


def _pages(file: File) -> Iterator[tuple[float, object, frozenset[object]]]:
    """Each page's total, its number and its scores' ids."""
    for page in file.entries():
        meta = page.maybe("meta")
        # The Python SDK's records write total_items.
        if total := meta.number("totalItems") or meta.number("total_items"):
            ids = (score.text("id") or object() for score in page.children("data"))
            yield total, meta.text("page"), frozenset(ids)


def _key(key: str) -> str:
    """Blob storage has `trace_id` where the others have `traceId`."""
    return key.replace("_", "").lower()
