"""Braintrust's export of an experiment: one event per case, or all of each case's spans."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from statistics import fmean

from judgebias.model.questions import REFERENCE
from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import (
    CALL_FAILED,
    EXPECTED,
    UNSCORED,
    Converted,
    Row,
    distinct,
    scored,
)
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.formats.gaps import Gaps
from judgebias.read.formats.pages import Page, lack_their_end
from judgebias.read.formats.shown import SHOWN, Shown
from judgebias.read.formats.signatures import braintrust_list
from judgebias.table.verdict_table import NO_ANSWER

_BATTLE = "Battle"


def rows(file: File, out: Converted) -> Iterator[Row]:
    gaps = Gaps(out)
    for row in gaps.filled(_with_judges(list(_scores(file, gaps, out)))):
        expected = row.pop("expected")
        if row["metric"] == _BATTLE:
            yield _battle(row, expected, out)
        else:
            yield row | {SHOWN: partial(Shown, given={REFERENCE: expected})}


def _scores(file: File, gaps: Gaps, out: Converted) -> Iterator[Row]:
    traces = defaultdict(list)
    for number, span in enumerate(_spans(file, out)):
        traces[span.name("root_span_id", "") or span.name("id", f"{number}")].append(span)
    roots = {trace: _root(spans) for trace, spans in traces.items()}
    models: dict[str, set[str]] = defaultdict(set)
    for root in roots.values():
        named = root.maybe("metadata").text("model")
        models[root.name("experiment_id", "")].update([named] if named else [])

    for trace, spans in traces.items():
        root = roots[trace]
        metadata, experiment = root.maybe("metadata"), root.name("experiment_id", "")
        # A task that raised logs no metadata, and must still count against its system.
        system = metadata.text("model") or _only(models[experiment]) or file.stem or "system"
        if len(models[experiment]) > 1 and root.get("error") and not metadata.text("model"):
            template = (
                "Some cases in {} crashed and name no model to count against. Run those again."
            )
            out.doubt("incomplete", template, file.name)
        if len(models) > 1:
            system += f" ({experiment[:8]})"
        item = root.text("input") or trace
        common = {"item": item, "repeat": out.repeat(item, system), "prompt": root.text("input")}
        common |= metadata.columns("metadata.")
        common |= {"system": system, "response": root.text("output"), RECORD: root.data}
        common["expected"] = root.text("expected")
        for name in sorted(root.maybe("classifications").data.keys() - {*out.unread}):
            out.warn("{} was not read: it is a class, not a score.", name)
            out.unread.append(name)
        calls, error = _calls(root, spans), root.get("error")
        # An error handler may have logged a 0 for each scorer of a task that raised.
        if root.get("output") is None and (error or not calls):
            gaps.add(common, NO_ANSWER)
        elif not calls:
            gaps.add(common, CALL_FAILED if error else UNSCORED)
        else:
            yield from (common | call for call in calls)


def _only(names: set[str]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None


def _spans(file: File, out: Converted) -> Iterator[JsonObject]:
    """Pages run from the latest to the earliest, and may hold an event's older versions too."""
    pages, seen = [], set()
    for entry in file.entries():
        spans = [entry]
        if isinstance(entry.get(braintrust_list(entry)), list):
            spans = entry.children(braintrust_list(entry))
            pages.append(
                Page(entry.get("cursor"), frozenset(s.text("experiment_id") for s in spans))
            )
        for span in spans:
            key = span.text("experiment_id"), span.text("id")
            if not (span.get("_xact_id") and key in seen):
                seen.add(key)
                yield _unquoted(span)
    if lack_their_end(pages):
        template = (
            "{} ends with a `cursor`, so Braintrust may have more. Fetch until a page has none, "
            "and put all of the pages in one file."
        )
        out.doubt("incomplete", template, file.name)


def _with_judges(rows: list[Row]) -> Iterator[Row]:
    """A call that failed may have no trace of its model, and must still count against it."""
    named: dict[object, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row["judge"] != row["metric"]:
            named[row["system"], row["metric"]][row["judge"]] += 1
    for row in rows:
        usual = named[row["system"], row["metric"]].most_common(1)
        is_untraced = row["failure"] and row["judge"] == row["metric"]
        yield row | {"judge": usual[0][0]} if usual and is_untraced else row


def _unquoted(span: JsonObject) -> JsonObject:
    """Its CSV has texts as JSON too."""
    texts = {}
    for key, cell in span.cells.items():
        with suppress(ValueError):
            if cell.startswith('"'):
                texts[key] = json.loads(cell)
    return replace(span, data={**span.data, **texts})


def _root(spans: list[JsonObject]) -> JsonObject:
    for span in spans:
        if span.get("is_root") is True or not span.get("span_parents"):
            return span
    raise spans[0].error("span_parents", "empty in one span of each case: export whole traces")


def _calls(root: JsonObject, spans: list[JsonObject]) -> list[Row]:
    """One per metric. A scorer's span says more than the root's summary of it, so it wins."""
    calls: dict[str, Row] = {}
    given: dict[str, list[float]] = defaultdict(list)
    for name in root.maybe("metadata").maybe("scorer_errors").data:
        calls[name] = {"metric": name, "judge": name} | scored(None)
    for span in [root, *(span for span in spans if span is not root)]:
        scores, attributes = span.child("scores"), span.maybe("span_attributes")
        crashed = attributes.get("type") == "score" and span.get("error") and not scores
        for name in [attributes.name("name")] if crashed else scores.data:
            # An error handler may have logged a 0 for a scorer that raised.
            failed = crashed or calls.get(name, {}).get("failure") == CALL_FAILED
            score = None if failed else scores.number(name)
            if span is not root and not failed:
                # Braintrust averages a score that several of a case's spans have.
                given[name] += [] if score is None else [score]
                score = fmean(given[name]) if given[name] else None
            calls[name] = {"metric": name, "judge": _judge(span, spans) or name} | scored(
                score, CALL_FAILED if failed else UNSCORED, span.maybe("metadata").text("rationale")
            )
    return list(calls.values())


def _judge(scorer: JsonObject, spans: list[JsonObject]) -> str | None:
    """The model that a scorer's span called, where that call was traced."""
    if scorer.maybe("span_attributes").get("type") != "score":
        return None
    for span in spans:
        parents = span.get("span_parents")
        if isinstance(parents, list) and scorer.get("span_id") in parents:
            return span.maybe("metadata").text("model")
    return None


def _battle(row: Row, expected: str | None, out: Converted) -> Row:
    out.hide_order("Battle always shows the output first and the expected answer second.", _BATTLE)
    return {key: row[key] for key in row if key not in ("score", "system", "response")} | {
        "system_a": distinct(row["system"], EXPECTED),
        "system_b": EXPECTED,
        "response_a": row["response"],
        "response_b": expected,
        "p_a": row["score"],
    }
