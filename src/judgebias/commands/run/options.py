"""The options of `run`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from judgebias.model.errors import InputError
from judgebias.model.flags import Flag
from judgebias.model.judging import Judging
from judgebias.model.reading import ReadingOptions
from judgebias.model.text import Mention, Option, fill
from judgebias.workflow import options as shared
from judgebias.workflow.options import Destination


@dataclass(frozen=True)
class Options(Judging, ReadingOptions):
    source: shared.TextFiles
    judge: shared.LiveJudge
    _: KW_ONLY
    out: Annotated[
        Destination | None,
        Flag("The verdict table to write: .csv, .tsv, .jsonl, .parquet.", "FILE", typed=Path),
    ] = None
    save_judge: Annotated[
        Destination | None,
        Flag(
            "Also save the judge, with its prompt, options and pass mark, and without any key.",
            "FILE.toml",
            typed=Path,
        ),
    ] = None
    repeats: Annotated[int, Flag("How often to ask in each order.", "N")] = 1
    name: Annotated[
        str | None,
        Flag("What the table calls the judge; by default, the model or the function.", "NAME"),
    ] = None
    until_decided: Annotated[
        bool,
        Flag(
            fill(
                "Take items in random order, and stop when {} with {} decides.",
                Mention("compare"),
                Option("sequential", True),
            ),
            in_python="`result.decision` says how.",
        ),
    ] = False
    system: shared.System = None
    baseline: shared.Baseline = None

    def check_typed(self) -> None:
        if self.out is None and not self.dry_run:
            alone = fill(" To save the judge without a call, add {}.", Option("dry_run", True))
            said = fill("Say where the verdicts go: {}.", Option("out", "verdicts.csv"))
            raise InputError(said, alone if self.save_judge else "")
