"""The verdict table that `run` writes: a row for each entry, repeat and metric."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, repeat as endless
from operator import methodcaller
from typing import Any

from judgebias.commands.run.notices import earlier_judgments, label_of_no_metric, labels_disagree
from judgebias.judge.fields import logged
from judgebias.model.item_hashes import is_among
from judgebias.model.notices import Notice
from judgebias.model.questions import VERDICTS, Question, Reply, identifier
from judgebias.model.reading import ReadSettings
from judgebias.model.stored import VERSION
from judgebias.model.vocabulary import COUNTED
from judgebias.read.meanings import is_lower_better
from judgebias.read.names import OUTCOMES, RATERS, header_likeness, may_be_a_fault, squeezed
from judgebias.read.texts import Entry
from judgebias.table.verdict_table import NO_ANSWER
from judgebias.workflow.judging import ReportingSession
from judgebias.workflow.worksheet import empty_texts, has_answer

_WHICH = ("item", "turn", "prompt")
_ALONE = ("system", "response")
_PAIR = ("system_a", "system_b", "response_a", "response_b")
_DEPENDENCE = {"cluster": "cluster", "weight": "sample_weight"}
"""With names that give these roles."""
_COUNTS = {f"{stem}_{side}" for stem in COUNTED.values() for side in "ab"}
_STILL_APPLY = ("pass_at", "direction", "lower_is_better", "higher_is_better", "length_unit")
_LABELS = {1.0: "a", 0.75: "A>B", 0.5: "tie", 0.25: "B>A", 0.0: "b"}
_CACHED, _STOPPING, _TUNED = "judge_cached", "judge_stopping", "judge_tuned"
_OF_ONE_RUN = set(map(squeezed, (VERSION, _CACHED, _STOPPING, _TUNED)))
"""These say how a table was made, so the input's are not true of the output."""
_PLAIN_VERSION, _MARKED_VERSION = 1, 2
"""A release that does not know `judge_stopping` or `judge_tuned` would mislead, so it must refuse
a table with either. It can read any other."""

_Column = tuple[bool, str]
"""Whether it had a role in the input, and its name."""


@cache
def _label_names(metric: str) -> tuple[set[str], set[str]]:
    """What a metric may be called in a label's row, and what a column of its labels may be."""
    names = {identifier(name) for name in (metric, *metric.split("."))} - {"score"}
    return names, {form.format(n) for n in names if n for form in ("human_{}", "{}_human")}


class RunTable:
    def __init__(
        self,
        entries: Sequence[Entry],
        repeats: int,
        session: ReportingSession,
        options: ReadSettings,
    ) -> None:
        self._entries, self._repeats, self._options = entries, repeats, options
        metrics = session.metrics
        self._metrics = metrics or [""]
        self._pointwise = entries[0].question.second is None
        self._present = {role for entry in entries for role in entry.record.roles}
        wanted = [*_WHICH, *(_ALONE if self._pointwise else _PAIR)]
        criterion = {"metric", identifier(entries[0].record.names.get("metric", "metric"))}
        if not metrics and not criterion.isdisjoint(session.columns):
            wanted.append("metric")
        self._roles = [role for role in wanted if role in self._present]
        self._dependence = {
            role: self._name_for(role) for role in _DEPENDENCE if role in self._present
        }
        self.has_metrics = bool(metrics) or "metric" in self._roles
        # A lone key names no metric, unless a later gate must know to ask which way it runs.
        unnamed = self._pointwise and not self.has_metrics
        self._fault = next(filter(may_be_a_fault, session.keys), "") if unnamed else ""
        self._logs = any(entry.record.conversations for entry in entries)
        self._labelled = any(
            self._labels(one, metric) for one in entries for metric in self._metrics
        )
        self._labelled |= "human" in self._present and not metrics
        if "human" not in self._present and not (metrics or self._present.isdisjoint(RATERS)):
            self._labelled = False  # A `human` column would hide those of the single raters.
        self._tuned_on = session.blueprint.tuned_on
        self._is_tuned = bool(self._tuned_on) and any(map(self._tuned, entries))

    def _tuned(self, entry: Entry) -> bool:
        return is_among(entry.record.roles, self._tuned_on)

    def _name_for(self, role: str) -> str:
        """Its own, if that gave it the role."""
        record = next(entry.record for entry in self._entries if role in entry.record.roles)
        name = record.names.get(role, "")
        return (
            name if name in record.other and role not in self._options.column else _DEPENDENCE[role]
        )

    def how_to_read(self) -> dict[str, Any]:
        """The reading keywords that are as true of this table as of the input."""
        kept = (*_STILL_APPLY, "metric") if self.has_metrics else _STILL_APPLY
        return {one.keyword: one.value for one in self._options.given() if one.keyword in kept}

    def questions(self, entries: Sequence[Entry]) -> list[Question]:
        questions = []
        for entry in filter(has_answer, entries):
            asked = entry.question
            orders = [asked] if len(entry.systems) == 1 else [asked, asked.swapped()]
            questions += orders
            for repeat in range(1, self._repeats):
                questions += [replace(order, repeat=repeat) for order in orders]
        return questions

    def rows(
        self,
        judge: str,
        entries: Sequence[Entry],
        replies: Sequence[Reply],
        *,
        cached: Iterable[bool] = (),
        until_decided: bool = False,
    ) -> list[dict[str, Any]]:
        """`replies` answer the `questions` of `entries`, and `cached` speaks of each of them."""
        marks = iter(cached)
        ending: dict[str, Any] = {_STOPPING: "until_decided"} if until_decided else {}
        ending[VERSION] = _MARKED_VERSION if until_decided or self._is_tuned else _PLAIN_VERSION
        soft = any(reply.soft for reply in replies)
        served = [key for key in ("model", "fingerprint") if any(getattr(r, key) for r in replies)]
        counted = any(reply.input_tokens or reply.output_tokens for reply in replies)
        answers = [map(methodcaller("of", metric), replies) for metric in self._metrics]
        unasked = endless(Reply(None, failure=NO_ANSWER))
        rows: list[dict[str, Any]] = []
        names: dict[_Column, str] = {}
        for entry in entries:
            known: dict[str, Any] = {role: entry.record.roles.get(role) for role in self._roles}
            known |= {name: getattr(entry, role) for role, name in self._dependence.items()}
            logs, carried = self._conversations(entry), self._carried(entry)
            asked, tuned = has_answer(entry), {_TUNED: self._tuned(entry)} if self._is_tuned else {}
            for repeat in range(self._repeats):
                is_cached = asked and sum(islice(marks, len(entry.systems))) > 0
                for metric, its_answers in zip(self._metrics, answers, strict=True):
                    row: dict[str, Any] = {**known, "judge": judge, "repeat": repeat}
                    row |= self._meaning(metric)
                    row |= self._calls(its_answers if asked else unasked, soft, served, counted)
                    row |= {_CACHED: is_cached, **tuned}
                    if self._labelled:
                        row["human"] = self._human(entry, metric)
                    row |= logs
                    if not rows:
                        names = self._carried_names([*row, *ending])
                    row |= {name: carried.get(column) for column, name in names.items()}
                    rows.append(row | ending)
        return rows

    def notices(self) -> Iterator[Notice]:
        if disputed := self.disputed():
            yield labels_disagree(disputed, self._pointwise)
        if "human" in self._present and not self._labelled:
            yield label_of_no_metric(tuple(map(identifier, self._metrics)))
        if earlier := tuple(role for role in OUTCOMES if role in self._present):
            yield earlier_judgments(earlier)

    def unasked(self) -> int:
        """The empty responses that the judge is not asked about."""
        return sum(empty_texts(entry) for entry in self._entries if not has_answer(entry))

    def disputed(self) -> int:
        return sum(
            any(len(self._labels(entry, metric)) > 1 for metric in self._metrics)
            for entry in self._entries
        )

    def _meaning(self, metric: str) -> dict[str, Any]:
        """The cells that say what a score is of, and which way it runs."""
        name = metric or self._fault
        cells: dict[str, Any] = {"metric": name} if name else {}
        lower = is_lower_better(self._options, name or "score")
        if self._pointwise and lower is not None:
            is_meant = not metric or self._options.metric in (None, metric)
            cells["lower_is_better"] = lower if is_meant else None
        return cells

    def _labels(self, entry: Entry, metric: str) -> dict[Any, Any]:
        """Of one of several metrics: from its own rows, or from a column such as human_tone."""
        names, wide = _label_names(metric)
        found = {}
        for name, labels in entry.labels.items():
            if not metric or identifier(name) in names:
                found.update(labels)
        cells = [
            cell for name, cell in entry.record.other.items() if wide and identifier(name) in wide
        ]
        return found or {cell: cell for cell in cells if cell not in (None, "")}

    def _human(self, entry: Entry, metric: str) -> str | None:
        if len(labels := self._labels(entry, metric)) != 1:
            return None
        [(value, written)] = labels.items()
        if not self._pointwise:
            return _LABELS.get(value, str(written))
        # A later reader would not know what the labels' words were said to be worth.
        renumbered = self._options.score_values and isinstance(value, float)
        return f"{value:g}" if renumbered else str(written)

    def _calls(
        self, answers: Iterator[Reply], soft: bool, served: list[str], counted: bool
    ) -> dict[str, Any]:
        calls = {end: next(answers) for end in ([""] if self._pointwise else ["", "_swapped"])}
        cells: dict[str, Any] = {}
        for end, reply in calls.items():
            if self._pointwise:
                cells["score"] = reply.value
            elif soft:
                p_a = reply.value
                if end == "_swapped" and p_a is not None:
                    p_a = round(1 - p_a, 15)
                cells[f"p_a{end}"] = p_a
            else:
                cells[f"verdict{end}"] = "failed" if reply.value is None else VERDICTS[reply.value]
        columns = {"failure": "failure", "reasoning": "text"} | {f"served_{k}": k for k in served}
        for name, key in columns.items():
            cells |= {name + end: getattr(reply, key) or None for end, reply in calls.items()}
        if counted:
            cells["judge_tokens"] = sum(r.input_tokens + r.output_tokens for r in calls.values())
        return cells

    def _conversations(self, entry: Entry) -> dict[str, Any]:
        if not self._logs:
            return {}
        ends = [""] if self._pointwise else ["_a", "_b"]
        logs = entry.record.conversations or ((), ())
        return {f"messages{end}": logged(log) or None for end, log in zip(ends, logs, strict=False)}

    def _carried(self, entry: Entry) -> dict[_Column, Any]:
        record = entry.record
        own = [*self._roles, "human"] if self._labelled else self._roles
        own = [*own, *self._dependence]
        written = [
            name for role, name in self._dependence.items() if record.names.get(role) == name
        ]
        carried = {(True, role): text for role, text in record.roles.items() if role not in own}
        carried |= {(False, n): cell for n, cell in record.other.items() if n not in written}
        return {
            (has_role, name): cell
            for (has_role, name), cell in carried.items()
            if squeezed(record.names.get(name, name) if has_role else name) not in _OF_ONE_RUN
        }

    def _carried_names(self, ours: list[str]) -> dict[_Column, str]:
        """A column keeps its name unless a reader could take it for one of this run's."""
        columns = dict.fromkeys(c for entry in self._entries for c in self._carried(entry))
        still_true = {*RATERS} if len(self._metrics) == 1 else set()
        still_true |= set() if self._pointwise else _COUNTS
        taken, names = set(map(squeezed, ours)), {}
        for has_role, name in columns:
            misleads = (
                has_role
                or squeezed(name).startswith(("winner", "servedmodel", "servedfingerprint"))
                or header_likeness([*ours, name], {}) > header_likeness(ours, {})
            )
            new = f"input_{name}" if misleads and not (has_role and name in still_true) else name
            while (squeezed(new) or new) in taken:
                new = f"input_{new}"
            taken.add(squeezed(new) or new)
            names[has_role, name] = new
        return names
