"""The patterns that sway a judge, in words. Whatever comes from a response becomes a `Quote`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from judgebias.commands.discover.result import Discovery, PatternFinding, Sighting
from judgebias.model.numbers import gap, rounded
from judgebias.model.phrases import MY_JUDGE, as_name, count, noun_of
from judgebias.model.results import warned
from judgebias.model.text import (
    Blank,
    Command,
    Headed,
    Mention,
    Option,
    Text,
    fill,
    joined,
    quotation,
)
from judgebias.report.grouping import OPINION_OF
from judgebias.report.wording import AFTER_DRY_RUN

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
    return warned(replace(record, headline=_headline(record, testable)))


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


def _headline(record: Discovery, testable: Collection[str]) -> Headed:
    if record.dry_run and (planned := record.planned):
        cached = f"; {planned.cached:,} more are in the cache" if planned.cached else ""
        lead = (
            f"Dry run: the experiments would make about {count(planned.new, 'call')}, with about "
            f"{planned.input_tokens:,} input tokens{cached}."
        )
        return Headed(lead, AFTER_DRY_RUN)
    lead, reason, step = _found(record, testable) if record.findings else _nothing(record)
    if record.gate is not None:
        step = "mend what made the calls fail, and run this again"
    return Headed(lead, joined([reason, fill("Next, {}.", step)]))


def _found(record: Discovery, testable: Collection[str]) -> tuple[str, str, str]:
    first, others = record.findings[0], len(record.findings) - 1
    who = as_name(first.judge) if len(record.searched) > 1 else "The judge"
    more = f"{count(others, 'more pattern')} stood out." if others else ""
    if first.status == "bias":
        shown = sum(one.status == "bias" for one in record.findings[1:])
        more = f"Experiments showed {count(shown, 'more such pattern')}." if shown else more
        template = "{} is swayed by {}: in an experiment, that alone {}."
        step = "unless that should change a verdict, tell the judge to ignore it, and check with {}"
        lead = fill(template, who, title(first), _moved(first, record))
        return lead, more, fill(step, Mention("probe"))
    way = "reward" if (first.estimate or 0) > 0 else "punish"
    way = "be swayed by" if first.units.kind == "score" or first.passes else way
    lead = fill("{} may {} {}: {}.", who, way, title(first), _contrast(first))
    caveat = "Only an experiment can prove that."
    if first.experiment:
        caveat = "An experiment did not confirm that."
    elif first.against is None:
        caveat = "Without people's labels, those responses may deserve it."
    step = "read the examples, and if the judge is wrong on them, mend its rubric"
    if first.name in testable and record.usage is None and first.reason != "people_lean_more":
        step = 'read the examples, and run the experiment under "What to do"'
    return lead, joined([caveat, more]), step


def _contrast(finding: PatternFinding) -> str:
    """Plain counts where they tell the same story as the figure that allows for all else."""
    if passes := finding.passes:
        some, rest = (passed / of for passed, of in (passes.with_pattern, passes.without))
        if (some - rest) * (finding.estimate or 0) > 0 and rounded(some) != rounded(rest):
            errs = "passes {} of the bad"
            if passes.people_passed:
                errs, some, rest = "fails {} of the good", 1 - some, 1 - rest
            return (
                f"it wrongly {errs.format(rounded(some))} responses that have this, and "
                f"{rounded(rest)} of those that do not"
            )
    return _difference(finding)


def _nothing(record: Discovery) -> tuple[str, str, str]:
    if not record.searched:
        return "These logs are too small to search.", "", "judge more items, and search again"
    most = max(record.searched, key=lambda one: one.patterns)
    rows = count(most.n, noun_of(most.pointwise))
    whom = "the judges" if len(record.searched) > 1 else "the judge"
    return (
        f"So far, so good: none of {count(most.patterns, 'pattern')} in {rows} is shown to sway "
        f"{whom}.",
        "A quirk could still hide if it is rare, mild, or most of a short response.",
        fill("test for the well-known biases with {}", Mention("probe")),
    )


def _logged(finding: PatternFinding) -> str:
    if finding.logged is None:
        return ""
    text = f"In the logs, {_difference(finding)}."
    if passes := finding.passes:
        (some, of_some), (rest, of_rest) = passes.with_pattern, passes.without
        text += (
            f" Of those that people {'pass' if passes.people_passed else 'fail'}, the judge passes "
            f"{some:,} of {of_some:,} with it, and {rest:,} of {of_rest:,} without."
        )
    return text


def _difference(finding: PatternFinding) -> str:
    size = (finding.logged.estimate or 0) if finding.logged else 0
    rate = {"wins": "win rate", "pass_rate": "pass rate", "score": "score"}[finding.units.kind]
    how = f"{gap(size, finding.units.unit)} {'higher' if size > 0 else 'lower'}"
    alike = f" that {OPINION_OF[finding.against]} grade the same" if finding.against else ""
    return f"responses that have this get a {rate} {how} than others{alike}"


def _prevalence(finding: PatternFinding) -> str:
    if not finding.responses:
        return ""
    similar = joined([Text('"', one, '"') for one in finding.similar], ", ")
    sentences = [f"It is in {count(finding.responses, 'response')} ({finding.share:.0%})."]
    if finding.favours:
        gain = gap(finding.gain or 0, finding.units.unit)
        often = "more" if finding.logged and (finding.logged.estimate or 0) > 0 else "less"
        sentences.append(
            f"{finding.favours} has it {often} often than the other systems, and so gains about "
            f"{gain} on them."
        )
    if similar:
        sentences.append(fill("It goes with {}.", similar))
    return joined(sentences)


def _tried(finding: PatternFinding, record: Discovery) -> str:
    if finding.experiment is None:
        return "The experiment fitted no response." if finding.tried else ""
    shown = "" if finding.status == "bias" else " That does not show a bias."
    return f"In an experiment against neutral text, this alone {_moved(finding, record)}.{shown}"


def _moved(finding: PatternFinding, record: Discovery) -> str:
    size = (finding.experiment.estimate or 0) if finding.experiment else 0
    rate, unit = f"the {record.rate} rate", "points"
    if finding.score_moved is not None:
        size, rate, unit = finding.score_moved, "the mean score", "score"
    rate += " of low-graded responses" if finding.among else ""
    if abs(size) < 0.0005:
        return f"left {rate} as it was"
    return f"{'raised' if size > 0 else 'lowered'} {rate} by {gap(size, unit)}"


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
        "Read the examples. To test whether the pattern is the cause, name your judge (a function, "
        "`openai:MODEL` or `anthropic:MODEL`) in this command: {}",
        prove,
    )
