"""The warnings and refusals of `drift`."""

from __future__ import annotations

from typing import Literal

from judgebias.model.doubts import DoubtName
from judgebias.model.notices import Notice
from judgebias.model.phrases import listing
from judgebias.model.sentences import sentence
from judgebias.model.text import Mention, Option, fill


class NothingShared(Notice):
    why: Literal["kinds", "metrics", "direction", "judges", "items", "responses"]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class PartlyShared(Notice):
    judge: str
    shared: int
    only_before: int
    only_after: int
    selective: bool
    """Whether the earlier verdicts on what the later run lacks are unlike the rest."""

    def doubt(self) -> DoubtName | None:
        mostly_apart = self.shared < min(self.only_before, self.only_after)
        return "unshared" if self.selective or mostly_apart else None


class InOneRun(Notice):
    """Judges, metrics or systems that are left out."""

    names: tuple[str, ...]

    def doubt(self) -> DoubtName:
        return "unshared"


class DesignsDiffer(Notice):
    """One run has both orders, and the other has one."""

    judge: str

    def doubt(self) -> DoubtName:
        return "unshared"


class NotAfresh(Notice):
    """The later run says that it has cached replies, or not one verdict differs and it does not
    say that it was asked afresh."""

    recorded: bool

    def doubt(self) -> DoubtName:
        return "cached"


class Unrelated(Notice):
    """Many verdicts differ, and the two runs agree no more than two coins would."""

    judge: str

    def doubt(self) -> DoubtName:
        return "unmeasured"


@sentence.register
def _(notice: NothingShared) -> str:
    had = f"one has {listing(notice.before)} and the other {listing(notice.after)}"
    return {
        "kinds": "One run judged pairs and the other scored single responses. Give two of a kind.",
        "metrics": f"The runs share no metric: {had}.",
        "direction": "Lower scores are better in one run, and higher ones in the other.",
        "judges": f"The runs share no judge: {had}. Give each run one judge, or the same names.",
        "items": fill(
            "The runs share no item. Give both the same `item` column, with the same ids."
        ),
        "responses": fill(
            "The runs share items, but no response of the same system. To see whether the judge "
            "changed, have it judge the same responses twice. To see whether the responses got "
            "better, use {}.",
            Mention("compare"),
        ),
    }[notice.why]


@sentence.register
def _(notice: PartlyShared) -> str:
    return (
        f"{notice.judge}: {notice.shared:,} pairs or responses are in both runs. Left out are "
        f"{notice.only_before:,} that only the earlier has, and {notice.only_after:,} that only "
        "the later has."
    ) + " What is left is no fair part. Judge the same ones in both runs." * bool(notice.doubt())


@sentence.register
def _(notice: InOneRun) -> str:
    return (
        f"Only one of the runs has {listing(notice.names)}, whose calls are left out. Give both "
        "runs the same metrics, judges and systems, under the same names."
    )


@sentence.register
def _(notice: DesignsDiffer) -> str:
    return (
        f"{notice.judge}: one run has both orders and the other has one, which alone can move "
        "every figure. Judge both runs in the same way."
    )


@sentence.register
def _(notice: NotAfresh) -> str:
    again = fill("Judge it again with {} and {}.", Mention("run"), Option("fresh", True))
    if notice.recorded:
        return fill("The later run has cached replies, which cannot show a change. {}", again)
    return fill(
        "Every verdict is the same in both runs, as when a cache answers. {} If another tool did "
        "ask the judge afresh, add a column `judge_cached` that says false.",
        again,
    )


@sentence.register
def _(notice: Unrelated) -> str:
    return fill(
        "{}: the two runs agree no more than two coins would, so the judge has changed or is "
        "mostly noise. Judge one run with {} to see which.",
        *(notice.judge, Option("repeats", 2)),
    )
