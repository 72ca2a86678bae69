"""DeepEval's test runs: `test_run_<time>.json` and `.deepeval/.latest_test_run.json`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from judgebias.model.questions import CONTEXT, CRITERIA, REFERENCE
from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import CALL_FAILED, UNSCORED, Converted, Row, scored
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.formats.gaps import Gaps
from judgebias.read.formats.metrics import Threshold, directions
from judgebias.read.formats.own_results import HarnessPasses
from judgebias.read.formats.shown import SHOWN, Shown, said
from judgebias.table.verdict_table import NO_ANSWER

# DeepEval 3 scores these by how much is wrong, and DeepEval 4 by how much is right.
_HARMS = ("Bias", "Hallucination", "Misuse", "Toxicity")


def rows(file: File, out: Converted) -> Iterator[Row]:
    passes = HarnessPasses("DeepEval", file, out)
    return passes.with_warnings(_of_runs(file, passes, out))


def _of_runs(file: File, passes: HarnessPasses, out: Converted) -> Iterator[Row]:
    for document in file.entries():
        run = document.child("testRunData") or document
        settings = run.child("hyperparameters")
        model = next((key for key in settings.data if key.lower() == "model"), "model")
        system = settings.text(model) or file.stem
        # Conversations have metrics of their own.
        for kind in "testCases", "conversationalTestCases":
            gaps = Gaps(out)
            yield from gaps.filled(_rows(run.children(kind), system, gaps, passes, out))


def _rows(
    cases: list[JsonObject], system: str, gaps: Gaps, passes: HarnessPasses, out: Converted
) -> Iterator[Row]:
    checks = [_check(metric) for case in cases for metric in case.children("metricsData")]
    # In strict mode every passing score equals the threshold, which is then the best score.
    lower = {each.metric: each.threshold == 0 for each in checks if each.metric in _HARMS}
    lower |= directions(checks)
    has_outputs = any(_texts(case)[1] for case in cases)
    for case in cases:
        prompt, response = _texts(case)
        extra = case.maybe("additionalMetadata") or case.maybe("metadata")
        # A case's name and order are only its place in the run.
        item = prompt or case.name("name")
        sample: Row = {"item": item, "prompt": prompt, "system": system, "response": response}
        sample |= extra.columns("metadata.") | {RECORD: case.data, SHOWN: partial(_shown, case)}
        metrics, crashed = case.children("metricsData"), _crashed(case, has_outputs)
        for metric in metrics:
            name, score, _, _ = check = _check(metric)
            judge, error = metric.name("evaluationModel", ""), metric.text("error")
            if not judge and score is not None:
                out.warn_if_rule(name)
            unanswered = crashed or (not response and "actual_output" in (error or ""))
            yield {
                **sample,
                "repeat": out.repeat(item, name),
                "metric": name,
                "judge": judge or name,
                "lower_is_better": lower.get(name),
                **passes.of(name, [check], lower.get(name)),
                **scored(
                    score, NO_ANSWER if unanswered else CALL_FAILED, metric.text("reason") or error
                ),
            }
        if crashed or not metrics:
            has = [metric.name("name") for metric in metrics]
            gaps.add(sample, NO_ANSWER if crashed else UNSCORED, but=has)
    for name in sorted(_of_components(cases) - {each.metric for each in checks}):
        out.warn("{} was not read: it grades a step, and not the response.", name)
        out.unread.append(name)


def _crashed(case: JsonObject, has_outputs: bool) -> bool:
    """A case that only tests retrieval has no output either, but it has a score."""
    if case.maybe("trace").get("status") == "ERRORED":
        return True
    scores = (_check(metric).score for metric in case.children("metricsData"))
    return has_outputs and not _texts(case)[1] and all(score is None for score in scores)


def _of_components(cases: list[JsonObject]) -> set[str]:
    """The metrics on the spans of the cases' traces."""
    return {
        metric.name("name")
        for trace in (case.maybe("trace") for case in cases)
        for key in trace.data
        if key.endswith("Spans")
        for span in trace.children(key)
        for metric in span.children("metricsData")
    }


def _check(metric: JsonObject) -> Threshold:
    score = None if metric.get("error") else metric.number("score")
    return Threshold(metric.name("name"), score, metric.number("threshold"), metric.get("success"))


def _shown(case: JsonObject) -> Shown:
    turns = case.children("turns")
    talk: list[object] = []
    for turn in turns:
        talk += [*_tools(turn), said(turn.text("role") or "user", turn.text("content") or "")]
    if not turns and (tools := _tools(case)):
        talk = [said("user", case.text("input") or ""), *tools]
    sources = (
        holder.content(key)
        for holder in (case, *turns)
        for key in ("scenario", "context", "retrievalContext")
    )
    given = {
        CONTEXT: "\n\n".join(dict.fromkeys(filter(None, sources))),
        REFERENCE: case.text("expectedOutput"),
        CRITERIA: case.text("expectedOutcome"),
    }
    return Shown([talk] if talk else (), given)


def _tools(holder: JsonObject) -> list[object]:
    called = holder.get("toolsCalled") or holder.get("tools_called")
    messages: list[object] = []
    for tool in called if isinstance(called, list) else ():
        if isinstance(tool, dict):
            arguments = tool.get("inputParameters") or tool.get("input_parameters") or {}
            messages.append({"type": "tool_call", "name": tool.get("name"), "args": arguments})
            if tool.get("output") is not None:
                messages.append(said("tool", JsonObject(tool, holder.place).text("output")))
    return messages


def _texts(case: JsonObject) -> tuple[str | None, str | None]:
    """A conversation is graded whole, so its response is all that the assistant said."""
    turns = case.children("turns")
    if not turns:
        return case.text("input"), case.text("actualOutput")
    asked, answered = (
        "\n\n".join(turn.text("content") or "" for turn in turns if turn.get("role") == role)
        for role in ("user", "assistant")
    )
    return case.text("scenario") or asked, answered
