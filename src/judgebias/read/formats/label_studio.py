"""Label Studio's exports: JSON, and the flat JSON-MIN and CSV."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.read.formats.converted import Converted, Row
from judgebias.read.formats.entry import Entry
from judgebias.read.formats.files import File
from judgebias.read.formats.labels import LABELS, Annotation, labels
from judgebias.read.names import squeezed


def recognises(first: Entry) -> bool:
    return first.has("annotations") and bool(first.maybe("data"))


def recognises_table(header: Entry) -> bool:
    return header.has("annotation_id", "annotator", "lead_time")


def rows(file: File, out: Converted) -> Iterator[Row]:
    annotations = (
        annotation
        for task in file.entries()
        for annotation in (_nested(task) if recognises(task) else _flat(task, file))
    )
    return labels(annotations, file, out)


def _nested(task: Entry) -> Iterator[Annotation]:
    for annotation in task.children("annotations"):
        if not (annotation.get("was_cancelled") or annotation.get("skipped")):
            answers = {
                result.name("from_name", ""): _answer(result.maybe("value"))
                for result in annotation.children("result")
            }
            person = annotation.maybe("completed_by").text("id")
            person = person or annotation.text("completed_by")
            yield Annotation(dict(task.child("data").data), person, answers)


def _flat(row: Entry, file: File) -> Iterator[Annotation]:
    """A choice stands there as plain text, so only its column's name tells it from the data."""
    answers = {}
    for key, value in row.data.items():
        only = value[0] if isinstance(value, list) and len(value) == 1 else None
        if isinstance(only, dict) and (answer := _answer(Entry(only, ""))) is not None:
            answers[key] = answer
        elif squeezed(key) in LABELS or key == file.options.column.get("human"):
            answers[key] = value
    # JSON-MIN writes the task's number over the uploaded id.
    own = {*answers, "annotation_id", "lead_time", "agreement", *["id"] * file.is_json}
    if row.get("annotation_id"):
        uploaded = {key: row.text(key) for key in row.data if key not in own}
        yield Annotation(uploaded, row.text("annotator"), answers)


def _answer(value: Entry) -> object:
    """Of Pairwise, Rating, Number or Choices; None for any other control."""
    choices = value.get("choices")
    if isinstance(choices, list):
        return ", ".join(map(str, choices))
    return value.text("selected") or value.text("rating") or value.text("number")
