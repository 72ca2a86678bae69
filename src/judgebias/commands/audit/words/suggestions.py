"""The commands that a fix suggests, spelled so that they run on the user's own table."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from judgebias.commands.audit.result import TableFacts
from judgebias.model.phrases import BOTH_ORDERS_FILE, MY_JUDGE, WITH_TEXTS
from judgebias.model.text import Blank, Command, Option, fill

Start = Callable[[str], Command]
"""A command on the user's own files, by its name."""


@dataclass(frozen=True)
class Suggestions:
    start: Start
    table: TableFacts
    probes: Sequence[str] = ()
    """Those that would settle all of the report's associations at once."""

    def compare(self, system: str | None = None) -> Command:
        command = self.on_table("compare")
        if self.table.systems <= 2:
            return command
        return command.given(system=system or Blank("NEW"), baseline=Blank("OLD"))

    @property
    def both_orders(self) -> Command:
        """What sets all of the table's systems against each other."""
        return self.on_table("rank") if self.table.systems > 2 else self.compare()

    @property
    def run(self) -> Command:
        return self._on_texts("run").given(judge=MY_JUDGE, out=BOTH_ORDERS_FILE)

    def probe(self, *names: str) -> Command:
        scale, (low, high) = None, self.table.given_range
        if self.table.scale.pass_fail and self.table.scale.pass_at is None:
            scale = "pass/fail"
        elif self.table.verdicts.kind != "wins":
            scale = f"{math.floor(low)}-{max(math.ceil(high), math.floor(low) + 1)}"
        return self._on_texts("probe").given(judge=MY_JUDGE, scale=scale, probes=",".join(names))

    @property
    def label(self) -> str:
        """A sentence on how to get reference labels."""
        pairs = self.table.verdicts.kind == "wins"
        what = "label a few hundred random pairs" if pairs else "grade 100 or more random responses"
        if not self.table.has_texts:
            return fill("Have people {}, in a `human` column.", what)
        return fill("Have people {}, for {}: {}", what, Option("reference"), self.on_table("label"))

    def on_table(self, name: str) -> Command:
        command = self.start(name)
        chosen = any(option.keyword == "metric" for option in command.options)
        return command if chosen else command.given(metric=self.table.metric or None)

    def _on_texts(self, name: str) -> Command:
        if self.table.has_texts:
            return self.on_table(name)
        return Command(name, (Blank(WITH_TEXTS),))
