"""Langfuse's scores, as its table, its blob storage or its API exports them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from judgebias.model.errors import InputError
from judgebias.model.text import Blank, Option, fill
from judgebias.read import spellings
from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import Converted, Row, scored
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File, Versions, versions
from judgebias.read.formats.pages import Page, lack_their_end
from judgebias.read.formats.signatures import is_langfuse, langfuse_key
from judgebias.read.names import key_of, squeezed
from judgebias.read.quoting import listed

_SCORED = ("observationid", "subject.id", "traceid", "sessionid", "datasetrunid")
_SLICES = ("traceName", "environment")


class _Score(NamedTuple):
    """The keys of `entry` are in one spelling, and those of its subject are flat."""

    entry: JsonObject
    name: str
    kind: str
    item: str
    trace: str
    by_hand: bool
    written: JsonObject


def rows(file: File, out: Converted) -> Iterator[Row]:
    if file.is_json and not file.table:
        _check_pages(file, out)
    held, judged, metrics = [], defaultdict(set), set()
    for score in _scores(file):
        if score.kind not in ("numeric", "boolean", "categorical"):
            if score.kind not in ("text", "correction"):
                raise score.entry.error("datatype", "one of Langfuse's types of score")
            out.warn("{} was not read: it is a text, not a score.", score.name)
            continue
        metrics.add(score.name)
        if not score.by_hand:
            judged[score.name, score.trace].add(score.item)
        # What these mean depends on the rest of the scores.
        if score.by_hand or score.kind == "categorical":
            held.append(score)
        else:
            yield _row(score, score.item, out)
    is_spread = len(file.among) > 1 and any(score.by_hand for score in held)
    in_traces = _judged_in_files(versions(file.among)) if is_spread else judged
    unread = _of_unknown_categories(held, metrics, file, out)
    for score in held:
        if score.name not in unread:
            item = _placed(score, in_traces.get((score.name, score.trace), set()), out)
            yield _row(score, item, out)


def _row(score: _Score, item: str, out: Converted) -> Row:
    entry, name = score.entry, score.name
    judge = f"human_{entry.name('authoruserid', '')}".rstrip("_") if score.by_hand else name
    trace = entry.maybe("trace")  # The API's older versions put the session there.
    session = entry.text("sessionid") or trace.text("sessionId") or trace.text("session_id")
    return {
        "item": item,
        "repeat": out.repeat(item, name, judge),
        "metric": name,
        "judge": judge,
        **scored(_value(score), reasoning=entry.text("comment")),
        **{key: entry.text(langfuse_key(key)) for key in _SLICES if entry.has(langfuse_key(key))},
        **({"sessionId": session} if session else {}),
        **entry.maybe("metadata").columns("metadata."),
        RECORD: score.written.data,
    }


def _scores(file: File) -> Iterator[_Score]:
    for given in file.entries(under="data"):
        data = {langfuse_key(key): value for key, value in given.data.items()}
        entry = JsonObject(data, given.place)
        data |= {langfuse_key(k): v for k, v in entry.maybe("subject").columns("subject.").items()}
        item = next(filter(None, map(entry.text, _SCORED)), None)
        if item is None:
            template = (
                "{} does not say what was scored. Ask Langfuse's API for `fields=subject` too."
            )
            raise InputError(fill(template, entry.place))
        trace = entry.text("traceid") or entry.text("subject.traceid") or item
        kind, source = (squeezed(entry.text(key) or "") for key in ("datatype", "source"))
        yield _Score(entry, entry.name("name"), kind, item, trace, source == "annotation", given)


def _value(score: _Score) -> object:
    """A category's number is only its place in a list, so its name is the grade."""
    entry = score.entry
    if score.kind == "categorical":
        return entry.text("stringvalue") or entry.text("value")
    word = str(entry.get("value")).lower()
    return float(word == "true") if word in ("true", "false") else entry.number("value")


def _of_unknown_categories(
    scores: list[_Score], metrics: set[str], file: File, out: Converted
) -> set[str]:
    """Metrics such as a topic, which must not keep the others from being read."""
    options, words = file.options, defaultdict(set)
    known = {*map(spellings.folded, options.score_values), *spellings.UNREADABLE}
    for score in scores:
        if score.kind == "categorical" and (word := _value(score)):
            words[score.name].add(spellings.folded(str(word)))
    unknown = {
        name: {w for w in words[name] - known if spellings.worth(w) is None} for name in words
    }
    unread = {name for name in unknown if unknown[name]}
    if unread == metrics:
        return set()  # The refusal then names the words.
    unread = {name for name in unread if key_of(name) != key_of(options.metric or "")}
    for name in sorted(unread):
        template = "{} was not read: nothing says what {} are worth. Say so with {}."
        option = Option("score_values", Blank("WORD=N"))
        out.warn(template, name, listed(sorted(unknown[name])), option)
        out.unread.append(name)
    return unread


@lru_cache(maxsize=4)
def _judged_in_files(files: Versions) -> dict[tuple[str, str], set[str]]:
    """By metric and trace, the observations that a judge scored, or the trace itself."""
    judged = defaultdict(set)
    for file in (File.at(path) for path, _ in files):
        if not is_langfuse(file.glance(at_tables=True)):
            continue
        for score in _scores(file):
            if not score.by_hand:
                judged[score.name, score.trace].add(score.item)
    return judged


def _placed(score: _Score, judged: set[str], out: Converted) -> str:
    """People often label a trace, where the judge scored the one observation that answers."""
    if not score.by_hand or not judged or score.item in judged:
        return score.item
    if score.item == score.trace and len(judged) == 1:
        template = (
            "For {}, a label on a trace counts for the one observation that was scored in it."
        )
        out.warn(template, score.name)
        return next(iter(judged))
    template = (
        "For {}, some labels are not on the observation or trace that the judge scored, and were "
        "not used. Have people label what the judge scored."
    )
    out.warn(template, score.name)
    return score.item


def _check_pages(file: File, out: Converted) -> None:
    """The API gives a page at a time, and the others may be in the source's other files."""
    pages = _pages_in(versions(file.among or [file.path]))
    if lack_their_end(page.page for page in pages):
        message = (
            "Langfuse's last page, which has no `cursor`, is missing. Give every page at once, or "
            "all of their scores as one list."
        )
        out.doubt("incomplete", message)
    for total in sorted({page.total for page in pages if page.total}):
        same = [page for page in pages if page.total == total]
        # Two queries may have one total, as for two metrics on the same traces.
        numbers = Counter(number for number, _ in {(page.number, page.ids) for page in same})
        held = len(frozenset().union(*(page.ids for page in same)))
        if held < (whole := max(numbers.values()) * total):
            message = (
                "Langfuse's pages hold only {:,} of its {:,.0f} scores. Give every page, at once."
            )
            out.doubt("incomplete", message, held, whole)


class _Page(NamedTuple):
    """Older versions of the API number their pages and give a total, in place of a cursor."""

    page: Page
    total: float | None
    number: str | None
    ids: frozenset[object]


@lru_cache(maxsize=4)
def _pages_in(files: Versions) -> list[_Page]:
    found = []
    for file in (File.at(path) for path, _ in files):
        if not is_langfuse(file.glance()):
            continue
        for page in file.entries():
            if not page.has("data"):
                break
            meta, scores = page.maybe("meta"), page.children("data")
            # The Python SDK's records write total_items.
            total = meta.number("totalItems") or meta.number("total_items")
            kinds = frozenset[object]((one.text("name"), one.text("source")) for one in scores)
            ids = frozenset(one.text("id") or object() for one in scores)
            found.append(_Page(Page(meta.get("cursor"), kinds), total, meta.text("page"), ids))
    return found
