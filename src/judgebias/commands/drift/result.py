"""The result of `drift`."""

from __future__ import annotations

from dataclasses import dataclass, field

from judgebias.model.findings import Finding, Findings, Units
from judgebias.model.results import INTERNAL, Estimate


@dataclass(frozen=True, kw_only=True)
class DriftFinding(Finding):
    """The estimate is `after` less `before`, except that `changed` is a share of the verdicts."""

    before: float | None = None
    after: float | None = None
    system: str | None = None
    """Whose `level` it is; None for that of all responses."""
    beyond_noise: Estimate | None = None
    """For `changed`: the estimate less the baseline, which is the share that repeats differ by."""
    units: Units = field(default_factory=Units, metadata=INTERNAL)

    @property
    def is_main(self) -> bool:
        return self.name == "level"

    @property
    def is_tested(self) -> bool:
        """That no call failed in either run is no news."""
        no_failures = self.name == "failures" and not (self.before or self.after)
        return self.ci is not None and self.status != "info" and not no_failures


@dataclass(frozen=True, kw_only=True)
class ChangedVerdict:
    """Verdicts are on the judge's scale; on pairs they are the first system's share of the win."""

    judge: str
    item: str | None = None
    systems: tuple[str, ...]
    before: float
    after: float
    prompt: str = ""
    responses: tuple[str, ...] = ()
    reasoning_before: str = ""
    reasoning_after: str = ""
    origins: tuple[int, int] = field(metadata=INTERNAL)
    """A row of each run."""
    flipped: bool = field(default=False, metadata=INTERNAL)
    """Whether the earlier run's row holds the two systems the other way round."""
    units: Units = field(default_factory=Units, metadata=INTERNAL)


@dataclass(frozen=True, kw_only=True)
class Served:
    """What the server called itself in one run, on the rows that were looked at."""

    models: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Drift(Findings):
    findings: tuple[DriftFinding, ...]
    changes: tuple[ChangedVerdict, ...] = ()
    """The verdicts that moved furthest, those that went the way of most first."""
    served_before: Served = Served()
    served_after: Served = Served()

    looks_for = "drift"
