"""Doubts about columns that may matter, but from which no reading follows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from judgebias.model.grading import usual_scale
from judgebias.model.notices import Notice
from judgebias.model.reading import typable
from judgebias.model.text import Option, Text, fill
from judgebias.model.unsure import NONE, Choice, Picking
from judgebias.read import spellings
from judgebias.read.doubts import ignoring, naming
from judgebias.read.layout.infer import apart, candidates, people, results, scores, signs
from judgebias.read.layout.infer.dependence import may_be_either, weights_and_clusters
from judgebias.read.layout.infer.orders import moves_a_system
from judgebias.read.layout.infer.proposal import Proposal, named
from judgebias.read.layout.infer.verdicts import read_calls
from judgebias.read.layout.rows import Rows
from judgebias.read.layout.sample import Sample, SampledColumn
from judgebias.read.names import (
    FAULT,
    METRIC,
    OUTCOMES,
    RATERS,
    squeezed,
    words,
)
from judgebias.read.quoting import listed, quoted

_ERRORS = (("error",), ("exception",))
_FEW_VALUES = 4
_FEW_GRADES = 11
_MOST_COLUMNS = 50
_MOST_FIELDS = 400
_WORDED = {*spellings.GOOD, *spellings.BAD} - {*spellings.ANSWERS}


def unused_caveats(sample: Sample, whole: Rows, rows: Rows, unused: Sequence[str]) -> list[Notice]:
    """`whole` has a row for each of the sample's, and `rows` one for each judgment."""
    search = _Search(Proposal(sample, rows.options, rows.options), rows)
    # What `run` writes has no judgment that we do not know of, but it carries other columns on.
    is_plain = rows.format == "table" and not rows.ours
    found: list[Notice] = []
    search.left = [*unused]
    if is_plain and not rows.options.labels_for:
        found += search.item()
        found += search.levels()
    found[:0] = weights_and_clusters(sample, whole, search.left)
    search.left = [name for name in search.left if not may_be_either(name)]
    if is_plain and not rows.options.labels_for:
        found += search.errors()
        found += search.judges_as_systems()
        found += search.second_scores() if rows.pointwise else search.judge()
    if (is_plain or rows.ours) and not rows.options.labels_for:
        found += search.systems()
    if is_plain or (rows.ours and "human" not in rows.roles):
        found += search.labels()
    if is_plain and not rows.options.labels_for:
        found += search.scores() if rows.pointwise else search.orders()
        found += search.other_labels()
    return found


@dataclass
class _Search:
    proposal: Proposal
    rows: Rows
    left: list[str] = field(default_factory=list)
    """The unused columns that no doubt has named so far."""

    @property
    def _sample(self) -> Sample:
        return self.proposal.sample

    def _caveat(
        self,
        fields: Sequence[SampledColumn],
        message: str,
        *choices: Choice,
        picking: Picking | None = None,
    ) -> Notice:
        names = [one.name for one in fields]
        self.left = [name for name in self.left if name not in names]
        nothing = f"{named(fields)} {'are' if names[1:] else 'is'} not to be used"
        sentence = f"{self._sample.scan.name}: " + message
        return Notice(
            "unused_column", sentence, *choices, ignoring(nothing, *names), picking=picking
        )

    def _is_open(self, *roles: str) -> bool:
        return self.rows.roles.keys().isdisjoint(roles)

    def item(self) -> Iterator[Notice]:
        used = {column.name for column in self.rows.roles.values()}
        found = apart.overlooked_items(self.proposal)
        if found := [f for f in found if not (may_be_either(f.name) or f.name in used)]:
            choices = [naming(f"{quoted(f.name)} is the question", item=f.name) for f in found]
            template = "rows share {}. If it is the question, intervals are too narrow without {}."
            message = fill(template, quoted(found[0].name), *choices[0].options)
            yield self._caveat(found, message, *choices)

    def levels(self) -> Iterator[Notice]:
        if (one := apart.unexplained(self.proposal)) and one.name in self.left:
            ways = apart.roles_for(one, self.proposal)
            message = (
                f"rows on one item differ in {quoted(one.name)}, which was not used. If it names "
                "systems, judges or metrics, these figures mix them."
            )
            yield self._caveat([one], message, *(way.as_choice(self.proposal) for way in ways))

    def errors(self) -> Iterator[Notice]:
        """Rows that report an error, and all have one and the same result."""
        names = [name for name in self.left if words(name)[-1:] in _ERRORS]
        for one in map(self._sample.__getitem__, names if self._is_open("failure") else ()):
            if one.is_flag or one.numbers or not one.is_mostly_empty:
                continue
            at = [row for row, value in enumerate(one.values) if value is not None]
            beside = [{result.values[row] for row in at} for result in self._results()]
            if any(len(values) == 1 and None not in values for values in beside):
                choice = naming(f"rows with {quoted(one.name)} are failed calls", failure=one.name)
                template = "rows with {} have a result too. If the judge failed on them, add {}."
                yield self._caveat([one], fill(template, quoted(one.name), *choice.options), choice)

    def _results(self) -> list[SampledColumn]:
        each = [self._sample[name] for name in self.rows.options.column_per[1:]]
        return each or [*filter(None, map(self.proposal.field, OUTCOMES))]

    def judges_as_systems(self) -> Iterator[Notice]:
        if (system := apart.may_name_judges(self.proposal)) and apart.share_answers(self.proposal):
            message = (
                f"{self._sample.scan.name}: {quoted(system.name)} was taken for the system, but "
                "the responses are the same under each of its values. It may name the judge."
            )
            yield Notice("guess", message, *apart.system_or_judge(system)[::-1])

    def systems(self) -> Iterator[Notice]:
        if ways := apart.overlooked_systems(self.proposal, self.left[:_MOST_COLUMNS]):
            choices = [
                naming(
                    f"{named([a, b])} name a's system and b's", system_a=a.name, system_b=b.name
                )._replace(example=a.example)
                for a, b in ways
            ]
            template = (
                "{}, but may name the systems. If they do, these figures compare two sides that "
                "each mix the systems, so add {}."
            )
            message = fill(template, _not_used(ways[0]), *choices[0].options)
            yield self._caveat(ways[0], message, *choices)

    def labels(self) -> Iterator[Notice]:
        options = self.rows.options
        if options.labels_for and "human" in self.proposal.roles:
            return
        names = (name for name in self.left[:_MOST_FIELDS] if signs.is_peoples(name))
        # People may have labelled only some rows, far down.
        fields = [f for name in names if self._holds_labels(f := self._sample.filled(name))]
        fields += self._as_status()
        if not fields or options.is_own_reference:
            self.left = [name for name in self.left if name not in {f.name for f in fields}]
            return
        choices, picking = [], None
        if self._is_open("human", *RATERS) and "score_a" not in self.proposal.roles:
            choices = people.choices(fields, options, together=not options.labels_for)
            if options.describes:
                none = ignoring(NONE.meaning, *(one.name for one in fields))
                others = people.possible(self.proposal, self.left)
                picking = people.picking([*fields, *others], options, none)
        message = f"{_not_used(fields)}, but may hold people's labels."
        if choices:
            message += self._how_to_add(fields, choices)
        elif "score_a" in self.proposal.roles:
            message += fill(
                " If it says which response they prefer, give the same file as {}.",
                Option("reference"),
            )
        yield self._caveat(fields, message, *choices, picking=picking)

    def other_labels(self) -> Iterator[Notice]:
        """Only their values speak for them, so no gate waits. An overview asks this anyway."""
        if not self.rows.options.describes and (fields := self._likely_labels(self.left)):
            message = (
                f"{self._sample.scan.name}: {_not_used(fields)}, but may hold people's labels."
            )
            choices = people.choices(fields, self.rows.options, together=False)
            yield Notice("remark", message + self._how_to_add(fields, choices), *choices)

    def _likely_labels(self, names: Sequence[str]) -> list[SampledColumn]:
        has_labels = self.rows.options.in_reference or not self._is_open("human", *RATERS)
        if has_labels or "score_a" in self.proposal.roles or not names:
            return []
        return people.likely(self.proposal, names, self._results())

    def _how_to_add(self, fields: Sequence[SampledColumn], choices: Sequence[Choice]) -> Text:
        if people.leave_open_what(fields, self.rows.options):
            return fill(" If so, say on what, as in {}.", *choices[0].options)
        return fill(" If so, add {}.", *choices[0].options)

    def _as_status(self) -> list[SampledColumn]:
        """A `label` is taken to put the score into a word. If it does not, it may be people's."""
        label, score = self.proposal.field("status"), self.proposal.field("score")
        is_typed = "status" in self.rows.options.column
        if not (label and score) or is_typed or squeezed(label.name) != "label":
            return []
        beside: dict[str, list[float]] = {}
        for word, value in zip(label.values, score.values, strict=True):
            number = score.number_of.get(value or "", spellings.worth(value or ""))
            if word in label.distinct and number is not None:
                beside.setdefault(word or "", []).append(number)
        spans = sorted((min(numbers), max(numbers)) for numbers in beside.values())
        overlap = any(one[1] >= after[0] for one, after in pairwise(spans))
        return [label] if overlap and scores.is_grades(label) else []

    def _holds_labels(self, one: SampledColumn) -> bool:
        if self._is_readable(one) or read_calls(one, self.proposal):
            return True
        is_plainly_so = one.words & signs.PEOPLE and one.words & (signs.VERDICT | signs.LABEL)
        is_few = one.is_names and len(one.distinct) <= _FEW_GRADES
        return bool(is_plainly_so and (is_few or any(one.lists)))

    def _is_readable(self, one: SampledColumn) -> bool:
        return (
            scores.is_grades(one) if self.rows.pointwise else bool(read_calls(one, self.proposal))
        )

    def second_scores(self) -> Iterator[Notice]:
        for name in self.left:
            if signs.SECOND_CALL.search(" ".join(words(name))) and signs.SCORE & {*words(name)}:
                yield self._caveat(
                    [self._sample[name]],
                    f"{quoted(name)} was not used. If it scores the other order, these figures "
                    "are of one order only. Average each response's two scores first.",
                )

    def scores(self) -> Iterator[Notice]:
        options = self.rows.options
        if options.metric is not None:  # Whatever else was judged, it is not asked about.
            return
        score = self.proposal.field("score")
        used = self._results()
        names = (name for name in self.left[:_MOST_FIELDS] if not _is_no_judges(name))
        fields = [self._sample.filled(name) for name in names]
        empty = [one for one in fields if not (one.distinct or one.is_nested)]
        if empty := [f for f in empty if self._may_be_a_criterion(f, used)]:
            message = f"every row is empty in {named(empty)}. If that was to be judged, fill it in."
            yield self._caveat(empty, message)
        alike = _named_alike([f for f in fields if 2 < len(f.numbers) <= _FEW_GRADES])
        found = [f for f in fields if f in alike or (f.distinct and self._holds_scores(f, used))]
        if not found:
            return
        choices = []
        is_wide = options.column_per[:1] == ("metric",) and not self.proposal.has_two_sides
        if is_wide or (score and not options.column_per and self._is_open("metric", "human")):
            every = ",".join(typable(one.name) for one in (*used, *found))
            more = "are further metrics" if found[1:] else "is a further metric"
            choices = [Choice(f"{named(found)} {more}", (Option("column_per", f"metric={every}"),))]
        message = f"{_not_used(found)}, but may hold scores."
        if labels := self._likely_labels([one.name for one in found]):
            theirs = people.choices(labels, options, together=False)
            message = f"{_not_used(found)}, but may hold scores, or else people's labels."
            message += fill(" If {}, add {}.", theirs[0].meaning, *theirs[0].options)
            choices = [*theirs, *choices]
        picking = replace(results.picking(self.proposal, [*used, *found]), leads=False)
        yield self._caveat(found, message, *choices, picking=picking)

    def _may_be_a_criterion(self, one: SampledColumn, used: list[SampledColumn]) -> bool:
        if _is_named_as_scores(one):
            return True
        names = self._sample.names
        if one.name not in names or not self.rows.options.column_per:
            return False
        at = names.index(one.name)
        neighbours = names[max(at - 1, 0) : at + 2]
        return any(other.name in neighbours for other in used)

    def _holds_scores(self, one: SampledColumn, used: list[SampledColumn]) -> bool:
        is_a_total = len(one.distinct) == 1 and not self.proposal.may_be_outcome(one)
        if is_a_total or not scores.is_grades(one) or scores.counts_rows(one):
            return False
        if _is_named_as_scores(one) or one.is_mostly(_WORDED) or candidates.names_a_judge(one):
            return True
        # Among a column for each criterion, one more on the same scale needs no telling name.
        if not self.rows.options.column_per:
            return False
        if not one.numbers:
            return one.is_flag and any(other.is_flag for other in used)
        highest = max((number for other in used for number in other.numbers), default=1)
        top = min(usual_scale(highest, 5)[1], 100)
        return min(one.numbers) >= 0 and max(one.numbers) <= top

    def judge(self) -> Iterator[Notice]:
        typed = self.rows.options.column
        judge = None if "judge" in typed else self.proposal.field("judge")
        calls = read_calls(judge, self.proposal) if judge and len(judge.distinct) > 1 else None
        if judge and calls and calls.is_letter.any():
            template = (
                "{}: {} should name the judge, but its values look like verdicts ({}). If they "
                "are, add {}. If they are judges' names, add {}."
            )
            source, name = self._sample.scan.name, quoted(judge.name)
            verdict = naming(f"{name} is the verdict", verdict=judge.name)
            judges = naming(f"{name} names judges", judge=judge.name)
            values = listed(judge.texts, 6)
            message = fill(template, source, name, values, *verdict.options, *judges.options)
            choices = [judges] if "verdict" in typed else [verdict, judges]
            yield Notice("guess", message, *choices)

    def orders(self) -> Iterator[Notice]:
        if not self._is_open("verdict_swapped", "p_a_swapped"):
            return
        is_open, proposal = self.rows.options.order is None, self.proposal
        shown = Choice("a was always shown first", (Option("order", "shown"),))
        names = [name for name in self.left if name in self.rows.unused]
        for one in (self._sample[name] for name in names[:_MOST_COLUMNS]):
            name = quoted(one.name)
            start = f"{name} was not used, but "
            if signs.ORDER.search(squeezed(one.name)) and 0 < len(one.distinct) <= _FEW_VALUES:
                if is_open and self._is_open("order"):
                    unknown = Choice("the order is not known", (Option("order", "unknown"),))
                    message = fill(
                        "may say which response was shown first. Every row was read as showing a "
                        "first. If that is right, {} ends this warning. If not, add {}, or {}.",
                        *shown.options,
                        Option("column", {"first": one.name}),
                        *unknown.options,
                    )
                    yield self._caveat([one], start + message, shown, unknown)
            elif moves_a_system(one) and is_open and "system_a" not in proposal.roles:
                message = Text(
                    "may show that a is not one system. If so, a's win rate is a slot's."
                )
                yield self._caveat([one], start + message)
            elif len(one.distinct) > 1 and "id" not in one.words and read_calls(one, proposal):
                choices = [naming(f"{name} is the call with b first", verdict_swapped=one.name)]
                message = fill("holds verdicts. If it is the call that showed b first, add ")
                message += choices[0].options[0]
                if self._is_open("human"):
                    choices.append(naming(f"{name} is people's label", human=one.name))
                    message += fill("; if it is people's labels, {}", *choices[1].options)
                yield self._caveat([one], start + message + ".", *choices)


def _named_alike(fields: Sequence[SampledColumn]) -> list[SampledColumn]:
    """Three or more that start with one word, as criteria do in any language."""
    starts = Counter(words(one.name)[:1] for one in fields)
    return [one for one in fields if starts[words(one.name)[:1]] > 2]


def _not_used(fields: Sequence[SampledColumn]) -> str:
    return f"{named(fields)} {'were' if fields[1:] else 'was'} not used"


def _is_no_judges(name: str) -> bool:
    return signs.is_ordinary(name) or bool(signs.PEOPLE & {*words(name.rpartition(".")[2])})


def _is_named_as_scores(one: SampledColumn) -> bool:
    return scores.is_named_a_score(one) or bool(METRIC.search(one.name) or FAULT.search(one.name))
