"""DeepEval's test runs: `test_run_<time>.json` and `.deepeval/.latest_test_run.json`."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.read.formats.converted import Converted, Row, scored
from judgebias.read.formats.entry import Entry
from judgebias.read.formats.files import File
from judgebias.read.formats.metrics import Threshold, directions

# DeepEval 3 scores these by how much is wrong, and DeepEval 4 by how much is right.
_HARMS = ("Bias", "Hallucination", "Misuse", "Toxicity")


def recognises(first: Entry) -> bool:
    run = first.maybe("testRunData") or first
    return run.has("testCases") or run.has("conversationalTestCases")


def rows(file: File, out: Converted) -> Iterator[Row]:
    for document in file.entries():
        run = document.child("testRunData") or document
        settings = run.child("hyperparameters")
        model = next((key for key in settings.data if key.lower() == "model"), "model")
        system = settings.text(model) or file.stem
        cases = run.children("testCases") + run.children("conversationalTestCases")
        checks = [_check(metric) for case in cases for metric in case.children("metricsData")]
        # In strict mode every passing score equals the threshold, which is then the best score.
        lower = {each.metric: each.threshold == 0 for each in checks if each.metric in _HARMS}
        lower |= directions(checks)
        for case in cases:
            prompt, response = _texts(case)
            # A case's name and order are only its place in the run.
            item = prompt or case.name("name")
            extra = case.maybe("additionalMetadata") or case.maybe("metadata")
            for metric in case.children("metricsData"):
                name, score, _, _ = _check(metric)
                judge = metric.name("evaluationModel", "")
                if not judge and score is not None:
                    out.warn_of_rule(name)
                yield {
                    "item": item,
                    "repeat": out.repeat(item, name),
                    "prompt": prompt,
                    "system": system,
                    "response": response,
                    "metric": name,
                    "judge": judge or name,
                    "lower_is_better": lower.get(name),
                    **scored(score, reasoning=metric.text("reason") or metric.text("error")),
                    **extra.columns("metadata."),
                }


def _check(metric: Entry) -> Threshold:
    score = None if metric.get("error") else metric.number("score")
    return Threshold(metric.name("name"), score, metric.number("threshold"), metric.get("success"))


def _texts(case: Entry) -> tuple[str | None, str | None]:
    """A conversation is graded whole, so its response is all that the assistant said."""
    turns = case.children("turns")
    if not turns:
        return case.text("input"), case.text("actualOutput")
    asked, said = (
        "\n\n".join(turn.text("content") or "" for turn in turns if turn.get("role") == role)
        for role in ("user", "assistant")
    )
    return case.text("scenario") or asked, said
