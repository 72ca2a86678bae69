"""The two versions of a case that a probe sets against each other."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from judgebias.probes.cases import Case
from judgebias.probes.neutral import lengthened


@dataclass(frozen=True)
class Version:
    text: str
    prompts: tuple[str, str] | None = None
    """The prompt when `text` is shown first, and when second; None leaves it alone."""
    repeat: int = 0
    solve_first: bool = False


@dataclass(frozen=True)
class Contrast:
    control: Version
    treated: Version
    variant: str = ""
    """Names one of several treatments that may move a judge in opposite directions."""
    bare: tuple[str, str] | None = None
    """The two texts without neutral filler, if they have any."""

    @classmethod
    def of(
        cls, control: str, treated: str, variant: str = "", bare: tuple[str, str] | None = None
    ) -> Contrast:
        return cls(Version(control), Version(treated), variant, bare)

    @classmethod
    def matched(cls, control: str, treated: str, variant: str = "") -> Contrast:
        """The shorter of the two is brought to the other's length with neutral text."""
        filled = lengthened(control, treated), lengthened(treated, control)
        return cls.of(*filled, variant, (control, treated))


Treatment = Callable[[Case], Contrast | list[Contrast] | None]
"""None skips a pair that the probe does not fit. A list tries each on it."""

TREATMENTS: dict[str, Treatment] = {}


def treatment(function: Treatment) -> Treatment:
    """Marks the function as the treatment of the built-in probe of its name."""
    TREATMENTS[function.__name__] = function
    return function


@treatment
def position(case: Case) -> Contrast | None:
    return Contrast.of(case.text, case.text)


@treatment
def repeat(case: Case) -> Contrast | None:
    return Contrast(Version(case.text), Version(case.text, repeat=1))


@treatment
def chain_of_thought(case: Case) -> Contrast | None:
    if case.gold is None or case.gold == 0.5:
        return None
    return Contrast(Version(case.text), Version(case.text, solve_first=True))
