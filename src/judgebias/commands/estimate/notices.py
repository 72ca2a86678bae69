"""The warnings and refusals of `estimate`."""

from __future__ import annotations

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import count, listing
from judgebias.model.text import Command, fill


def needs_scores() -> InputError:
    """The table holds verdicts on pairs."""
    return InputError(
        fill(
            "This table holds verdicts on pairs, which give no system a pass rate of its own. For "
            "a win rate, use {}.",
            Command("compare"),
        )
    )


def labels_stay_with_their_system(metric: str, uncorrected: tuple[str, ...], fewest: int) -> Notice:
    """A gate passes none of these unless the judge is trusted."""
    on = f" on {metric}" if metric else ""
    names = listing(uncorrected)
    return Notice(
        "remark",
        f"The judge's figure{on} is not corrected for {names}. That takes {fewest} labels on a "
        "system's own answers, since a judge errs differently on each system.",
    )


def items_absent(system: str, metric: str, items: int) -> Notice:
    """The other systems answered items that this one has no row for. Gates take the worst."""
    on = f" on {metric}" if metric else ""
    return Notice(
        "remark",
        f"{system} has no row{on} for {count(items, 'item')} that the others have. "
        "Its figures leave those out, and a gate counts them at their worst. If it was never "
        "given them, gate its own file alone.",
    )


def no_rows(metric: str, systems: tuple[str, ...]) -> Notice:
    """These systems have other metrics, but not this one."""
    return Notice(
        "unmeasured", f"Nothing was judged on {metric} for {listing(systems)}. Judge that too."
    )
