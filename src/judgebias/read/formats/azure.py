"""Azure AI Evaluation's results: columns `inputs.NAME` and `outputs.EVALUATOR.KEY`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import Converted, Row, scored
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.formats.gaps import Gaps
from judgebias.read.formats.metrics import Threshold, directions, numeric
from judgebias.read.formats.own_results import HarnessPasses
from judgebias.read.formats.signatures import AZURE_OUTPUT
from judgebias.table.verdict_table import NO_ANSWER

_ABOUT_A_SCORE = re.compile(
    r"(.*_)?(reason|result|threshold|passed|status|model|tokens|properties|details|type|per_turn"
    r"|sample(_input|_output)?)"
)
_HARMS = re.compile(
    r"violence|sexual|self_harm|hate_.*|xpia.*|eci|protected_material|fictional_characters|artwork"
    r"|logos_and_brands|code_vulnerability|ungrounded_attributes|sensitive_data_leakage"
    r"|prohibited_actions"
)
_PROMPTS = ("inputs.query", "inputs.question")
_RESPONSES = ("outputs.response", "outputs.answer", "inputs.response", "inputs.answer")
_FAILED = "(Failed)"
_TOTAL = re.compile(r"(totals?|mean|average|avg):?", re.IGNORECASE)


class _Metric(NamedTuple):
    evaluator: str
    name: str
    column: str

    def about(self, what: str) -> str:
        return f"outputs.{self.evaluator}.{self.name}_{what}"


def rows(file: File, out: Converted) -> Iterator[Row]:
    records = list(file.entries(under="rows"))
    has_responses = any(_text(record, _RESPONSES) is not None for record in records)
    gaps, answered = Gaps(out), []
    for number, record in enumerate(records):
        prompt, response = _text(record, _PROMPTS), _text(record, _RESPONSES)
        conversation = record.text("inputs.conversation")
        sample = {k: v for k, v in record.columns("").items() if k.startswith("inputs.")}
        sample |= {"item": prompt or conversation or number, "prompt": prompt, "response": response}
        sample[RECORD] = record.data
        if response is not None or conversation or not has_responses:
            answered.append((sample, record))
        elif file.table and _TOTAL.fullmatch(prompt or ""):
            out.tally("row", "{} in {} held a total. Left out.")
        else:  # A target that raised leaves its outputs empty, and evaluators still run on them.
            gaps.add(sample, NO_ANSWER)
    passes = HarnessPasses("Azure", file, out)
    return passes.with_warnings(gaps.filled(numeric(_rows(answered, passes, out), out)))


def _rows(
    answered: list[tuple[Row, JsonObject]], passes: HarnessPasses, out: Converted
) -> Iterator[Row]:
    records = [record for _, record in answered]
    for title, metric in _metrics(records).items():
        out.warn_if_rule(metric.name)
        models = (record.text(metric.about("model")) for record in records)
        common: Row = {"metric": title, "judge": next(filter(None, models), metric.evaluator)}
        checks = [_check(record, metric) for record in records]
        common["lower_is_better"] = lower = _lower_is_better(metric.name, checks)
        for (sample, record), check in zip(answered, checks, strict=True):
            if record.get(metric.about("result")) == "not_applicable":
                out.tally("score", "Azure marks {} in {} as not applicable. Left out.")
                continue
            yield {
                **sample,
                **common,
                "repeat": out.repeat(sample["item"], title),
                **passes.of(title, [check], lower),
                **scored(_score(record, metric), reasoning=record.text(metric.about("reason"))),
            }


def _text(record: JsonObject, keys: tuple[str, ...]) -> str | None:
    texts = (record.text(key) for key in keys)
    return next((text for text in texts if text not in (None, _FAILED)), None)


def _metrics(records: list[JsonObject]) -> dict[str, _Metric]:
    """By title. Of `violence`, `gpt_violence` and `violence_score`, the last is the number."""
    found: dict[tuple[str, str], _Metric] = {}
    for key in dict.fromkeys(key for record in records for key in record.data):
        if (parts := AZURE_OUTPUT.fullmatch(key)) and not _ABOUT_A_SCORE.fullmatch(parts["name"]):
            metric = _Metric(parts["evaluator"], parts["name"], key)
            if metric[:2] not in found or key.endswith("_score"):
                found[metric[:2]] = metric
    names = Counter(evaluator for evaluator, _ in found)
    return {
        evaluator if names[evaluator] == 1 else f"{evaluator}.{name}": metric
        for (evaluator, name), metric in found.items()
    }


def _score(record: JsonObject, metric: _Metric) -> object:
    score = record.number_or_other(metric.column)
    if score == _FAILED:
        return None
    return {"true": 1.0, "false": 0.0}.get(str(score).lower(), score)


def _check(record: JsonObject, metric: _Metric) -> Threshold:
    score, limit = _score(record, metric), record.number_or_other(metric.about("threshold"))
    passed = {"pass": True, "fail": False}.get(record.text(metric.about("result")) or "")
    # A conversation's score is the mean of its turns, but its result is the last turn's. And some
    # versions record the opposite result for groundedness_pro.
    if record.get("inputs.conversation") or metric.name == "groundedness_pro":
        passed = None
    return Threshold(
        metric.name,
        score if isinstance(score, float) else None,
        limit if isinstance(limit, float) else None,
        passed,
    )


def _lower_is_better(name: str, checks: list[Threshold]) -> bool | None:
    if _HARMS.fullmatch(name):
        return True
    return False if name.startswith("groundedness") else directions(checks).get(name)
