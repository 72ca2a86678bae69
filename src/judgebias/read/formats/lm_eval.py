"""lm-evaluation-harness's `samples_<task>_<date>.jsonl`, as `--log_samples` writes them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from judgebias.model.questions import REFERENCE
from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import Converted, Row, scored
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.formats.metrics import numeric
from judgebias.read.formats.shown import SHOWN, Shown

_NAME = re.compile(r"(?:samples_)?(?P<task>.*?)(?:_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+))?", re.DOTALL)
_NOT_METRICS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash"),
}


def rows(file: File, out: Converted) -> Iterator[Row]:
    return numeric(_rows(file, out), out)


def _rows(file: File, out: Converted) -> Iterator[Row]:
    name = _NAME.fullmatch(file.stem)
    task, date = (name["task"], name["date"]) if name else ("", None)
    beside = file.path.with_name(f"results_{date}.json")
    results = File.at(beside).first() if beside.is_file() else JsonObject({}, file.name)
    # The samples do not name their model, but the run's results do, and so does its folder.
    system = results.text("model_name") or file.path.resolve().parent.name or "model"
    lower, documents = _directions(file, task, date), set()
    for entry in file.entries():
        documents.add(entry.name("doc_id"))
        text_filter = entry.name("filter", "none")
        responses = entry.get("filtered_resps")
        response = responses[0] if isinstance(responses, list) and responses else None
        common = {
            "item": f"{task}/{entry.name('doc_id')}",
            "task": task,
            "prompt": entry.maybe("arguments").maybe("gen_args_0").text("arg_0"),
            "system": system,
            # A multiple-choice task has log-likelihoods here.
            "response": response if isinstance(response, str) else None,
            RECORD: entry.data,
            SHOWN: partial(Shown, given={REFERENCE: entry.text("target")}),
        } | entry.maybe("doc").columns("doc.")
        for metric in _metrics(entry):
            score = entry.number_or_other(metric)
            if isinstance(score, float):
                # A task that generates text may have a model work out its accuracy.
                rules = () if common["response"] else ("acc", "acc_norm")
                out.warn_if_rule(metric, *rules)
            about = {
                "metric": metric if text_filter == "none" else f"{metric},{text_filter}",
                "judge": metric,
                "lower_is_better": lower.get(metric),
            }
            yield common | scored(score) | about
    _check_against(results, task, len(documents), file, out)


def _check_against(results: JsonObject, task: str, held: int, file: File, out: Converted) -> None:
    if held < (run := results.maybe("n-samples").maybe(task).number("effective") or 0):
        template = "{} holds {:,} of the {:,.0f} documents that lm-eval ran. Get the whole file."
        out.doubt("incomplete", template, file.name, held, run)
    for metric in results.maybe("configs").maybe(task).children("metric_list"):
        if metric.get("aggregation") not in (None, "mean", "nanmean"):
            template = "lm-eval's own figure for {} is not a mean, as the one here is."
            out.warn(template, metric.name("metric", task))


def _directions(file: File, task: str, date: str | None) -> dict[str, bool]:
    """By metric, whether lower is better. Any run of the task tells, if its own is not there."""
    others = file.path.parent.glob("results*.json*")
    for path in sorted(others, key=lambda path: (str(date) not in path.name, path)):
        results = File.at(path).glance()
        # Older versions have it only in the task's config.
        listed = results.maybe("configs").maybe(task).children("metric_list")
        higher = {each.name("metric", ""): each.get("higher_is_better") for each in listed}
        if higher := higher | dict(results.maybe("higher_is_better").maybe(task).data):
            return {metric: not up for metric, up in higher.items() if isinstance(up, bool)}
    return {}


def _metrics(entry: JsonObject) -> list[str]:
    """Older files do not list them."""
    listed = entry.get("metrics")
    if listed is None:
        return [key for key in entry.data if key not in _NOT_METRICS]
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        raise entry.error("metrics", "a list of names")
    return listed
