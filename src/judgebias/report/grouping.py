"""Findings as a reader meets them: a feature with its excess as one, and fixes by importance."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from judgebias.model.findings import AT_ODDS, Finding, Status
from judgebias.model.text import Command, Headed, Part, Text, joined, parts_of
from judgebias.model.vocabulary import TITLES
from judgebias.report.wording import SEVERITY

OPINION_OF = {"reference": "people", "other judges": "the other judges", None: ""}
"""Whose a second opinion is, in a sentence."""
_UNTELLING_WIDTH = 0.5
_FEWEST_TO_DRAW = 10
_MOST_COMMANDS = 4


@dataclass(frozen=True)
class Topic:
    """One judge's finding, with its excess over the reference where there is one."""

    finding: Finding
    excess: Finding | None = None

    @property
    def title(self) -> str:
        return TITLES.get(self.finding.subject, self.finding.name)

    @property
    def deciding(self) -> Finding:
        """The finding whose status and fix stand for both: the excess, once it is measured."""
        if self.excess is None or self.excess.status == "not_measurable":
            return self.finding
        # People may lean as much as the judge does, which settles nothing about the lean.
        if self.excess.status == "inconclusive" and self.finding.status in ("association", "clear"):
            return self.finding
        return self.excess

    @property
    def status(self) -> Status:
        return self.deciding.status

    @property
    def figures(self) -> list[Finding]:
        """Those worth drawing: none for a feature that is so rare that its figure would mislead."""
        finding, excess = self.finding, self.excess
        if self.status == "inconclusive" and _is_vague(finding if finding.ci else self.deciding):
            return []
        drawn = [finding] if finding.ci and finding.status != "info" else []
        if excess and excess.ci and (excess.status in ("bias", "clear") or not drawn):
            drawn.append(excess)
        return drawn

    @property
    def is_urgent(self) -> bool:
        return self.status in ("bias", "association") or self.finding.reason in AT_ODDS


def _is_vague(finding: Finding) -> bool:
    if finding.ci is None or finding.subject in ("position", "length"):
        return False
    if finding.name.endswith("_preference") and finding.estimate == 0:
        return True  # The data only bound it, and 0 would read as "no favour".
    wide = finding.unit != "score" and finding.ci[1] - finding.ci[0] > _UNTELLING_WIDTH
    return wide or finding.items < _FEWEST_TO_DRAW or finding.reason == "too_few_items"


@dataclass(frozen=True)
class Fix:
    """One thing to do, with every finding that asks for it, the gravest first."""

    topics: tuple[Topic, ...]

    @property
    def text(self) -> str:
        """What was seen is said only if it holds for all, so that each figure is its owner's."""
        seen = {_seen(topic.deciding) for topic in self.topics}
        return joined([seen.pop() if len(seen) == 1 else "", self.advice])

    @property
    def advice(self) -> str:
        places = zip(*(_advice(topic) for topic in self.topics), strict=True)
        return Text(*(joined(_distinct(parts)[:_MOST_COMMANDS]) for parts in places))

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(topic.title for topic in self.topics))

    @property
    def judges(self) -> list[str]:
        return list(dict.fromkeys(topic.finding.judge for topic in self.topics))


def _distinct(parts: Iterable[Part]) -> list[Text]:
    """Commands that differ only in their probes become one."""
    merged: dict[Text, Part] = {}
    for part in parts:
        key = Text(part)
        if isinstance(part, Command):
            key = Text(part.given(probes=None))
            probes = dict.fromkeys([*_probes(merged.get(key, "")), *_probes(part)])
            part = part.given(probes=",".join(probes) or None)
        merged[key] = part
    return list(map(Text, merged.values()))


def _probes(part: Part) -> list[str]:
    options = part.options if isinstance(part, Command) else ()
    return [name for it in options if it.keyword == "probes" for name in str(it.value).split(",")]


def topics(findings: Iterable[Finding]) -> list[Topic]:
    """The findings in their own order, each excess joined to its judge's feature."""
    by_key = {(finding.judge, finding.name): finding for finding in findings}
    return [
        Topic(finding, by_key.get((judge, f"{name}_excess")))
        for (judge, name), finding in by_key.items()
        if name == finding.subject or (judge, finding.subject) not in by_key
    ]


def importance(topic: Topic) -> tuple[int, float]:
    """A sort key: the gravest status first, then the furthest from no bias, or from people."""
    finding = topic.deciding
    if finding.reason in AT_ODDS:
        return AT_ODDS.index(finding.reason) - len(AT_ODDS), finding.estimate or 0
    origin = (finding.people.estimate if finding.people else finding.baseline) or 0
    size = 0 if finding.estimate is None else abs(finding.estimate - origin)
    return SEVERITY.index(topic.status), -size


def fixes(found: Iterable[Topic]) -> list[Fix]:
    """Each piece of advice once, with each of its commands, in order of how much it matters."""
    asking: dict[tuple[str | None, ...], list[Topic]] = {}
    for topic in sorted(found, key=importance):
        if topic.deciding.fix:
            words = (None if isinstance(part, Command) else Text(part) for part in _advice(topic))
            asking.setdefault((topic.status, *words), []).append(topic)
    return [Fix(tuple(group)) for group in asking.values()]


def _advice(topic: Topic) -> tuple[Part, ...]:
    fix = topic.deciding.fix or ""
    return parts_of(fix.rest if isinstance(fix, Headed) else fix)


def _seen(finding: Finding) -> str:
    if finding.reason in AT_ODDS:  # The headline has said it.
        return ""
    if isinstance(finding.fix, Headed):
        return finding.fix.lead
    is_news = finding.summary not in (finding.fix or "") and finding.status != "bias"
    return finding.summary if is_news else ""
