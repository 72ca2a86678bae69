"""Inspect's logs. `.json` is read as it is, and `.eval` through Inspect's own API."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from functools import partial

from judgebias.model.errors import InputError
from judgebias.model.phrases import count, printable
from judgebias.model.questions import REFERENCE
from judgebias.model.text import fill
from judgebias.read import limits
from judgebias.read.formats import own_results
from judgebias.read.formats.carrier import RECORD
from judgebias.read.formats.converted import (
    CALL_FAILED,
    UNREADABLE_REPLY,
    UNSCORED,
    Converted,
    Row,
    scored,
)
from judgebias.read.formats.entry import JsonObject, content_of
from judgebias.read.formats.files import File
from judgebias.read.formats.gaps import Gaps
from judgebias.read.formats.metrics import numeric
from judgebias.read.formats.shown import SHOWN, Shown
from judgebias.read.formats.signatures import OWN_RESULT
from judgebias.table.verdict_table import NO_ANSWER

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
"""These grades and words are Inspect's own, so that our mean is the one in its log."""
_RULES = ("includes", "match", "pattern", "answer", "exact", "choice", "math")
_EVENT_KEYS = ("event", "type", "name", "action", "model")
_BULKY = {"events", "messages", "store", "attachments", "timelines"}


def rows(file: File, out: Converted) -> Iterator[Row]:
    gaps = Gaps(out)
    return gaps.filled(numeric(_rows(file, gaps, out), out))


def _rows(file: File, gaps: Gaps, out: Converted) -> Iterator[Row]:
    log = _read_archive(file, out) if file.is_zip else _read_json(file)
    header = next(log)
    spec = header.child("eval")
    system = spec.name("model")
    reduced = _reduced(header, file, out)
    logged = 0
    scorers: set[str] = set()
    begun: dict[str, set[str]] = {}
    for sample in log:
        logged += 1
        if sample.get("invalidation"):
            out.excluded["invalidated"] += 1
            continue
        output = sample.child("output")
        choices = output.children("choices")
        response = output.text("completion") or (choices[0].content("message") if choices else None)
        common = {
            "item": sample.name("id"),
            "repeat": sample.name("epoch", "1"),
            "task": spec.text("task"),
            "prompt": sample.content("input"),
            "system": system,
            "response": response,
            RECORD: sample.data,
            SHOWN: partial(_shown, sample),
        } | sample.child("metadata").columns("metadata.")
        graders = _graders(sample)
        scores = list(_scores(sample, graders, spec, out))
        for score in scores:
            own = reduced.get((common["item"], score["metric"]), {})
            yield common | score | (own if score["score"] is not None else {})
        scorers.update(sample.child("scores").data)
        if sample.get("error"):
            has_begun = graders or (scores and not sample.get("events"))
            has = [score["metric"] for score in scores]
            gaps.add(common, CALL_FAILED if has_begun else NO_ANSWER, but=has)
            begun |= {name: models | begun.get(name, set()) for name, models in graders.items()}
        elif not scores:
            gaps.add(common, UNSCORED)
    # A scorer that raised on every sample is in no row, and must not go unnoticed.
    for name in sorted(begun.keys() - scorers):
        gaps.expect(name, " + ".join(sorted(begun[name])) or name)
    _check_whole(header, logged, file, out)


def _shown(sample: JsonObject) -> Shown:
    talk = sample.get("messages") if _is_graded_whole(sample) else sample.get("input")
    return Shown([talk] if isinstance(talk, list) else (), {REFERENCE: sample.content("target")})


def _is_graded_whole(sample: JsonObject) -> bool:
    """A solver's drafts and prompts, which would give it away, count only if a grader read them."""
    logged = sample.get("messages")
    messages = [one for one in logged if isinstance(one, dict)] if isinstance(logged, list) else []
    if any(message.get("tool_calls") for message in messages):
        return True
    scores = sample.maybe("scores")
    asked = "".join(scores.maybe(n).maybe("metadata").content("grading") or "" for n in scores.data)
    answers = [one for one in messages if one.get("role") == "assistant"]
    drafts = [content_of(one) or "" for one in answers[:-1] if one.get("source") != "input"]
    return bool(drafts) and (not asked or all(draft.strip() in asked for draft in drafts))


def _reduced(header: JsonObject, file: File, out: Converted) -> dict[tuple[object, object], Row]:
    """By sample and metric, what Inspect made of the epochs, if that is not their mean."""
    config = header.child("eval").child("config")
    reducers = config.get("epochs_reducer")
    if not (isinstance(reducers, list) and reducers) or "mean" in reducers:
        return {}
    found: dict[tuple[object, object], Row] = {}
    for reduction in header.children("reductions"):
        for sample in reduction.children("samples"):
            for metric, value in _parts(reduction.name("scorer"), sample.get("value")):
                key = sample.name("sample_id"), metric
                found.setdefault(key, {OWN_RESULT: _number(value)})
    if found and (config.number("epochs") or 1) > 1:
        fact = f"In {file.name}, Inspect reduces epochs by {reducers[0]}, and not by their mean."
        own_results.ask(fact, "Inspect", file, out)
    return found


def _check_whole(header: JsonObject, logged: int, file: File, out: Converted) -> None:
    """Samples that are slow, or that someone set aside, are no random part of a run."""
    retry = "Finish it with `inspect eval-retry`."
    if header.get("status") != "success":
        template = "Inspect's run in {} did not finish, so samples may be missing. " + retry
        out.doubt("incomplete", template, file.name)
    elif logged < (planned := header.child("results").number("total_samples") or 0):
        template = "{} holds {:,} of the {:,.0f} samples that Inspect was to run. Run all of them."
        out.doubt("incomplete", template, file.name, logged, planned)
    if invalid := out.excluded["invalidated"]:
        template = "The run in {} lacks {} that someone invalidated. " + retry
        out.doubt("incomplete", template, file.name, count(invalid, "sample"))


def _scores(
    sample: JsonObject, graders: dict[str, set[str]], spec: JsonObject, out: Converted
) -> Iterator[Row]:
    given = sample.child("scores")
    scores = {name: one for name in given.data if (one := _unedited(given.child(name), out))}
    if len(graders) == len(scores) and graders.keys().isdisjoint(scores):
        # Logs from other languages name a scorer one way in events and another in scores.
        graders = dict(zip(scores, graders.values(), strict=True))
    for name, score in scores.items():
        judge = " + ".join(sorted(graders.get(name, ()))) or _configured_grader(score, spec)
        if not judge:
            out.warn_if_rule(name, *_RULES)
        elif judge == spec.get("model"):
            out.warn(
                "{} graded its own answers, which Inspect does unless it is given a grader. Score "
                "again with `--model-role grader=MODEL`, from another maker.",
                judge,
            )
        explanation = score.text("explanation")
        # Older logs record an unreadable grade as "I".
        unreadable = (explanation or "").startswith("Grade not found")
        for metric, value in _parts(name, score.get("value")):
            number = None if unreadable else _number(value)
            yield {"metric": metric, "judge": judge or name} | scored(
                number, UNREADABLE_REPLY, explanation
            )


def _unedited(score: JsonObject, out: Converted) -> JsonObject | None:
    """The score as its scorer gave it; None for one that a person added.

    Edits are no reference either: people edit the scores that they disagree with.
    """
    if not (history := score.children("history")):
        return score
    out.tally("score", "People's edits of {} in {} were left out, since no judge made them.")
    return None if len(history) == 1 or history[0].get("provenance") else history[0]


def _parts(name: str, value: object) -> list[tuple[str, object]]:
    if isinstance(value, list):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict) and value:
        return [(f"{name}/{key}", part) for key, part in value.items()]
    return [(name, value)]


def _number(value: object) -> object:
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    return JsonObject({"": value}, "").number_or_other("")


def _graders(sample: JsonObject) -> dict[str, set[str]]:
    """The models that each scorer called. Scorers run one after another, after the solvers."""
    graders: dict[str, set[str]] = {}
    current: set[str] = set()
    for event in sample.children("events"):
        begins = event.get("event") == "span_begin" or event.get("action") == "begin"
        if begins and event.get("type") == "scorer":
            current = graders.setdefault(event.name("name"), set())
        elif begins and event.get("type") == "solver":
            current = set()
        elif event.get("event") == "model":
            current.add(event.name("model"))
    return graders


def _configured_grader(score: JsonObject, spec: JsonObject) -> str:
    """For a log without events: a model's grade comes with the exchange that led to it."""
    if not score.child("metadata").get("grading"):
        return ""
    roles = spec.child("model_roles")
    return roles.maybe("grader").name("model", "") or "unnamed grader"


def _read_json(file: File) -> Iterator[JsonObject]:
    """The header, then the samples."""
    log = file.first()
    yield log
    yield from log.children("samples")


def _read_archive(file: File, out: Converted) -> Iterator[JsonObject]:
    try:
        from inspect_ai.log import read_eval_log, read_eval_log_samples
    except ImportError:
        raise InputError(
            fill(
                "{} is an Inspect log, which needs Inspect: `pip install inspect-ai`. Or, where "
                "Inspect is installed: `inspect log convert --to json --output-dir DIR FILE`.",
                file.name,
            )
        ) from None
    path = str(file.path.resolve())
    left_out = {"events"} if out.carrier.is_asked else _BULKY
    if out.carrier.for_people:
        left_out = left_out - {"messages"}
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_expansion(file.name, file.path.stat().st_size, unpacked)
        header = read_eval_log(path, header_only=True, format="eval")
        yield JsonObject(
            header.model_dump(include={"status", "eval", "results", "reductions"}), file.name
        )
        for sample in read_eval_log_samples(
            path, all_samples_required=False, resolve_attachments="core", format="eval"
        ):
            events = [{key: getattr(e, key, None) for key in _EVENT_KEYS} for e in sample.events]
            data = sample.model_dump(exclude=left_out) | {"events": events}
            yield JsonObject(data, f"{file.name}, sample {sample.id!r}")
    except InputError:
        raise
    except Exception as error:  # A damaged archive fails in zip, zstd, JSON or pydantic.
        reason = printable(str(error).partition("\n")[0]) or type(error).__name__
        raise InputError(
            f"Inspect cannot read {file.name}: {reason}. Copy the log again."
        ) from error
