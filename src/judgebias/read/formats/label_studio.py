"""Label Studio's exports: JSON, and the flat JSON-MIN and CSV."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.model.unsure import Unsure
from judgebias.read import spellings
from judgebias.read.doubts import naming
from judgebias.read.formats.converted import Converted, Row
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.formats.labels import Annotation, are_choices, labels
from judgebias.read.formats.signatures import is_label_studio
from judgebias.read.names import OUTCOMES, PAIRED, SINGLE, SPELLINGS, squeezed
from judgebias.read.quoting import listed, quoted

_OWN = ("annotation_id", "annotator", "lead_time", "agreement", "created_at", "updated_at")
_LABELS = {name for role in (*OUTCOMES, "human") for name in SPELLINGS[role]}
_CONTEXT = ("item", "prompt", "turn", "repeat", "metric", "judge", "reasoning", *SINGLE, *PAIRED)
_NO_ANSWERS = {name for role in _CONTEXT for name in SPELLINGS[role]}
_GRADE_WORDS = {*spellings.GOOD, *spellings.BAD}


def rows(file: File, out: Converted) -> Iterator[Row]:
    return labels(_annotations(file, out), file, out)


def _annotations(file: File, out: Converted) -> Iterator[Annotation]:
    tasks = list(file.entries())
    if tasks and not is_label_studio(tasks[0]):
        yield from _flat(tasks, file, out)
    else:
        yield from (annotation for task in tasks for annotation in _nested(task, out))


def _nested(task: JsonObject, out: Converted) -> Iterator[Annotation]:
    for annotation in task.children("annotations"):
        if annotation.get("parent_prediction") and annotation.get("lead_time") is None:
            template = "{} in {} only copied a prediction, and no person worked on it. Left out."
            out.tally("annotation", template)
        elif not (annotation.get("was_cancelled") or annotation.get("skipped")):
            answers = {
                result.name("from_name", ""): _answer(result.maybe("value"))
                for result in annotation.children("result")
            }
            person = annotation.maybe("completed_by").text("id")
            person = person or annotation.text("completed_by")
            record = {**task.data, **annotation.data}
            record.pop("id", None)  # The tool's own number must not pass for an uploaded one.
            yield Annotation(dict(task.child("data").data), person, answers, record)


def _flat(table: list[JsonObject], file: File, out: Converted) -> Iterator[Annotation]:
    question = _question(table, file)
    # JSON-MIN writes the task's number over the uploaded id.
    own = {question, *_OWN, "id"} if file.is_json else {question, *_OWN}
    for row in table:
        if row.get("annotation_id"):
            if row.get("lead_time") is None:
                template = (
                    "Some annotations in {} have no lead time, and may be copies of a model's "
                    "predictions. Give Label Studio's JSON export, which tells."
                )
                out.doubt("labels", template, file.name)
            uploaded = {key: row.text(key) for key in row.data if key not in own}
            answers = {question: _in_list(row, question) or row.get(question)} if question else {}
            record = {key: row.get(key) for key in _OWN if row.has(key)}
            yield Annotation(uploaded, row.text("annotator"), answers, record)


def _question(table: list[JsonObject], file: File) -> str | None:
    """A choice stands there as plain text, just as what was uploaded does."""
    columns = list(dict.fromkeys(key for row in table for key in row.data if key not in _OWN))
    for named in file.options.column.get("human"), file.options.metric:
        if named in columns:
            return named
    controls = [key for key in columns if any(_in_list(row, key) for row in table)]
    has_control = bool(controls)
    waiting = [row for row in table if row.text("id") and not row.get("annotation_id")]
    for key in [key for key in columns if key not in controls]:
        given = {text.lower() for row in table if (text := row.text(key))}
        is_uploaded = squeezed(key) in _NO_ANSWERS or key in file.options.column.values()
        is_uploaded |= any(row.text(key) for row in waiting)
        is_likely = squeezed(key) in _LABELS or given <= _GRADE_WORDS or not has_control
        if given and are_choices(given) and is_likely and not is_uploaded:
            controls.append(key)
    if len(controls) > 1:
        problem = (
            f"{file.name} does not tell people's answers from what was uploaded, as Label "
            f"Studio's JSON does. The labels may be in {listed(controls)}."
        )
        raise Unsure(problem, [naming(f"{quoted(k)} is people's label", human=k) for k in controls])
    return controls[0] if controls else None


def _in_list(row: JsonObject, key: str) -> object:
    """The answer of a control other than Choices, which is an object in a list."""
    value = row.get(key)
    only = value[0] if isinstance(value, list) and len(value) == 1 else None
    return _answer(JsonObject(only, "")) if isinstance(only, dict) else None


def _answer(value: JsonObject) -> object:
    """Of Pairwise, Rating, Number or Choices; None for any other control."""
    choices = value.get("choices")
    if isinstance(choices, list):
        return ", ".join(map(str, choices))
    return value.text("selected") or value.text("rating") or value.text("number")
