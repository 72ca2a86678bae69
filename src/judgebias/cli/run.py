"""`judgebias run`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import judging, options
from judgebias.cli.output import show
from judgebias.model.errors import InputError
from judgebias.model.text import Option


def run(
    *pairs: judging.Pairs,
    judge: judging.Judge,
    out: Annotated[
        Path | None,
        Parameter(metavar="FILE", help="The verdict table to write: .csv, .tsv, .jsonl, .parquet."),
    ] = None,
    repeats: Annotated[int, Parameter(metavar="N", help="How often to ask in each order.")] = 1,
    name: Annotated[
        str | None, Parameter(metavar="NAME", help="What the table calls the judge.")
    ] = None,
    until_decided: Annotated[
        bool,
        Parameter(
            show_default=False,
            help="Take items in random order, and stop when compare --sequential decides.",
        ),
    ] = False,
    system: options.System = None,
    baseline: options.Baseline = None,
    calling: judging.Judging = judging.JUDGING,
    reading: options.Reading = options.READING,
    output: options.Printing = options.PRINTING,
) -> int:
    from judgebias.commands.run.command import run

    output.check(*pairs)
    if out is None and not calling.dry_run:
        raise InputError("Say where the verdicts go: ", Option("out", "verdicts.csv"), ".")
    with judging.interruptible():
        result = run(
            list(pairs),
            judge=judge,
            out=out,
            repeats=repeats,
            name=name,
            until_decided=until_decided,
            system=system,
            baseline=baseline,
            **calling.keywords(),
            **reading.keywords(),
        )
    return show(result, output)
