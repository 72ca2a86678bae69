"""Argilla's records: as JSON, or flat as `to_list(flatten=True)` and the Hub have them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import LiteralString

from judgebias.model.text import fill
from judgebias.model.unsure import Unsure
from judgebias.read.doubts import ignoring
from judgebias.read.formats.converted import Converted, Row
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.formats.labels import Annotation, labels

_Answers = dict[str | None, Row]
"""By person and question."""
_NO_STATUS: LiteralString = (
    "{} does not tell submitted answers from drafts and discarded ones, and {}. Export the "
    "records with `to_list(flatten=True)`, which does."
)


def rows(file: File, out: Converted) -> Iterator[Row]:
    return labels(_annotations(file, out), file, out)


def _annotations(file: File, out: Converted) -> Iterator[Annotation]:
    records = list(file.entries())
    nested = [_nested(record) for record in records]
    if any(nested) and not file.ignores("status"):
        nested = _of_completed(records, nested, file, out)
    for record, answers in zip(records, nested, strict=True):
        own = ("fields", "metadata", "responses", "suggestions", "vectors")
        uploaded = {k: record.text(k) for k in record.data if k not in own and "." not in k}
        uploaded |= {**record.maybe("metadata").data, **record.maybe("fields").data}
        for user, given in (answers | _flat(record)).items():
            yield Annotation(uploaded, user, given, record.data)


def _nested(record: JsonObject) -> _Answers:
    answers: _Answers = defaultdict(dict)
    responses = record.maybe("responses")
    for question in responses.data:
        for response in responses.children(question):
            answers[response.text("user_id")][question] = response.get("value")
    return answers


def _flat(record: JsonObject) -> _Answers:
    answers: _Answers = defaultdict(dict)
    for key in record.data:
        if key.endswith(".responses") and isinstance(values := record.get(key), list):
            users, states = (record.get(f"{key}.{part}") for part in ("users", "status"))
            if not (isinstance(users, list) and isinstance(states, list)):
                raise record.error(f"{key}.users", "a list, beside one of statuses")
            for value, user, state in zip(values, users, states, strict=False):
                if state not in ("draft", "discarded"):
                    answers[str(user)][key.removesuffix(".responses")] = value
    return answers


def _of_completed(
    records: list[JsonObject], nested: list[_Answers], file: File, out: Converted
) -> list[_Answers]:
    """Nested answers lack their status. A record is completed once enough were submitted."""
    kept = []
    for record, answers in zip(records, nested, strict=True):
        is_pending = record.get("status") == "pending"
        kept.append({} if is_pending else answers)
        if is_pending and answers:
            out.tally("pending record", "Answers to {} in {} may be drafts, and were left out.")
    sizes = {len(answers) for answers in kept if answers}
    vouched = ignoring("every answer was submitted", "status")
    if not sizes:
        raise Unsure(fill(_NO_STATUS, file.name, "no record is completed"), [vouched])
    if len(sizes) > 1:
        why = "some records have more answers than it takes to complete one"
        out.doubt("labels", _NO_STATUS, file.name, why, choices=[vouched])
    return kept
