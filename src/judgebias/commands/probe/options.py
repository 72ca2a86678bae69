"""The options of `probe`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from judgebias.model.errors import InputError
from judgebias.model.flags import REPEATED, Flag
from judgebias.model.judging import Judging, Spec
from judgebias.model.phrases import listing
from judgebias.model.probe_vocabulary import DEFAULT, PROBES
from judgebias.model.reading import ReadingOptions
from judgebias.model.text import Option, fill
from judgebias.probes.probe import Probe
from judgebias.workflow import options as shared
from judgebias.workflow.options import Destination, Reported

Wanted = str | Probe

_OTHERS = ", ".join(name for name in PROBES if name not in DEFAULT)
_PROBES = (
    f"The default is {listing(DEFAULT)}. Also: {_OTHERS}, your own as FILE.py:NAME, or a FILE.json "
    "that discover saved."
)


@dataclass(frozen=True)
class Options(Judging, ReadingOptions, Reported):
    source: shared.TextFiles
    judge: shared.LiveJudge
    _: KW_ONLY
    probes: Annotated[
        Wanted | Sequence[Wanted] | None,
        Flag(_PROBES, "NAME,...|all", typed=REPEATED, in_python="Or a `Probe` of your own."),
    ] = None
    sample: Annotated[
        int, Flag("How many pairs or responses to probe. A table always gives the same ones.", "N")
    ] = 200
    rewriter: Annotated[
        Spec | None,
        Flag(
            "A model that rewrites responses; fallacy needs one.",
            "SPEC",
            typed=str,
            in_python="Or a function from a request to a text.",
        ),
    ] = None
    out: Annotated[
        Destination | None,
        Flag("Keep every call here: .csv, .tsv, .jsonl, .parquet.", "FILE", typed=Path),
    ] = None
    tolerance: shared.Tolerance = 0.03
    fail_on: shared.FailOn = None
    confidence: shared.Confidence = 0.95

    def check_typed(self) -> None:
        if self.html and self.dry_run:
            said = "A dry run has no findings to report. Leave out {} or {}."
            raise InputError(fill(said, Option("html"), Option("dry_run")))
