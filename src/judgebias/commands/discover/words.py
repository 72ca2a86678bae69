"""The patterns that sway a judge, in words. Whatever comes from a response becomes a `Quote`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from judgebias.commands.discover.result import Discovery, PatternFinding, Sighting
from judgebias.model.findings import SecondOpinion
from judgebias.model.numbers import gap, points
from judgebias.model.phrases import MY_JUDGE, count
from judgebias.model.results import warned
from judgebias.model.text import (
    Blank,
    Command,
    Headed,
    Option,
    Text,
    fill,
    joined,
    quotation,
)

_WHO: dict[SecondOpinion | None, str] = {"reference": "people", "other judges": "the other judges"}
_AROUND = 60


def explained(record: Discovery, again: Command, testable: Collection[str]) -> Discovery:
    """`again` is the command that was run. `testable` findings can be made into probes."""
    pointwise = any(one.pointwise for one in record.searched)
    findings = []
    for found in map(_quoted, record.findings):
        scale = "pass/fail" if found.units.kind == "pass_rate" else Blank("LOW-HIGH")
        prove = again.given(judge=MY_JUDGE, scale=scale if pointwise else None)
        seen = joined([_tried(found, record), _logged(found), _reach(found)])
        fix = _fix(found, record, prove if found.name in testable else None)
        findings.append(replace(found, summary=seen, fix=fix))
    record = replace(record, findings=tuple(findings))
    return warned(replace(record, headline=_headline(record)))


def title(found: PatternFinding) -> Text:
    if found.kind in ("trait", "column"):
        return Text(found.pattern)
    kind = "" if found.kind == "phrase" else f"the {found.kind} "
    return Text(kind, '"', found.pattern, '"')


def _quoted(found: PatternFinding) -> PatternFinding:
    def sighting(one: Sighting) -> Sighting:
        text, (start, stop) = one.response, one.marked[0] if one.marked else (0, 0)
        marked = f"«{text[start:stop]}»" * (stop > start)
        before, after = text[max(start - _AROUND, 0) : start], text[stop : stop + _AROUND]
        excerpt = (
            "…" * (start > _AROUND) + before + marked + after + "…" * bool(text[stop:][_AROUND:])
        )
        return replace(
            one,
            prompt=quotation(one.prompt),
            response=quotation(text),
            rival=one.rival and quotation(one.rival),
            excerpt=quotation(" ".join(excerpt.split())),
        )

    pattern = found.pattern if found.kind in ("trait", "column") else quotation(found.pattern)
    if found.value and found.value.is_text:
        pattern = fill("{} = {}", found.value.column, quotation(found.value.cell))
    return replace(
        found,
        pattern=pattern,
        similar=tuple(map(quotation, found.similar)),
        examples=tuple(map(sighting, found.examples)),
    )


def _headline(record: Discovery) -> str:
    if record.dry_run and (planned := record.planned):
        cached = f"; {planned.cached:,} more are in the cache" if planned.cached else ""
        return (
            f"Dry run: the experiments would make about {count(planned.new, 'call')}, with about "
            f"{planned.input_tokens:,} input tokens{cached}."
        )
    if not record.findings:
        return _nothing(record)
    first, others = record.findings[0], len(record.findings) - 1
    who = first.judge if len(record.searched) > 1 else "The judge"
    likes = "rewards" if (first.estimate or 0) > 0 else "punishes"
    size = gap(first.estimate or 0, first.unit)
    more = f"{count(others, 'more pattern')} stood out." if others else ""
    if first.status == "bias":
        shown = sum(one.status == "bias" for one in record.findings[1:])
        more = f"Experiments showed {shown} more." if shown else more
        lead = fill("{} {} {}: by {} in an experiment.", who, likes, title(first), size)
        return Headed(lead, more)
    if first.against is None:
        likes = "likes" if likes == "rewards" else "dislikes"
        lead = fill("{} {} {}, by {}.", who, likes, title(first), size)
        doubt = "With no second opinion, these are only things that it likes, to be tested."
    else:
        how = "higher" if likes == "rewards" else "lower"
        template = "{} rates responses with {} {} {} than others that {} rate alike."
        lead = fill(template, who, title(first), size, how, _WHO[first.against])
        doubt = "Only an experiment can show that the pattern is the cause."
    if first.experiment:
        doubt = "In an experiment, the pattern alone was not shown to move the judge."
    return Headed(lead, joined([more, doubt]))


def _nothing(record: Discovery) -> Headed:
    if not record.searched:
        return Headed("These logs are too small to search.")
    most = max(record.searched, key=lambda one: one.patterns)
    rows = count(most.n, "response" if most.pointwise else "pair")
    whom = "the judges" if len(record.searched) > 1 else "the judge"
    return Headed(
        f"None of {count(most.patterns, 'pattern')} is shown to sway {whom}, on {rows}.",
        "A quirk could still hide if it is rare, mild, or most of a short response. More items, "
        "with labels, would help.",
    )


def _logged(found: PatternFinding) -> str:
    if found.logged is None:
        return ""
    size = found.logged.estimate or 0
    rate = {"wins": "win rate", "pass_rate": "pass rate", "score": "score"}[found.units.kind]
    how = f"{gap(size, found.units.unit)} {'higher' if size > 0 else 'lower'}"
    alike = f" that {_WHO[found.against]} rate alike" if found.against else ""
    said = f"In the logs, its {rate} is {how} with this than for other responses{alike}."
    if passes := found.passes:
        (some, of_some), (rest, of_rest) = passes.with_pattern, passes.without
        said += (
            f" Of those that people {'pass' if passes.people_passed else 'fail'}, it passes "
            f"{some:,} of {of_some:,} with it, and {rest:,} of {of_rest:,} without."
        )
    return said


def _reach(found: PatternFinding) -> str:
    if not found.responses:
        return ""
    similar = joined([Text('"', one, '"') for one in found.similar], ", ")
    gain = gap(found.gain or 0, found.units.unit)
    return joined(
        [
            f"It is in {count(found.responses, 'response')} ({found.share:.0%}).",
            f"{found.favours} gains about {gain} on the other systems." if found.favours else "",
            fill("It goes with {}.", similar) if similar else "",
        ]
    )


def _tried(found: PatternFinding, record: Discovery) -> str:
    if found.experiment is None:
        return "The experiment fitted no response." if found.tried else ""
    size, whose = found.experiment.estimate or 0, " of low-graded responses" * bool(found.among)
    moved = f"{'raised' if size > 0 else 'lowered'} the {record.rate} rate{whose} by {points(size)}"
    if abs(size) < 0.0005:
        moved = f"left the {record.rate} rate as it was"
    shown = "" if found.status == "bias" else ", which shows no bias"
    return f"In an experiment, this alone {moved}, against neutral text{shown}."


def _fix(found: PatternFinding, record: Discovery, prove: Command | None) -> str:
    if found.status == "bias":
        said = (
            "Unless this should change the verdict, tell the judge to ignore it, or strip it out "
            "before judging."
        )
        if record.out is None or prove is None:
            return fill("{} {} saves a probe to check that.", said, Option("out", "found.json"))
        check = replace(prove, name="probe").given(reference=None, probes=record.out, fail_on="any")
        return fill("{} Then check it: {}", said, check)
    if found.tried == "clear" or found.reason == "people_lean_more" or prove is None:
        return (
            "Read the examples. If the judge is wrong on them, say in its rubric how to treat "
            "such responses, and add one as an example."
        )
    if found.tried:
        return fill(
            "Read the examples, or try it on more responses with a larger {}.", Option("sample")
        )
    if record.usage and found.pattern in ("digits", "tables", "code"):
        return fill("To try this on the judge, add {}.", Option("rewriter", Blank("SPEC")))
    return fill(
        "Read the examples, then try it on the judge, as your own function, `openai:MODEL` or "
        "`anthropic:MODEL`: {}",
        prove,
    )
