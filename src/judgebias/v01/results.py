"""The v0.1 results and their text, whose shape scripts depend on."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

DEFAULT_TITLE = "judgebias report"


@dataclass
class BiasResult:
    """One effect with its 95% interval. Without data, the numbers are NaN and `n` is 0."""

    name: str
    effect: float
    ci_low: float
    ci_high: float
    baseline: float
    n: int
    unit: str
    correction: str
    detail: str = ""

    @property
    def present(self) -> bool:
        """Whether the baseline is strictly outside the interval."""
        return bool(self.baseline < self.ci_low or self.baseline > self.ci_high)

    def line(self) -> str:
        """Three lines: the status, the numbers and the fix."""
        tag = "[BIAS]" if self.present else "[ ok ]" if _measured(self) else "[ -- ]"
        return (
            f"{tag} {self.name:<16} {self.unit}\n"
            f"        effect = {self.effect:+.3f}   "
            f"95% CI [{self.ci_low:+.3f}, {self.ci_high:+.3f}]   "
            f"(no-bias = {self.baseline:+.2f}, n = {self.n})\n"
            f"        fix: {self.correction}"
        )

    def __str__(self) -> str:
        return self.line()


@dataclass
class BiasReport:
    """Several results under one title."""

    results: list[BiasResult] = field(default_factory=list)
    title: str = DEFAULT_TITLE

    def add(self, result: BiasResult | None) -> BiasReport:
        """Append a result, unless it is None, and return this report."""
        if result is not None:
            self.results.append(result)
        return self

    def to_text(self) -> str:
        flagged = [result.name for result in self.results if result.present]
        unmeasured = [result.name for result in self.results if not _measured(result)]
        summary = f"summary: {len(flagged)}/{len(self.results)} biases flagged at 95% CI"
        if flagged:
            summary += f" -> {', '.join(flagged)}"
        if unmeasured:
            summary += f" (no data for {', '.join(unmeasured)})"
        if not self.results:
            summary += " (nothing was measured)"
        blocks = [f"{result.line()}\n" for result in self.results]
        return "\n".join([self.title, "=" * len(self.title), *blocks, summary])

    def __str__(self) -> str:
        return self.to_text()


def _measured(result: BiasResult) -> bool:
    return result.n > 0 and not any(map(math.isnan, (result.effect, result.ci_low, result.ci_high)))
