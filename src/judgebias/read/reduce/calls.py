"""A column of verdicts, probabilities or scores, as each row's call."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from judgebias.model.categories import is_name
from judgebias.model.notices import Notice
from judgebias.model.phrases import count, printable
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Blank, Option, fill, quotation
from judgebias.model.unsure import Choice
from judgebias.read import limits, spellings
from judgebias.read.doubts import naming
from judgebias.read.names import PAIRED, RATERS, has_third_side
from judgebias.read.open.scan import Column
from judgebias.read.quoting import listed
from judgebias.read.reduce import unknown
from judgebias.read.reduce.extract import Extract, looked_up, relabelled, rows_where
from judgebias.read.reduce.fail_words import grades_and_kinds
from judgebias.read.reduce.selection import NO_CALL, STATUS_FAILED
from judgebias.read.spellings import EMPTY, Meaning
from judgebias.table.columns import Bools, Floats, Ints, Labels, constant
from judgebias.table.verdict_table import Judgments

NOT_A_NUMBER = "which is not a number, or can be read as two. Write it like 1234 or 0.75"
_WORTH = Option("score_values", Blank("VALUE=NUMBER,..."))
_NOT_A_GRADE = fill("{}, or say what each grade is worth with {}", NOT_A_NUMBER, _WORTH)


@dataclass(frozen=True)
class ReadCalls:
    """What a column says in each row."""

    value: Floats
    failure: Labels
    soft: Bools
    inconsistent: Bools
    lettered: bool = False
    """Whether it says a and b, which in a swapped call may mean columns or slots."""
    grades: frozenset[float] = frozenset()

    def call(self) -> Judgments:
        return Judgments(self.value, self.failure)


@dataclass(frozen=True)
class CallReader:
    extract: Extract
    roles: Mapping[str, Column]
    options: ReadSettings
    systems: tuple[Labels, ...]
    slot_letters: bool
    """Whether a and b name slots in the swapped call."""
    people: Bools | None = None
    """The rows whose judge is a person."""
    own_reasons: bool = False
    """Whether judgebias worded the failures. A user's reason may quote a prompt or a reply."""
    _worded: dict[str, tuple[Floats, Ints]] = field(default_factory=dict)

    def read(self, ending: str) -> ReadCalls | None:
        """The pairwise call whose roles end in "" or "_swapped"."""
        verdict, chance = f"verdict{ending}", f"p_a{ending}"
        calls = self.verdicts(verdict) if verdict in self.extract else None
        if chance in self.extract:
            chances = self.numbers(chance)
            calls = chances if calls is None else _filled(calls, chances)
        return None if calls is None else self.with_reasons(calls, f"failure{ending}")

    def scores(self) -> ReadCalls:
        """A score of 0 or less beside a mark of failure only stands in for none."""
        scores = self.numbers("score")
        if "status" in self.extract:
            failed = (self.extract.array("status") == STATUS_FAILED) & ~(scores.value > 0)
            reason = chosen(failed, Labels.all("unreadable reply", len(failed)), scores.failure)
            scores = replace(scores, value=np.where(failed, np.nan, scores.value), failure=reason)
        return self.with_reasons(scores, "failure")

    def with_reasons(self, calls: ReadCalls, role: str) -> ReadCalls:
        if role not in self.extract:
            return calls
        reasons = self.extract.labels(role)
        if not self.own_reasons:
            names = (name if is_name(name) else quotation(name) for name in reasons.names)
            reasons = replace(reasons, names=tuple(names))
        if role in self.options.column:  # Then a value beside a reason only stands in for none.
            value = np.where(rows_where(reasons, spellings.is_a_reason), np.nan, calls.value)
            calls = replace(calls, value=value)
        explained = np.isnan(calls.value) & ~reasons.equals("")
        return replace(calls, failure=chosen(explained, reasons, calls.failure))

    def numbers(self, role: str) -> ReadCalls:
        extract, column = self.extract, self.roles[role]
        value = self._grades(role)[0] if f"{role}_word" in extract else extract.array(role)
        is_chance = role.startswith("p_a")
        if (unread := np.isinf(value)).any():
            if not is_chance:
                self._ask_about_grades(role, value)
            extract.refuse(unread, column, NOT_A_NUMBER if is_chance else _NOT_A_GRADE)
        if is_chance:
            why = "but a probability lies between 0 and 1. Rescale the column"
            extract.refuse((value < 0) | (value > 1), column, why)
        else:
            extract.refuse(
                (value < -1e15) | (value > 1e15), column, "which is too large for a score"
            )
        if role == "p_a_swapped" and self.slot_letters:
            value = 1 - value
        failed = np.isnan(value)
        if f"{role}_made" in extract and is_chance:
            failed &= extract.array(f"{role}_made")
        reason = Labels.all(EMPTY.failure if is_chance else "no score", extract.size)
        return ReadCalls(
            value,
            chosen(failed, reason, Labels.all("", extract.size)),
            soft=constant(is_chance, extract.size, np.bool_),
            inconsistent=constant(False, extract.size, np.bool_),
            lettered=True,
        )

    def _ask_about_grades(self, role: str, value: Floats) -> None:
        """Unless they are numbers that can be read two ways, which only the file can mend."""
        extract, column = self.extract, self.roles[role]
        texts = extract.texts(np.isinf(value), column)
        if not re.fullmatch(r"[\d\s.,'+-]+", texts[0]):
            known = [*dict.fromkeys(extract.texts(np.isfinite(value), column))]
            if not known:  # Among words such as full and partial, "none" is a grade as well.
                blank = extract.texts(np.isnan(value), column)
                texts += [text for text in blank if spellings.folded(text) == "none"]
            ways = unknown.for_grades(texts, known, role == "score" and not self.options.labels_for)
            why = fill("which is not a grade that we know. Say what it is worth with {}", _WORTH)
            extract.refuse(np.isinf(value), column, why, *ways)

    def check_words(self, metric: Labels) -> None:
        """`good` is worth 1 beside `bad`, but no one knows what it is worth beside a 4."""
        for role in ("score", "human", *RATERS):
            if (words := self.words(role)) is not None and words.any():
                value = self._grades(role)[0]
                scaled = np.unique(metric.codes[(value < 0) | (value > 1)])
                why = fill("but other rows are on a scale. Say what it is worth with {}", _WORTH)
                self.extract.refuse(
                    (words > 0) & np.isin(metric.codes, scaled), self.roles[role], why
                )

    def words(self, role: str) -> Ints | None:
        """Which kind of standard word each grade was; 0 for any other, and None for numbers."""
        return self._grades(role)[1] if f"{role}_word" in self.extract else None

    def _grades(self, role: str) -> tuple[Floats, Ints]:
        if role not in self._worded:
            people = self.people if role == "score" and not self.options.labels_for else None
            if people is None:
                people = constant(True, self.extract.size, np.bool_)
            self._worded[role] = grades_and_kinds(self.extract, role, self.roles[role], people)
        return self._worded[role]

    def flags(self, role: str) -> Floats:
        """1 for true, 0 for false, and NaN where the row does not say."""
        flags = self.extract.labels(role, 100, f"values of {role}")
        values = [spellings.flag(name) for name in flags.names]
        if None in values:
            wrong = flags.equals(flags.names[values.index(None)])
            self.extract.refuse(wrong, self.roles[role], "which is neither true nor false. Mend it")
        return looked_up(np.array(values, dtype=float), flags)

    def labels(self, pointwise: bool) -> tuple[Floats, dict[str, Floats]]:
        """People's label on each row, and single raters' own, whose mean it is by default."""
        read = self.numbers if pointwise else self.verdicts
        raters = {role: read(role).value for role in RATERS if role in self.extract}
        if "human" in self.extract:
            return read("human").value, raters
        if not raters:
            return constant(np.nan, self.extract.size, np.float64), raters
        votes = np.array(list(raters.values()))
        with np.errstate(invalid="ignore"):
            return np.nansum(votes, axis=0) / (~np.isnan(votes)).sum(axis=0), raters

    def verdicts(self, role: str) -> ReadCalls:
        extract = self.extract
        labels = extract.labels(role, 2 * limits.SYSTEMS, f"values of {role}")
        meanings = {name: self._meaning(name) for name in labels.names}
        every = [meanings[name] or EMPTY for name in labels.names]
        swapped = role == "verdict_swapped"
        values = [
            1 - m.value if swapped and (m.slot or self.slot_letters) else m.value for m in every
        ]
        value = looked_up(np.array(values), labels)
        failures = Labels.of(
            meaning.failure if meanings[name] else ""
            for name, meaning in zip(labels.names, every, strict=True)
        )
        strange = [name for name, meaning in meanings.items() if meaning is None]
        value, by_name = self._with_system_names(role, labels, value, strange)
        return ReadCalls(
            value,
            Labels(looked_up(failures.codes, labels), failures.names),
            soft=looked_up(np.array([meaning.graded for meaning in every]), labels),
            inconsistent=looked_up(np.array([meaning.inconsistent for meaning in every]), labels),
            lettered=not by_name and any(abs(m.value - 0.5) > 0 and not m.slot for m in every),
            grades=frozenset(meaning.value for meaning in every if meaning.graded),
        )

    def _meaning(self, name: str) -> Meaning | None:
        if name == NO_CALL:
            return Meaning(np.nan)
        if meaning := spellings.mapped(name, self.options.verdict_values):
            return meaning
        meaning = spellings.standard(name)
        if meaning is None and (other := self.options.verdict_values.get(spellings.ANY_OTHER)):
            systems = {spellings.folded(one) for side in self.systems for one in side.names}
            return None if spellings.folded(name) in systems else spellings.standard(other)
        if meaning and meaning.value == 0.5 and spellings.folded(name) == "c":
            # FastChat's tie, unless a system is called C or a row has a third response.
            columns = [column.name for column in self.extract.scan.columns]
            of_a = (
                self.roles[role].name for role in self.roles.keys() & {"response_a", "system_a"}
            )
            is_third = any(has_third_side(own, columns) for own in of_a)
            return None if is_third or any(name in side.names for side in self.systems) else meaning
        return meaning

    def _with_system_names(
        self, role: str, labels: Labels, value: Floats, strange: list[str]
    ) -> tuple[Floats, bool]:
        """Read the verdicts that name a system, and refuse those that mean nothing."""
        extract, column = self.extract, self.roles[role]
        is_a, is_b = self.names_side(labels, 0), self.names_side(labels, 1)
        if not strange:
            if not (is_a.any() or is_b.any()):
                return value, False
            crossed = (is_a & ~is_b & (value == 0)) | (is_b & ~is_a & (value == 1))
            if crossed.any():
                message = (
                    f"{extract.first(crossed)}: {printable(column.name)} is also the name of the "
                    f"system in the other column ({count(int(crossed.sum()), 'row')}). It was "
                    "read as naming the column. If it names the system, rename the systems."
                )
                codes = np.unique(labels.codes[crossed])
                same = ",".join(f"{labels.names[code]}={labels.names[code]}" for code in codes)
                choice = Choice("it names the column", (Option("verdict_values", same),))
                extract.scan.warnings.append(Notice("guess", message, choice))
            return value, False
        unread = rows_where(labels, strange.__contains__)
        extract.refuse(
            unread & is_a & is_b, column, "which is the system on both sides. Write a or b"
        )
        if (unread := unread & ~is_a & ~is_b).any():
            names = [labels.names[code] for code in np.unique(labels.codes[unread])]
            remedy = _remedy(names, self.systems[0].names != ("",))
            has_known = bool((is_a | is_b | (np.abs(value - 0.5) > 0)).any())
            is_judges = role.startswith("verdict") and not self.options.labels_for
            ways, picking = unknown.for_verdicts(
                extract.texts(unread, column), has_known, is_judges
            )
            is_typed = role in self.options.column
            if role == "verdict" and not (has_known or is_typed or self.roles.keys() & PAIRED):
                ways.append(naming("it scores one response, and picks no side", score=column.name))
            extract.refuse(unread, column, remedy, ways, picking)
        return np.where(is_a != is_b, is_a, value), True

    def names_side(self, labels: Labels, side: int) -> Bools:
        system = self.systems[side]
        case_matters = len(set(map(spellings.folded, system.names))) < len(system.names)
        same = str if case_matters else spellings.folded
        code = {same(name): index for index, name in enumerate(system.names) if name}
        with_default = np.array(
            [
                -1
                if spellings.mapped(name, self.options.verdict_values)
                else code.get(same(name), -1)
                for name in labels.names
            ]
        )
        if (with_default < 0).all():
            return constant(False, len(labels.codes), np.bool_)
        return np.asarray(with_default[labels.codes] == system.codes)


def name_winners(verdicts: Iterable[str], options: ReadSettings) -> bool:
    """Whether labels pick the judged systems by name, and never a column or a slot."""
    systems, by_name = set(map(spellings.folded, options.judged_systems)), False
    for verdict in verdicts:
        meaning = spellings.mapped(verdict, options.verdict_values) or spellings.standard(verdict)
        if meaning and abs(meaning.value - 0.5) > 0:
            return False
        by_name |= meaning is None and spellings.folded(verdict) in systems
    return by_name


def _remedy(names: list[str], has_systems: bool) -> str:
    if all(spellings.folded(name).lstrip("-").isdigit() for name in names):
        template = (
            "and numbers as verdicts ({}) mean different things in different tools. Say which is "
            "which with {}"
        )
        return fill(template, listed(names, 6), Option("verdict_values"))
    of_systems = ". If it names a system, add the columns system_a and system_b, or {}"
    return fill(
        "which is not a, b, tie or one of that row's systems{}. Mend it, or say what it means "
        "with {} (or b, tie, failed){}",
        f" (unknown values: {listed(names, 6)})" if len(names) > 1 else "",
        Option("verdict_values", "VALUE=a"),
        "" if has_systems else fill(of_systems, Option("sides", Blank("A,B"))),
    )


def _filled(verdicts: ReadCalls, chances: ReadCalls) -> ReadCalls:
    """The verdicts, and the probability in each row that has none."""
    use = np.isnan(verdicts.value) & (~np.isnan(chances.value) | verdicts.failure.equals(""))
    return replace(
        verdicts,
        value=np.where(use, chances.value, verdicts.value),
        failure=chosen(use, chances.failure, verdicts.failure),
        soft=verdicts.soft | use,
        lettered=verdicts.lettered or bool(use.any()),
    )


def chosen(where: Bools, yes: Labels, no: Labels) -> Labels:
    if not where.any():
        return no
    names = tuple(sorted({*yes.names, *no.names}))
    return Labels(np.where(where, yes.recoded(names).codes, no.recoded(names).codes), names)


def with_default(labels: Labels, default: str) -> Labels:
    """The labels, with a name for the rows that have none."""
    return relabelled(labels, lambda name: name or default)
