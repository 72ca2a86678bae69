"""The warnings and refusals of `estimate`."""

from __future__ import annotations

from judgebias.model.doubts import DoubtName
from judgebias.model.notices import Notice, Remark
from judgebias.model.phrases import count, listing
from judgebias.model.sentences import sentence
from judgebias.model.text import Command, fill


class NeedsScores(Notice):
    """The table holds verdicts on pairs."""


class LabelsStayWithTheirSystem(Remark):
    """A gate passes none of these unless the judge is trusted."""

    metric: str
    uncorrected: tuple[str, ...]
    fewest: int


class ItemsAbsent(Remark):
    """The other systems answered items that this one has no row for. Gates take the worst."""

    system: str
    metric: str
    items: int


class NoRows(Notice):
    """These systems have other metrics, but not this one."""

    metric: str
    systems: tuple[str, ...]

    def doubt(self) -> DoubtName:
        return "unmeasured"


@sentence.register
def _(notice: NeedsScores) -> str:
    return fill(
        "This table holds verdicts on pairs, which give no system a pass rate of its own. For a "
        "win rate, use {}.",
        Command("compare"),
    )


@sentence.register
def _(notice: LabelsStayWithTheirSystem) -> str:
    on = f" on {notice.metric}" if notice.metric else ""
    names = listing(notice.uncorrected)
    return (
        f"Not corrected{on}: {names}. That takes {notice.fewest} labels on the system's own "
        "answers, since a judge errs differently on each system."
    )


@sentence.register
def _(notice: ItemsAbsent) -> str:
    on = f" on {notice.metric}" if notice.metric else ""
    return (
        f"{notice.system} has no row{on} for {count(notice.items, 'item')} that the others have. "
        "Its figures leave those out, and a gate counts them at their worst. If it was never "
        "given them, gate its own file alone."
    )


@sentence.register
def _(notice: NoRows) -> str:
    return f"{listing(notice.systems)} was not judged on {notice.metric}. Judge that too."
