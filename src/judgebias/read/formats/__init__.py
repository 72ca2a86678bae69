"""The files that evaluation harnesses write, as rows of the verdict table.

Each harness has a module with `recognises`, which looks at a file's first JSON object, and `rows`.
Each row has under `RECORD` the record that it was made of, from which options reach any field.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import LiteralString, Protocol

from judgebias.model.errors import InputError
from judgebias.model.phrases import count
from judgebias.model.text import fill, joined
from judgebias.read.formats import (
    alpaca_eval,
    arena_hard,
    argilla,
    azure,
    bench,
    braintrust,
    deepeval,
    fastchat,
    inspect_ai,
    label_studio,
    langfuse,
    llm_comparator,
    lm_eval,
    own_results,
    phoenix,
    promptfoo,
    runs,
)
from judgebias.read.formats.carrier import Carrier
from judgebias.read.formats.converted import Converted, Row
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File, Versions, versions
from judgebias.read.names import OUTCOMES
from judgebias.table.verdict_table import NO_ANSWER

__all__ = ["FORMATS", "Converted", "File", "convert", "is_claimed"]


class _Harness(Protocol):
    def recognises(self, first: JsonObject) -> bool: ...
    def rows(self, file: File, out: Converted) -> Iterator[Row]: ...


_HARNESSES: dict[str, _Harness] = {
    "fastchat": fastchat,
    "alpaca-eval": alpaca_eval,
    "arena-hard": arena_hard,
    "promptfoo": promptfoo,
    "inspect": inspect_ai,
    "deepeval": deepeval,
    "lm-eval": lm_eval,
    "braintrust": braintrust,
    "llm-comparator": llm_comparator,
    "azure": azure,
    "phoenix": phoenix,
    "langfuse": langfuse,
    "label-studio": label_studio,
    "argilla": argilla,
}
FORMATS = tuple(_HARNESSES)

_DOCUMENTS: dict[str, Callable[[JsonObject], bool]] = {
    name: harness.recognises for name, harness in _HARNESSES.items()
}
# Those that may also be frames, CSV files and the like, known by their columns' names.
_TABLES: dict[str, Callable[[JsonObject], bool]] = {
    "braintrust": braintrust.recognises_table,
    "azure": azure.recognises,
    "phoenix": phoenix.recognises,
    "langfuse": langfuse.recognises,
    "label-studio": label_studio.recognises_table,
    "argilla": argilla.recognises_table,
}
# Those that are also read as plain tables, by a user who names the column of outcomes.
_EXPORTS = ("llm-comparator", "azure", "phoenix", "langfuse", "label-studio", "argilla")

# Harnesses whose file is one run, and what to do about a run without scores. Their systems' names
# leave out the prompt and settings, so two files may differ under one.
_RUNS: dict[str, LiteralString] = {
    "promptfoo": "Add an assertion such as `llm-rubric`, and run promptfoo without `--no-write`.",
    "inspect": "Log samples, and run `inspect score` on them.",
    "deepeval": "Run DeepEval with a metric.",
    "lm-eval": "Use a task whose metric is one number for each document.",
    "braintrust": "Export an experiment that has a scorer.",
}

# Files that harnesses keep beside their judgments, and what to read instead.
_COMPANIONS = [
    (bench.is_answer, "answers", "the files in model_judgment"),
    (bench.is_question, "questions", "the files in model_judgment"),
    (alpaca_eval.is_outputs, "one model's outputs", "annotations.json"),
    (lm_eval.is_summary, "totals", "the samples_*.jsonl that lm-eval logs"),
    (inspect_ai.is_listing, "a list of logs", "the logs"),
]


def convert(file: File, *, for_people: bool = False) -> Converted | None:
    """The file's rows if a harness wrote it, or None for what seems to be a plain table."""
    named = file.options.format
    if named is not None and named not in _HARNESSES:
        return None
    first = file.glance()
    if not file.table:
        for is_companion, holds, instead in _COMPANIONS:
            if is_companion(first):
                advice = f"{file.name} holds {holds}, not judgments. Give {instead}."
                is_alone = len(file.among) == 1
                return Converted(named or "table", warnings=[advice] if is_alone else [])
        if _is_frame(first):
            return None  # It comes back once it has been opened as a table.
    if (format := named or _recognised(file, first)) is None:
        return None
    out = Converted(format, carrier=Carrier(file.options, for_people=for_people))
    out.rows = _rows(file, out)
    return out


def is_claimed(first: JsonObject) -> bool:
    """Whether a file that starts so may be a harness's, and so depend on its name and folder."""
    tests = [
        *_DOCUMENTS.values(),
        *_TABLES.values(),
        *(is_companion for is_companion, _, _ in _COMPANIONS),
    ]
    return any(test(first) for test in tests)


def _is_frame(first: JsonObject) -> bool:
    """Whether the object is a table's columns, as `DataFrame.to_json()` writes them."""
    columns = list(first.data.values())
    if len(columns) < 2 or not all(isinstance(column, dict | list) for column in columns):
        return False
    indexes = {tuple(column) if isinstance(column, dict) else len(column) for column in columns}
    return len(indexes) == 1 and any(recognises(first) for recognises in _TABLES.values())


def _recognised(file: File, first: JsonObject) -> str | None:
    if inspect_ai.is_archive(file):
        return "inspect"
    options = file.options
    tests = _DOCUMENTS if file.is_json and not file.table else _TABLES
    format = next((name for name, recognises in tests.items() if recognises(first)), None)
    if format in _EXPORTS and not options.labels_for:
        is_flat = format == "label-studio" and file.table
        named = {options.column.get(role) for role in OUTCOMES} - {None, own_results.COLUMN}
        return None if is_flat or named else format
    return format


def _rows(file: File, out: Converted) -> Iterator[Row]:
    made = _HARNESSES[out.format].rows(file, out)
    carried = (out.carrier.carry(row, has_roles=out.has_roles) for row in made)
    rows = _noting_crashes(carried, file, out)
    if out.format in _RUNS:
        if len(file.among) > 1:
            rows = _survey(versions(file.among)).apply(file, rows, out)
        if (first := next(rows, None)) is None:
            nothing = f"{file.name} has no scores, so there is no judge to audit."
            raise InputError(joined([nothing, *out.warnings, fill(_RUNS[out.format])]))
        yield first
    yield from rows
    out.warn_of_tallies(file.name)
    out.warnings += dict.fromkeys(file.warnings)


def _noting_crashes(rows: Iterator[Row], file: File, out: Converted) -> Iterator[Row]:
    by_metric: Counter[object] = Counter()
    for row in rows:
        if row.get("failure") == NO_ANSWER:
            by_metric[row.get("metric"), row.get("judge")] += 1
        yield row
    if by_metric:
        template = "A system gave no answer to {} in {}. The figures are of the others alone."
        out.warn(template, count(max(by_metric.values()), "sample"), file.name)


@lru_cache(maxsize=4)
def _survey(files: Versions) -> runs.Survey:
    found = {}
    for file in (File.at(path) for path, _ in files):
        format = _recognised(file, file.glance(at_tables=not file.is_zip))
        if format in _RUNS:
            found[file] = _HARNESSES[format].rows(file, Converted(format))
    return runs.survey(found)
