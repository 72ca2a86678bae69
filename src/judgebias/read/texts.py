"""A source's distinct pairs, or responses, as questions for a judge."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.questions import Context, Conversation, Offered, Question, identifier
from judgebias.model.text import Blank, Option, fill
from judgebias.read.doubts import doubts_in
from judgebias.read.layout.messages import ATTACHMENT
from judgebias.read.layout.prompt import likely_prompt_in
from judgebias.read.names import DEPENDENCE, header_likeness
from judgebias.read.notices import (
    attachments_not_shown,
    empty_cells,
    empty_responses,
    no_responses,
    prompt_not_shown,
    rows_merged,
)
from judgebias.read.quoting import listed
from judgebias.read.reduce.systems import answers_named_after_files
from judgebias.read.source import Source
from judgebias.table.verdict_table import Record

_TEXTS = {"prompt": "prompt", "response": "first", "response_a": "first", "response_b": "second"}
_PLAIN = Context()


@dataclass
class Entry:
    """A distinct pair, with a first, or a response."""

    record: Record
    """The first row that holds it."""
    question: Question
    labels: dict[str, dict[float, str]] = field(default_factory=lambda: defaultdict(dict))
    """Of all of its rows, by their metric: each `human` value, and how it was written."""

    @property
    def item(self) -> str:
        return self.record.roles.get("item") or ""

    @property
    def cluster(self) -> str:
        return self.record.roles.get("cluster") or ""

    @property
    def weight(self) -> float | None:
        text = self.record.roles.get("weight")
        return None if text is None else float(text)

    @property
    def systems(self) -> tuple[str, ...]:
        return tuple([self.record.roles.get(f"system{end}") or "" for end in _ends(self.record)])

    @property
    def human(self) -> float | None:
        values = [value for of_metric in self.labels.values() for value in of_metric]
        return fmean(values) if values else None


class Texts:
    def __init__(self, source: Source, *, scoring: bool, labelled: bool = False) -> None:
        """`labelled` says that the caller needs only the rows that the source itself labels."""
        self._scoring, self._files = scoring, [file.name for file in source.files]
        records = list(source.labelled_records() if labelled else source.records())
        records, naming = answers_named_after_files(records, self._files)
        self._records = [
            one for number, record in enumerate(records, 1) for one in self._split(record, number)
        ]
        self.warnings = (*source.warnings, *naming)
        self.doubts = doubts_in(source.warnings, source.doubts)
        """What could overturn a result that rests on these texts."""
        self.notices: list[Notice] = []
        self.empty = 0
        """How many of the entries' responses have no text."""
        if not scoring:
            read = len(self._records)
            self._records = [record for record in self._records if any(_answered(record))]
            if left_out := read - len(self._records):
                self.notices.append(no_responses(left_out))
        if not self._records:
            raise InputError(" ".join([f"{self._name} has no texts to judge.", *self.warnings[:3]]))
        for side, end in enumerate(_ends(self._records[0])):
            if not any(_answered(record)[side] for record in self._records):
                raise InputError(f"{self._name} has no text in response{end}: nothing to judge.")
        self.offered = self._offered()

    def entries(self, columns: Collection[str]) -> list[Entry]:
        """Rows are one entry if they agree in what the judge sees, in either order.

        The same exchange in another cluster is another. So is a weighted row that no id shows to be
        a copy, or its weight would be lost.
        """
        found: dict[object, Entry] = {}
        looks: Counter[object] = Counter()
        shared, sided = (
            sorted(each & {*columns}) for each in (self.offered.shared, self.offered.sided)
        )
        for record in self._records:
            entry = Entry(record, question_in(record, shared, sided))
            question, sides = entry.question, _sides(entry)
            task = (entry.item, *map(record.roles.get, ("turn", "prompt")), question.columns)
            which, look = (task, question.prompt, entry.cluster), None
            if entry.weight is not None and not entry.item:
                look = (which, *sides, *map(record.roles.get, ("judge", "metric", "repeat")))
                looks[look] += 1
            entry = found.setdefault((which, frozenset(sides), looks[look]), entry)
            if record.human is not None:
                value = record.human if sides == _sides(entry) else 1 - record.human
                labels = entry.labels[record.roles.get("metric") or ""]
                labels.setdefault(value, record.roles.get("human") or "")
        entries = list(found.values())
        if len(entries) < len(self._records):
            self.notices.append(rows_merged(len(self._records), len(found), self._scoring))
        self._note_gaps(entries, [*shared, *sided])
        return entries

    def _note_gaps(self, entries: list[Entry], columns: list[str]) -> None:
        self.empty = sum(not side for one in entries for side in _answered(one.record))
        if self.empty:
            self.notices.append(empty_responses(self.empty))
        for name in columns:
            cells = (
                {*one.columns, *one.first_context.columns, *one.second_context.columns}
                for one in (entry.question for entry in entries)
            )
            if rows := sum((name, "") in own for own in cells):
                self.notices.append(empty_cells(name, rows))
        mark = ATTACHMENT.partition("{")[0]
        logs = (sum(entry.record.conversations, ()) for entry in entries)
        if rows := sum(any(mark in message.text for message in log) for log in logs if log):
            self.notices.append(attachments_not_shown(rows))

    def offer_a_prompt(self, shown: Collection[str]) -> None:
        """For a judge that would be shown one. It sees the columns in `shown` anyway."""
        name = likely_prompt_in(self._records)
        if name and identifier(name) not in shown:
            self.notices.append(prompt_not_shown(name))

    def notices_without(self, unasked: int) -> list[Notice]:
        """The notices, if the judge is not asked about so many of the empty responses."""
        fewer = [empty_responses(self.empty - unasked)] if self.empty > unasked else []
        of_all = empty_responses(self.empty)
        return [new for old in self.notices for new in (fewer if old == of_all else [old])]

    @property
    def _name(self) -> str:
        return self._files[0] if len(self._files) == 1 else "The source"

    def _offered(self) -> Offered:
        layouts = {(*one.roles, *one.other, *one.names.values()): one for one in self._records}
        names = {name for record in layouts.values() for name in _cells(record)}
        plain = {identifier(name) for record in layouts.values() for name in record.other}
        sided = set() if self._scoring else _stems(names)
        texts = {
            identifier(name): _TEXTS[role]
            for record in layouts.values()
            for role, name in record.names.items()
            if role in _TEXTS and role in record.roles and not name.startswith("conversation")
        }
        return Offered(
            texts,
            shared=frozenset(names - {f"{stem}_{side}" for stem in sided for side in "ab"}),
            sided=frozenset(sided),
            with_roles=frozenset((names | sided) - plain - _stems(plain)),
            conversations=any(record.conversations for record in self._records),
        )

    def _split(self, record: Record, number: int) -> Iterator[Record]:
        """For a judge of single responses, a pair is two rows."""
        is_pair = {"response_a", "response_b"} <= record.roles.keys()
        if not is_pair and not (self._scoring and "response" in record.roles):
            raise self._no_texts(record)
        if not (is_pair and self._scoring):
            yield record
            return
        roles, other = dict(record.roles), dict(record.other)
        if not roles.keys() & {"item", "prompt"}:
            roles["item"] = str(number)  # the two scores must find each other
        # A label for a pair is no score for one of its responses.
        other |= {role: roles.pop(role) for role in list(roles) if role.startswith("human")}
        stems = [s for s in _stems(other) if s not in other and not header_likeness([s], {})]
        own = {
            side: (
                {name: roles.pop(f"{name}_{side}", None) for name in ("system", "response")},
                {stem: other.pop(f"{stem}_{side}") for stem in sorted(stems)},
            )
            for side in "ab"
        }
        for slot, (side, (texts, columns)) in enumerate(own.items()):
            yield replace(
                record,
                roles=roles | texts | {"system": texts["system"] or side},
                other=other | columns,
                conversations=record.conversations[slot : slot + 1],
                human=None,
            )

    def _no_texts(self, record: Record) -> InputError:
        if "response" in record.roles:
            return InputError(
                f"{self._name} has one response a row. ",
                fill("To grade each, give {} or {}. ", _scale("pass/fail"), _scale("1-10")),
                "To judge pairs, give the columns response_a and response_b.",
            )
        wanted = ["response"] if self._scoring else ["response_a", "response_b"]
        return InputError(
            f"{self._name} has no {' and '.join(wanted)} to judge; it has "
            f"{listed([*record.roles, *record.other], 12)}. Name the texts with ",
            Option("column", dict.fromkeys(wanted, Blank("NAME"))),
            ".",
        )


def _scale(value: str) -> Option:
    return Option("scale", value)


def _ends(record: Record) -> tuple[str, ...]:
    return ("_a", "_b") if "response_b" in record.roles and "response_a" in record.roles else ("",)


def _stems(names: Collection[str]) -> set[str]:
    return {name[:-2] for name in names if name.endswith("_a") and f"{name[:-1]}b" in names}


def _answered(record: Record) -> list[bool]:
    """For each side, whether there is anything to judge. An agent may act and say nothing."""
    logs = record.conversations or ((), ())
    return [
        bool(record.roles[f"response{end}"]) or any(one.role == "tool call" for one in log)
        for end, log in zip(_ends(record), logs, strict=False)
    ]


def _sides(entry: Entry) -> list[tuple[str, str | None, Context]]:
    asked = entry.question
    contexts = asked.first_context, asked.second_context
    return list(zip(entry.systems, (asked.first, asked.second), contexts, strict=False))


def _cells(record: Record) -> dict[str, object]:
    """What a judge can ask for besides the texts. A column with a role has two names."""
    roles = {r: text for r, text in record.roles.items() if r not in (*_TEXTS, *DEPENDENCE)}
    named = {record.names.get(role) or role: text for role, text in roles.items()}
    return {identifier(name): cell for name, cell in (roles | named | dict(record.other)).items()}


def _text(cell: object) -> str:
    """The same from a typed file as from a CSV."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def question_in(record: Record, shared: list[str], sided: list[str]) -> Question:
    cells: Mapping[str, object] = _cells(record) if shared or sided else {}
    prompt = record.roles.get("prompt") or ""
    ends, logs = _ends(record), record.conversations
    answers = [record.roles[f"response{end}"] or "" for end in ends]
    contexts = [
        Context(tuple((name, _text(cells.get(name + end))) for name in sided)) if sided else _PLAIN
        for end in ends
    ]
    if any([message.role for message in log] != ["user", "assistant"] for log in logs):
        places = _last_shared_request(logs)
        prompt = logs[0][places[0]].text if places else ""
        answers = [log[-1].text for log in logs]
        contexts = [
            replace(context, earlier=log[: max(at, 0)], steps=log[at + 1 : -1])
            for context, log, at in zip(contexts, logs, places or [-1, -1], strict=False)
        ]
    first, second = [*answers, None][:2]
    columns = tuple((name, _text(cells.get(name))) for name in shared)
    return Question(first or "", second, prompt, 0, False, columns, *contexts)


def _last_shared_request(logs: tuple[Conversation, ...]) -> list[int]:
    """Its place in each. A user who answers two agents says different things to them."""
    asked = [[at for at, message in enumerate(log) if message.role == "user"] for log in logs]
    if not all(asked):
        return []
    for which in (-1, 0):
        places = [own[which] for own in asked]
        if len({log[at].text for log, at in zip(logs, places, strict=True)}) == 1:
            return places
    return []
