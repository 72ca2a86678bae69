"""Phoenix's `evaluate_dataframe`: the user's columns, and a column of objects for each score."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.read.formats.converted import Converted, Row, scored
from judgebias.read.formats.entry import Entry
from judgebias.read.formats.files import File

_DETAILS = "_execution_details"


def recognises(first: Entry) -> bool:
    return any(key.endswith(_DETAILS) for key in first.data)


def rows(file: File, out: Converted) -> Iterator[Row]:
    out.has_roles = False
    records = list(file.entries())
    # A failed call leaves its cell empty, so another row has to say whose call it was.
    metrics = {
        key: score
        for record in records
        for key in record.data
        if key.endswith("_score") and (score := record.maybe(key)).has("name", "direction")
    }
    for key, example in metrics.items():
        name = example.name("name")
        if example.get("kind") in ("code", "heuristic"):
            out.warn_of_rule(name)
        model = example.maybe("metadata").text("model")
        common = {
            "metric": name,
            "judge": "human" if example.get("kind") == "human" else model or name,
            "lower_is_better": example.get("direction") == "minimize",
        }
        for record in records:
            own = [k for k in record.data if k not in metrics and not k.endswith(_DETAILS)]
            score = record.maybe(key)
            grade = score.number("score") if score.has("score") else score.text("label")
            yield {
                **{column: record.text(column) for column in own},
                **common,
                **scored(grade, reasoning=score.text("explanation")),
            }
