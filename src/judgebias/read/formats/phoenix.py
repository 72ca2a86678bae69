"""Phoenix's `evaluate_dataframe`: the user's columns, and a column of objects for each score."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import CALL_FAILED, Converted, Row, scored
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.formats.signatures import PHOENIX_DETAILS
from judgebias.read.meanings import direction_doubt, is_lower_better
from judgebias.read.names import SPELLINGS, key_of, squeezed
from judgebias.read.spellings import ANSWERS, BAD, GOOD
from judgebias.table.verdict_table import NO_ANSWER

_WORDS = {True: {*GOOD} - {*ANSWERS}, False: {*BAD} - {*ANSWERS}}
"""By whether they are good. A yes may be that to a fault."""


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
    metrics |= {
        f"{name}_score": JsonObject({"name": name}, file.name)
        for name in _never_answered(records)
        if f"{name}_score" not in metrics
    }
    response = _response_column(records, file)
    for key, example in metrics.items():
        name = example.name("name")
        if example.get("kind") in ("code", "heuristic"):
            out.warn_if_rule(name, "matches_regex")
        model = example.maybe("metadata").text("model")
        common = {
            "metric": name,
            "judge": "human" if example.get("kind") == "human" else model or name,
            "lower_is_better": _lower_is_better([record.maybe(key) for record in records]),
        }
        is_asked = key_of(file.options.metric or name) == key_of(name)
        is_open = is_lower_better(file.options, name) is None
        if example.get("direction") == "neutral" and is_asked and is_open:
            doubt = direction_doubt(name)  # However good its name sounds.
            out.doubt(doubt.code, "{}", doubt, choices=doubt.choices)
        for record in records:
            own = [k for k in record.data if k not in metrics and not k.endswith(PHOENIX_DETAILS)]
            score = record.maybe(key)
            grade = score.number("score") if score.has("score") else score.text("label")
            failure = NO_ANSWER if response and not record.text(response) else CALL_FAILED
            yield {
                **{column: record.text(column) for column in own},
                **common,
                RECORD: record.data,
                **scored(grade, failure, score.text("explanation")),
            }


def _lower_is_better(scores: list[JsonObject]) -> bool | None:
    """`maximize` is only Phoenix's default, so it counts where the labels bear it out."""
    directions = {score.text("direction") for score in scores}
    if "minimize" in directions:
        return True
    labelled = [(score.number("score"), score.text("label") or "") for score in scores]
    pairs = {(number > 0, label.lower()) for number, label in labelled if number is not None}
    agree = (word in _WORDS[is_high] for is_high, word in pairs)
    return False if "maximize" in directions and pairs and all(agree) else None


def _never_answered(records: list[JsonObject]) -> list[str]:
    """The evaluators that failed on every row, and so left no score to be known by."""
    keys = dict.fromkeys(
        key for record in records for key in record.data if key.endswith(PHOENIX_DETAILS)
    )
    return [
        key.removesuffix(PHOENIX_DETAILS)
        for key in keys
        if all(record.maybe(key).get("status") in ("FAILED", "DID NOT RUN") for record in records)
    ]


def _response_column(records: list[JsonObject], file: File) -> str | None:
    filled = {squeezed(key): key for record in records for key in record.data if record.text(key)}
    named = file.options.column.get("response")
    names = [squeezed(named)] if named else SPELLINGS["response"]
    return next((filled[name] for name in names if name in filled), None)
