"""The options of `improve`."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from judgebias.model.errors import InputError
from judgebias.model.flags import REPEATED, Flag
from judgebias.model.judging import Judging, Spec
from judgebias.model.reading import ReadingOptions
from judgebias.model.text import Option, fill
from judgebias.workflow import options as shared
from judgebias.workflow.options import Destination, Reported

Offer = Spec | os.PathLike[str]
"""A template, as its file or its text, or another judge."""


@dataclass(frozen=True)
class Options(Judging, ReadingOptions, Reported):
    source: shared.TextFiles
    judge: shared.LiveJudge
    _: KW_ONLY
    reference: shared.ReferenceFiles = None
    labels_chosen: shared.Chosen = None
    candidate: Annotated[
        Offer | Sequence[Offer] | None,
        Flag(
            "A prompt of your own to try with the same model, or another judge. May be repeated.",
            "TEMPLATE|SPEC",
            typed=REPEATED,
        ),
    ] = None
    rewriter: Annotated[
        Spec | None,
        Flag(
            "A model that rewrites the prompt from the judge's errors. It needs the package gepa.",
            "SPEC",
            typed=str,
            in_python="Or a function from a request to a text.",
        ),
    ] = None
    seed: Annotated[
        int,
        Flag("Another seed splits the labels otherwise. Trying several is no proof.", "N"),
    ] = 0
    out: Annotated[
        Destination | None,
        Flag(
            "Save the new judge here. Nothing is written unless the decision is better.",
            "FILE.toml",
            typed=Path,
        ),
    ] = None
    confidence: shared.Confidence = 0.95

    def check_typed(self) -> None:
        if self.html and self.dry_run:
            said = "A dry run has nothing to report. Leave out {} or {}."
            raise InputError(fill(said, Option("html"), Option("dry_run")))
