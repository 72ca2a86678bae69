"""Reason codes: what an analysis has to say beside its numbers, before it is put into words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import dataclass_transform


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Notice:
    """Each subclass is one code, and a frozen record of the facts that its sentence needs."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


class Refused(Exception):
    """An analysis cannot go on. `api` raises it again as an InputError, in words."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice)
        self.notice = notice
