"""A harness's own result, where that is not the mean of its scores."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from judgebias.read.doubts import ignoring, naming
from judgebias.read.formats.converted import Converted, Row
from judgebias.read.formats.files import File
from judgebias.read.formats.metrics import Threshold
from judgebias.read.formats.signatures import OWN_RESULT
from judgebias.read.names import key_of
from judgebias.read.quoting import quoted

_MIDDLE = 0.5


def is_settled(file: File) -> bool:
    """Whether the user has chosen between the scores and the harness's result."""
    options = file.options
    return "score" in options.column or options.labels_for is not None or file.ignores(OWN_RESULT)


def ask(fact: str, tool: str, file: File, out: Converted) -> None:
    theirs = naming(f"{tool}'s own result is to count", score=OWN_RESULT)
    ours = ignoring("the scores are to count", OWN_RESULT)
    template = "{} The figures are of the scores. For {}'s own result, add {}."
    if not is_settled(file):
        out.doubt("unused_column", template, fact, tool, *theirs.options, choices=[theirs, ours])


@dataclass
class HarnessPasses:
    """Which responses a harness passed, beside the scores that it gave them."""

    tool: str
    file: File
    out: Converted
    _graded: Counter[str] = field(default_factory=Counter)
    _passed: Counter[str] = field(default_factory=Counter)
    _overruled: Counter[str] = field(default_factory=Counter)
    _on_a_scale: set[str] = field(default_factory=set)

    def of(self, metric: str, checks: Sequence[Threshold], lower: bool | None = None) -> Row:
        """A response passes if it passes each of the metric's checks."""
        if any(one.score is None or not isinstance(one.passed, bool) for one in checks):
            return {}
        passed = all(one.passed for one in checks)
        self._graded[metric] += 1
        self._passed[metric] += passed
        self._overruled[metric] += any(_is_overruled(one, bool(lower)) for one in checks)
        as_zero_or_one = float(not passed if lower else passed)
        if any(one.score != as_zero_or_one for one in checks):
            self._on_a_scale.add(metric)
        return {OWN_RESULT: "pass" if passed else "fail"}

    def with_warnings(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows, and then a word on each metric whose pass rate is not its mean."""
        yield from rows
        options = self.file.options
        if is_settled(self.file) or options.pass_at is not None:
            return
        asked = [m for m in self._on_a_scale if key_of(options.metric or m) == key_of(m)]
        if not asked:
            return
        rates = (
            f"{self._passed[m]:,} of {self._graded[m]:,} on {quoted(m)}" for m in sorted(asked)
        )
        fact = f"In {self.file.name}, {self.tool} itself passes {', '.join(rates)}"
        if overruled := sum(self._overruled[metric] for metric in asked):
            fact += f", and fails {overruled:,} in spite of a good score."
            ask(fact, self.tool, self.file, self.out)
        else:
            template = "{}. The figures are of the scores. For its passes, add {}."
            self.out.warn(template, fact, *naming("", score=OWN_RESULT).options)


def _is_overruled(check: Threshold, lower: bool) -> bool:
    """A fail on the passing side of the threshold. The opposite is only a missing threshold."""
    mark = _MIDDLE if check.threshold is None else check.threshold
    if check.passed or check.score is None:
        return False
    return check.score < mark if lower else check.score > mark
