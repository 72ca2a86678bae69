"""Reason codes: what an analysis has to say beside its numbers, before it is put into words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import dataclass_transform

from judgebias.model.doubts import DoubtName


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Notice:
    """Each subclass is one code, and a frozen record of the facts that its sentence needs."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    def doubt(self) -> DoubtName | None:
        """The doubt with which it ends a gate. A new notice does so until it is shown harmless."""
        return "other"


class Remark(Notice):
    """It cannot overturn a gate, or the gate allows for it at its worst. Each says why."""

    def doubt(self) -> None:
        return None


class Refused(Exception):
    """An analysis cannot go on. `api` raises it again as an InputError, in words."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice)
        self.notice = notice
