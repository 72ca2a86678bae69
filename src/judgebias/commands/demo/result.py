"""What `judgebias demo` did."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from judgebias.commands.compare.result import Comparison


@dataclass(frozen=True, kw_only=True)
class Demo:
    comparison: Comparison
    compare_command: str
    truth: float
    verdicts: Path
    grades: Path
    report: Path
    kept: tuple[Path, ...]
    """The new names of files that were in the way."""
