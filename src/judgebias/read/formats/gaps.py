"""Samples that a harness's file holds without a score, as rows that are counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from judgebias.read.formats.converted import Converted, Row, scored
from judgebias.table.verdict_table import NO_ANSWER

_Metrics = dict[tuple[str, str], object]
"""By metric and judge, whether lower is better."""


class _Gap(NamedTuple):
    sample: Row
    failure: str
    but: Collection[str]


@dataclass
class Gaps:
    """Such a sample does not say what would have graded it. Only the rest of its run shows that."""

    out: Converted
    _gaps: list[_Gap] = field(default_factory=list)
    _expected: _Metrics = field(default_factory=dict)

    def add(self, sample: Row, failure: str, but: Collection[str] = ()) -> None:
        """The sample failed in this way on every metric `but` those that it has a row for."""
        # What an agent had written when it crashed is no answer.
        answer = {"response": None} if failure == NO_ANSWER else {}
        self._gaps.append(_Gap(sample | answer, failure, but))

    def expect(self, metric: str, judge: str) -> None:
        """A metric of the run that is in no row."""
        self._expected[metric, judge] = None

    def filled(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows, and then those of the gaps that were added while they were read."""
        every: _Metrics = {}
        by_system: dict[object, _Metrics] = defaultdict(dict)
        for row in rows:
            key = row["metric"], row["judge"]
            every[key] = by_system[row.get("system")][key] = row.get("lower_is_better")
            yield row
        if self._gaps and not (every or self._expected):
            self.out.warn("No sample was scored: each one crashed or was passed over.")
        for sample, failure, but in self._gaps:
            metrics = (by_system[sample.get("system")] or every) | self._expected
            for (metric, judge), lower in metrics.items():
                if metric not in but:
                    yield {
                        "repeat": self.out.repeat(sample["item"], metric),
                        **sample,
                        "metric": metric,
                        "judge": judge,
                        **({} if lower is None else {"lower_is_better": lower}),
                        **scored(None, failure),
                    }
