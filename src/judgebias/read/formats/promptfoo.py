"""promptfoo's results, from `-o results.json` or `.jsonl`: its graded assertions."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from judgebias.model.questions import CRITERIA
from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import CALL_FAILED, UNREADABLE_REPLY, Converted, Row, scored
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.fields import of_both
from judgebias.read.formats.files import File
from judgebias.read.formats.metrics import Threshold
from judgebias.read.formats.own_results import HarnessPasses
from judgebias.read.formats.shown import SHOWN, Shown
from judgebias.read.quoting import listed
from judgebias.table.verdict_table import NO_ANSWER

_RUBRIC, _BEST = "llm-rubric", "select-best"
_OURS = "judgebias"
"""A Python assertion that calls a judge names it under this key of its `config`."""
_MARKS_OUTAGES = (0, 126)
"""From this version on, these have `metadata.graderError` and `not-` inverts their scores."""
_TIMES_RUNS = (0, 120, 19)
"""From this version on, at the latest, a run that finished has a duration."""
_G_EVALS_THRESHOLD = 0.7
_MARKED = re.compile(
    r"(not-)?((llm|agent|search)-rubric|g-eval|(model-graded-)?factuality|model-graded-closedqa"
    r"|(answer|conversation)-relevance|trajectory:goal-success)"
)
_UNREADABLE = re.compile(r"Could not (extract|parse)|malformed|Invalid select-best|not in JSON")


class _Part(NamedTuple):
    assertion: JsonObject
    result: JsonObject


@dataclass(frozen=True)
class _Check:
    """One metric's results on one output."""

    system: str
    output: str | None
    """None where the provider gave none."""
    parts: list[_Part]
    judge: str
    result: JsonObject

    @property
    def record(self) -> Row:
        """Not every version repeats the test's variables in the result."""
        return {"vars": self.result.maybe("testCase").get("vars"), **self.result.data}

    @property
    def reason(self) -> str | None:
        return "\n\n".join(filter(None, (p.result.text("reason") for p in self.parts))) or None

    @property
    def is_won(self) -> bool:
        return self.parts[0].result.get("pass") is True


def rows(file: File, out: Converted) -> Iterator[Row]:
    passes = HarnessPasses("promptfoo", file, out)
    return passes.with_warnings(_rows(file, passes, out))


def _rows(file: File, passes: HarnessPasses, out: Converted) -> Iterator[Row]:
    entries = list(file.entries())
    results = [result for entry in entries for result in _results(entry)]
    if not results:
        return
    for entry in entries:
        _check_whole(entry, file, out)
    systems = _systems(results)
    out.models |= {systems[_column(one)]: one.child("provider").name("id", "") for one in results}
    read = _kinds_to_read(entries[0], results, out)
    asked = _prompt_variable(results)
    tests = defaultdict(list)
    for result in sorted(results, key=lambda each: (each.number("testIdx") or 0, _column(each))):
        tests[result.name("testIdx")].append(result)

    for index, test in tests.items():
        # A repeated test gets a new index, so the variables tell which tests are one item.
        prompt = _variables(test[0])
        item = prompt or index
        prompt = test[0].child("testCase").child("vars").text(asked) or prompt
        common = {"item": item, "repeat": out.repeat(item), "prompt": prompt}
        common |= test[0].child("testCase").child("metadata").columns("metadata.")
        by_metric = _checks(test, systems, read, out)
        for (is_best, metric), checks in by_metric.items():
            calls = _pairs(checks, metric, out) if is_best else _scores(checks, metric, passes)
            for row in calls:
                yield common | row | {"metric": metric, SHOWN: partial(_shown, by_metric, is_best)}


def _shown(checks: dict[tuple[bool, str], list[_Check]], of_pairs: bool) -> Shown:
    """The rubrics of all the test's metrics, since people grade a response on each in turn."""
    rubrics = {
        f"{metric}: {rubric}": None
        for (is_best, metric), (check, *_) in checks.items()
        for assertion, result in check.parts
        if is_best == of_pairs and (rubric := _rubric(assertion, result))
    }
    return Shown(given={CRITERIA: "\n".join(rubrics)})


def _rubric(assertion: JsonObject, result: JsonObject) -> str | None:
    text = result.maybe("metadata").text("renderedAssertionValue") or assertion.text("value")
    return f"not: {text}" if text and assertion.name("type").startswith("not-") else text


def _results(entry: JsonObject) -> list[JsonObject]:
    return [entry] if entry.has("testIdx") else entry.child("results").children("results")


def _version(export: JsonObject) -> tuple[int, ...]:
    version = export.maybe("metadata").text("promptfooVersion") or ""
    return tuple(map(int, re.findall(r"\d{1,9}", version)))


def _check_whole(export: JsonObject, file: File, out: Converted) -> None:
    if export.has("testIdx"):
        template = "{} does not say whether promptfoo finished. Give the file of `-o results.json`."
        out.doubt("incomplete", template, file.name)
        return
    run, tests = export.child("results"), export.maybe("config").get("tests")
    stats, held = run.maybe("stats"), len(run.children("results"))
    repeats = export.maybe("runtimeOptions").number("repeat") or 1
    planned = len(tests) * repeats * len(run.children("prompts")) if isinstance(tests, list) else 0
    # A filter leaves tests out too, but such a run comes to its end.
    needs_a_duration = held < planned or (stats and _version(export) >= _TIMES_RUNS)
    if needs_a_duration and not stats.has("durationMs"):
        template = "promptfoo's run in {} did not finish. Finish it with `promptfoo eval --resume`."
        out.doubt("incomplete", template, file.name)
    elif held < (ran := sum(stats.number(k) or 0 for k in ("successes", "failures", "errors"))):
        template = "{} holds {:,} of promptfoo's {:,.0f} results. Export all of them."
        out.doubt("incomplete", template, file.name, held, ran)


def _column(result: JsonObject) -> float:
    return result.number("promptIdx") or 0


def _output(result: JsonObject) -> str | None:
    """promptfoo grades no output that comes with an error, and scores it 0."""
    response = result.child("response")
    return None if response.get("error") else response.text("output")


def _systems(results: list[JsonObject]) -> dict[float, str]:
    """A column is a provider and a prompt. Its name holds what tells it from the others."""
    columns = {}
    for result in results:
        provider = result.child("provider")
        label = " ".join(result.child("prompt").name("label", "prompt").split())
        columns[_column(result)] = (
            provider.name("label", "") or provider.name("id", "provider"),
            label if len(label) <= 60 else f"prompt {_column(result) + 1:g}",
        )
    providers, prompts = ({column[part] for column in columns.values()} for part in (0, 1))
    if len(prompts) == 1:
        names = {index: provider for index, (provider, _) in columns.items()}
    elif len(providers) == 1:
        names = {index: prompt for index, (_, prompt) in columns.items()}
    else:
        names = {index: " / ".join(column) for index, column in columns.items()}
    uses = Counter(names.values())
    return {i: name if uses[name] == 1 else f"{name} ({i + 1:g})" for i, name in names.items()}


def _variables(result: JsonObject) -> str | None:
    """The test's input. The rendered prompt belongs to one system, and would give it away."""
    variables = result.child("testCase").child("vars") or result.child("vars")
    texts = {name: variables.text(name) for name in sorted(variables.data)}
    if len(texts) == 1:
        return next(iter(texts.values()))
    return "\n".join(f"{name}: {text}" for name, text in texts.items()) or None


def _prompt_variable(results: list[JsonObject]) -> str:
    """The one that a saved judge took as the prompt, by which it knows the items that tuned it."""
    notes = (each.maybe("metadata") for result in results for each in _components(result))
    return next(filter(None, (note.text("promptVariable") for note in notes)), "")


def _components(result: JsonObject) -> list[JsonObject]:
    grading = result.child("gradingResult")
    return [each for each in grading.children("componentResults") or [grading] if each]


def _declared(result: JsonObject) -> list[JsonObject]:
    return [
        inner
        for outer in result.child("testCase").children("assert")
        for inner in outer.children("assert") or [outer]
    ] or [each.child("assertion") for each in _components(result)]


def _kind(assertion: JsonObject) -> str:
    kind = assertion.name("type", "")
    return _OURS if kind == "python" and assertion.maybe("config").has(_OURS) else kind


def _kinds_to_read(export: JsonObject, results: list[JsonObject], out: Converted) -> set[str]:
    """The kinds of assertion in which a grader's outage can be told from a low score."""
    marks = _version(export) >= _MARKS_OUTAGES
    kinds = {_kind(each) for result in results for each in _declared(result)} - {""}
    read = {_RUBRIC, _BEST, _OURS, *filter(_MARKED.fullmatch, kinds if marks else ())}
    if unread := sorted(kinds - read):
        out.warn(
            "promptfoo's assertions {} were not read: they have no judge, or the file does not "
            "tell its outages from low scores.",
            listed(unread),
        )
        out.unread += _ever_failed(results, set(unread))
    return read


def _ever_failed(results: list[JsonObject], kinds: set[str]) -> list[str]:
    """An assertion that every output met in full stands in the way of no gate."""
    failed = {
        assertion.name("type")
        for result in results
        if _output(result) is not None
        for assertion, component in _matched(result, kinds)
        if component.get("pass") is not True or component.number_or_other("score") != 1
    }
    return sorted(failed)


def _checks(
    test: list[JsonObject], systems: dict[float, str], read: set[str], out: Converted
) -> dict[tuple[bool, str], list[_Check]]:
    """The test's graded results, by whether they are of select-best, and by metric."""
    checks = defaultdict(list)
    for result in test:
        case = result.child("testCase")
        default = _provider(case.child("options")) or "default grader"
        metrics = _metrics(result, read)
        for key, parts in metrics.items():
            judge = " + ".join(sorted({_provider(part.assertion) or default for part in parts}))
            system = systems[_column(result)]
            checks[key].append(_Check(system, _output(result), parts, judge, result))
        is_weighed = len(metrics) > 1 and len(set(map(_weight, _declared(result)))) > 1
        sets = (one for one in case.children("assert") if one.has("assert"))
        if is_weighed or any(one.get("threshold") is not None for one in (case, *sets)):
            out.warn(
                "promptfoo passes a test by the weights or the threshold of all its assertions. "
                "Here each metric stands alone. Assertions that share a `metric` are weighed."
            )
    return checks


def _metrics(result: JsonObject, read: set[str]) -> dict[tuple[bool, str], list[_Part]]:
    """Assertions that are given one `metric` are one, as in promptfoo. Others are numbered."""
    found = defaultdict(list)
    uses: Counter[str] = Counter()
    for part in _matched(result, read):
        kind = part.assertion.name("type")
        metric = part.assertion.name("metric", kind)
        if kind == _BEST or not part.assertion.get("metric"):
            uses[metric] += 1
            metric = metric if uses[metric] == 1 else f"{metric} {uses[metric]}"
        found[kind == _BEST, metric].append(part)
    return found


def _weight(assertion: JsonObject) -> float:
    weight = assertion.number("weight")
    return 1 if weight is None else weight


def _matched(result: JsonObject, read: set[str]) -> Iterator[_Part]:
    """Each graded assertion of the test, with its result; that is empty if none was kept."""
    # A set of assertions has a result of its own, with no assertion.
    unclaimed = [each for each in _components(result) if not each.has("componentResults")]
    for assertion in _declared(result):
        if (kind := _kind(assertion)) not in read:
            continue
        of_kind = [each for each in unclaimed if _kind(each.child("assertion")) == kind]
        same = [each for each in of_kind if _value(each.child("assertion")) == _value(assertion)]
        bare = [each for each in unclaimed if not each.get("assertion") and not each.get("pass")]
        found = (same or bare or of_kind or [result.maybe("")])[0]
        unclaimed = [each for each in unclaimed if each is not found]
        yield _Part(assertion, found)


def _value(assertion: JsonObject) -> object:
    return assertion.get("value"), assertion.get("metric"), assertion.get("provider")


def _provider(holder: JsonObject) -> str:
    """A provider is an id, an object with one, or either of those under `text`."""
    if _kind(holder) == _OURS:
        return holder.child("config").name(_OURS)
    for entry, key in (holder, "provider"), (holder.maybe("provider"), "text"):
        named = entry.get(key) if isinstance(entry.get(key), str) else entry.maybe(key).get("id")
        if isinstance(named, str):
            return named
    return ""


def _failure(check: _Check) -> str:
    if check.output is None:
        return NO_ANSWER
    return UNREADABLE_REPLY if _UNREADABLE.search(check.reason or "") else CALL_FAILED


def _scores(checks: list[_Check], metric: str, passes: HarnessPasses) -> Iterator[Row]:
    for check in checks:
        graded = [_graded(part, metric) for part in check.parts]
        scores = [one.score for one in graded if one.score is not None]
        weights = [_weight(part.assertion) for part in check.parts]
        row: Row = {"judge": check.judge, "system": check.system, "response": check.output}
        score = None
        if check.output is not None and len(scores) == len(graded):
            score = fmean(scores, weights if len(scores) > 1 and sum(weights) > 0 else None)
            # A good mean can hide the one assertion for which promptfoo fails the output.
            marks = [one.threshold for one in graded if one.threshold is not None]
            mean = Threshold(metric, score, max(marks, default=None), all(g.passed for g in graded))
            row |= passes.of(metric, [*graded, mean])
        yield row | scored(score, _failure(check), check.reason) | {RECORD: check.record}


def _graded(part: _Part, metric: str) -> Threshold:
    assertion, result = part
    # A grader's outage looks like a loss, but for its lacking the assertion.
    outage = result.maybe("metadata").get("graderError")
    # A script that crashed says nothing, so one that graded must say so.
    failed = not result.get("assertion") or outage or (outage is None and _kind(assertion) == _OURS)
    kind, mark = assertion.name("type"), assertion.number("threshold")
    if mark is None and _kind(assertion) == _OURS:
        mark = result.maybe("metadata").number("threshold")
    if mark is None and kind.endswith("g-eval"):
        mark = _G_EVALS_THRESHOLD
    if mark is not None and kind.startswith("not-"):
        mark = 1 - mark
    return Threshold(metric, None if failed else result.number("score"), mark, result.get("pass"))


def _pairs(checks: list[_Check], metric: str, out: Converted) -> Iterator[Row]:
    """The winner beats each other output. Where none passed, the grader failed."""
    out.hide_order(
        "select-best shows outputs in the order they finished, and does not record it.", metric
    )
    if len(checks) > 2:
        out.warn(
            "select-best picked one of more than two outputs. Each such call counts as one pair "
            "for every output that lost; the losers are not compared with each other."
        )
    winner = next((i for i, each in enumerate(checks) if each.is_won), None)
    for (first, a), (second, b) in combinations(enumerate(checks), 2):
        # promptfoo shows the grader an empty text in place of an output that is missing.
        unanswered = a.output is None or b.output is None
        if not unanswered and winner not in (None, first, second):
            continue
        verdict = failure = None
        if unanswered:
            failure = NO_ANSWER
        elif winner is None:
            failure = _failure(a)
        else:
            verdict = "a" if winner == first else "b"
        yield {
            "judge": a.judge,
            "system_a": a.system,
            "system_b": b.system,
            "response_a": a.output,
            "response_b": b.output,
            "order": "unknown",
            "verdict": verdict,
            "failure": failure,
            RECORD: partial(of_both, a.record, b.record),
        }
