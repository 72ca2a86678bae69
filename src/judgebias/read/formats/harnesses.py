"""The rows of a file that is known to be a harness's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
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
    braintrust,
    deepeval,
    fastchat,
    inspect_ai,
    label_studio,
    langfuse,
    llm_comparator,
    lm_eval,
    phoenix,
    promptfoo,
    runs,
)
from judgebias.read.formats.carrier import Carrier
from judgebias.read.formats.converted import Converted, Row
from judgebias.read.formats.files import File, Versions, versions
from judgebias.read.formats.signatures import recognised
from judgebias.table.verdict_table import NO_ANSWER


class _Harness(Protocol):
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

# Harnesses whose file is one run, and what to do about a run without scores. Their systems' names
# leave out the prompt and settings, so two files may differ under one.
_RUNS: dict[str, LiteralString] = {
    "promptfoo": "Add an assertion such as `llm-rubric`, and run promptfoo without `--no-write`.",
    "inspect": "Log samples, and run `inspect score` on them.",
    "deepeval": "Run DeepEval with a metric.",
    "lm-eval": "Use a task whose metric is one number for each document.",
    "braintrust": "Export an experiment that has a scorer.",
}


def converted(file: File, format: str, *, for_people: bool) -> Converted:
    out = Converted(format, carrier=Carrier(file.options, for_people=for_people))
    out.rows = _rows(file, out)
    return out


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
        format = recognised(file, file.glance(at_tables=not file.is_zip))
        if format in _RUNS:
            found[file] = _HARNESSES[format].rows(file, Converted(format))
    return runs.survey(found)
