"""The patterns that sway a judge, in words. Whatever comes from a response becomes a `Quote`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from judgebias.commands.discover.result import Discovery, PatternFinding, Sighting
from judgebias.model.numbers import gap, points
from judgebias.model.phrases import MY_JUDGE, count, noun_of
from judgebias.model.results import warned
from judgebias.model.text import Blank, Command, Headed, Option, Text, fill, joined, quotation
from judgebias.report.grouping import OPINION_OF

_AROUND = 60


def explained(record: Discovery, again: Command, testable: Collection[str]) -> Discovery:
    """`again` is the command that was run. `testable` findings can be made into probes."""
    pointwise = any(one.pointwise for one in record.searched)
    findings = []
    for finding in map(_quoted, record.findings):
        scale = "pass/fail" if finding.units.kind == "pass_rate" else Blank("LOW-HIGH")
        prove = again.given(judge=MY_JUDGE, scale=scale if pointwise else None)
        seen = joined([_tried(finding, record), _logged(finding), _prevalence(finding)])
        fix = _fix(finding, record, prove if finding.name in testable else None)
        findings.append(replace(finding, summary=seen, fix=fix))
    record = replace(record, findings=tuple(findings))
    return warned(replace(record, headline=_headline(record)))


def title(finding: PatternFinding) -> Text:
    if finding.kind in ("trait", "column"):
        return Text(finding.pattern)
    kind = "" if finding.kind == "phrase" else f"the {finding.kind} "
    return Text(kind, '"', finding.pattern, '"')


def _quoted(finding: PatternFinding) -> PatternFinding:
    def sighting(one: Sighting) -> Sighting:
        text, (start, stop) = one.response, one.marked[0] if one.marked else (0, 0)
        marked = f"«{text[start:stop]}»" if stop > start else ""
        before, after = text[:start], text[stop:]
        before = "…" + before[-_AROUND:] if len(before) > _AROUND else before
        after = after[:_AROUND] + "…" if len(after) > _AROUND else after
        return replace(
            one,
            prompt=quotation(one.prompt),
            response=quotation(text),
            rival=one.rival and quotation(one.rival),
            excerpt=quotation(" ".join((before + marked + after).split())),
        )

    pattern = finding.pattern if finding.kind in ("trait", "column") else quotation(finding.pattern)
    if finding.value and finding.value.is_text:
        pattern = fill("{} = {}", finding.value.column, quotation(finding.value.cell))
    return replace(
        finding,
        pattern=pattern,
        similar=tuple(map(quotation, finding.similar)),
        examples=tuple(map(sighting, finding.examples)),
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
    is_up = (first.estimate or 0) > 0
    size = gap(first.estimate or 0, first.unit)
    more = f"{count(others, 'more pattern')} stood out." if others else ""
    if first.status == "bias":
        shown = sum(one.status == "bias" for one in record.findings[1:])
        more = f"Experiments showed {shown} more." if shown else more
        verb = "rewards" if is_up else "punishes"
        lead = fill("{} {} {}: by {} in an experiment.", who, verb, title(first), size)
        return Headed(lead, more)
    if first.against is None:
        lead = fill("{} {} {}, by {}.", who, "likes" if is_up else "dislikes", title(first), size)
        caveat = "With no second opinion, these are only things that it likes, to be tested."
    else:
        how = "higher" if is_up else "lower"
        template = "{} rates responses with {} {} {} than others that {} rate alike."
        lead = fill(template, who, title(first), size, how, OPINION_OF[first.against])
        caveat = "Only an experiment can show that the pattern is the cause."
    if first.experiment:
        caveat = "In an experiment, the pattern alone was not shown to move the judge."
    return Headed(lead, joined([more, caveat]))


def _nothing(record: Discovery) -> Headed:
    if not record.searched:
        return Headed("These logs are too small to search.")
    most = max(record.searched, key=lambda one: one.patterns)
    rows = count(most.n, noun_of(most.pointwise))
    whom = "the judges" if len(record.searched) > 1 else "the judge"
    return Headed(
        f"None of {count(most.patterns, 'pattern')} is shown to sway {whom}, on {rows}.",
        "A quirk could still hide if it is rare, mild, or most of a short response. More items, "
        "with labels, would help.",
    )


def _logged(finding: PatternFinding) -> str:
    if finding.logged is None:
        return ""
    size = finding.logged.estimate or 0
    rate = {"wins": "win rate", "pass_rate": "pass rate", "score": "score"}[finding.units.kind]
    how = f"{gap(size, finding.units.unit)} {'higher' if size > 0 else 'lower'}"
    alike = f" that {OPINION_OF[finding.against]} rate alike" if finding.against else ""
    text = f"In the logs, its {rate} is {how} with this than for other responses{alike}."
    if passes := finding.passes:
        (some, of_some), (rest, of_rest) = passes.with_pattern, passes.without
        text += (
            f" Of those that people {'pass' if passes.people_passed else 'fail'}, it passes "
            f"{some:,} of {of_some:,} with it, and {rest:,} of {of_rest:,} without."
        )
    return text


def _prevalence(finding: PatternFinding) -> str:
    if not finding.responses:
        return ""
    similar = joined([Text('"', one, '"') for one in finding.similar], ", ")
    sentences = [f"It is in {count(finding.responses, 'response')} ({finding.share:.0%})."]
    if finding.favours:
        gain = gap(finding.gain or 0, finding.units.unit)
        sentences.append(f"{finding.favours} gains about {gain} on the other systems.")
    if similar:
        sentences.append(fill("It goes with {}.", similar))
    return joined(sentences)


def _tried(finding: PatternFinding, record: Discovery) -> str:
    if finding.experiment is None:
        return "The experiment fitted no response." if finding.tried else ""
    size = finding.experiment.estimate or 0
    whose = " of low-graded responses" if finding.among else ""
    moved = f"{'raised' if size > 0 else 'lowered'} the {record.rate} rate{whose} by {points(size)}"
    if abs(size) < 0.0005:
        moved = f"left the {record.rate} rate as it was"
    shown = "" if finding.status == "bias" else ", which shows no bias"
    return f"In an experiment, this alone {moved}, against neutral text{shown}."


def _fix(finding: PatternFinding, record: Discovery, prove: Command | None) -> str:
    if finding.status == "bias":
        text = (
            "Unless this should change the verdict, tell the judge to ignore it, or strip it out "
            "before judging."
        )
        if record.out is None or prove is None:
            return fill("{} {} saves a probe to check that.", text, Option("out", "found.json"))
        check = replace(prove, name="probe").given(reference=None, probes=record.out, fail_on="any")
        return fill("{} Then check it: {}", text, check)
    if finding.tried == "clear" or finding.reason == "people_lean_more" or prove is None:
        return (
            "Read the examples. If the judge is wrong on them, say in its rubric how to treat "
            "such responses, and add one as an example."
        )
    if finding.tried:
        sample = Option("sample")
        return fill("Read the examples, or try it on more responses with a larger {}.", sample)
    if record.usage and finding.pattern in ("digits", "tables", "code"):
        return fill("To try this on the judge, add {}.", Option("rewriter", Blank("SPEC")))
    return fill(
        "Read the examples, then try it on the judge, as your own function, `openai:MODEL` or "
        "`anthropic:MODEL`: {}",
        prove,
    )
