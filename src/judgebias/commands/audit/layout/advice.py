"""The fixes of an audit: what to do now, and the one further step that matters most."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.commands.audit.result import Audit
from judgebias.model.phrases import MY_JUDGE, listing
from judgebias.model.text import Mention, Option, commands_in, fill
from judgebias.report.document import Block, Item, Items, Paragraph, Section
from judgebias.report.grouping import Fix, Topic, fixes
from judgebias.report.wording import YOUR_JUDGE

# Without these, a table cannot show the largest biases; anything else that is open comes after.
_FIRST_WANTS = ("position", "agreement", "length")


def advice(found: Sequence[Topic], result: Audit) -> list[Section]:
    every = fixes(found)
    urgent = [fix for fix in every if fix.topics[0].is_urgent]
    given = [command for fix in urgent for command in commands_in(fix.advice)]
    rest = [
        fix
        for fix in every
        if not fix.topics[0].is_urgent and not any(one in given for one in commands_in(fix.advice))
    ]
    rest.sort(key=_want)
    # A judge is seldom kin to a system, and a rare feature is no worry.
    further = [fix for fix in rest[:1] if _want(fix) <= len(_FIRST_WANTS)]

    def listed(chosen: Sequence[Fix], numbered: bool = False) -> list[Block]:
        return Items.if_any((Item(_label(fix, result), fix.text) for fix in chosen), numbered)

    now, later = listed(urgent, numbered=True), listed(further)
    commands = given + [command for fix in further for command in commands_in(fix.advice)]
    if any(Option("judge", MY_JUDGE) in command.options for command in commands):
        (later or now).append(Paragraph(YOUR_JUDGE, "quiet"))
    is_biased = any(one.status == "bias" for one in result.findings)
    if is_biased and result.reference_labels and len(result.judges) == 1:
        note = "{} tries such fixes on your judge, and tests the best against your labels."
        now.append(Paragraph(fill(note, Mention("improve")), "quiet"))
    return [
        Section("What to do", now, explanation="In order of how much it matters."),
        Section("Still open" if urgent else "Next step", later),
        Section("What else would show more", listed(rest[len(further) :]), in_depth=True),
    ]


def _want(fix: Fix) -> int:
    """A sort key: `_FIRST_WANTS` in their order, then what has a figure, then the rest."""
    missing = [topic.finding.name for topic in fix.topics if topic.status == "not_measurable"]
    if wanted := [place for place, name in enumerate(_FIRST_WANTS) if name in missing]:
        return wanted[0]
    return len(_FIRST_WANTS) + (0 if fix.topics[0].figures else 1)


def _label(fix: Fix, result: Audit) -> str:
    label, named = ", ".join(fix.titles), listing(map(result.title_of, fix.judges), most=4)
    if len(fix.judges) == len(result.judges):
        named = "all metrics" if result.sole_judge else "all judges"
    return f"{label} ({named})" if len(result.judges) > 1 else label
