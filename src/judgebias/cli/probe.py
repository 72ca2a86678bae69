"""`judgebias probe`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import judging, options
from judgebias.cli.output import show
from judgebias.model.errors import InputError
from judgebias.model.phrases import listing
from judgebias.model.probe_vocabulary import DEFAULT, PROBES
from judgebias.model.text import Option, fill

Probes = Annotated[
    list[str] | None,
    Parameter(
        metavar="NAME,...|all",
        help=f"The default is {listing(DEFAULT)}. Also: {', '.join(list(PROBES)[len(DEFAULT) :])}, "
        "your own as FILE.py:NAME, or a FILE.json that discover saved.",
    ),
]


def probe(
    *pairs: judging.Pairs,
    judge: judging.Judge,
    probes: Probes = None,
    sample: Annotated[int, Parameter(metavar="N", help="How many pairs to probe.")] = 200,
    rewriter: Annotated[
        str | None,
        Parameter(metavar="SPEC", help="A model that rewrites responses; fallacy needs one."),
    ] = None,
    out: Annotated[
        Path | None,
        Parameter(metavar="FILE", help="Keep every call here: .csv, .tsv, .jsonl, .parquet."),
    ] = None,
    tolerance: options.Tolerance = 0.03,
    fail_on: options.FailOn = None,
    confidence: options.Confidence = 0.95,
    calling: judging.Judging = judging.JUDGING,
    reading: options.Reading = options.READING,
    output: options.Output = options.OUTPUT,
) -> int:
    from judgebias.commands.probe.command import probe

    output.check(*pairs)
    calling.check_report(output.html, out, judge)
    if output.html and calling.dry_run:
        raise InputError(
            fill(
                "A dry run has no findings to report. Leave out {} or {}.",
                Option("html"),
                Option("dry_run"),
            )
        )
    with judging.interruptible():
        result = probe(
            list(pairs),
            judge=judge,
            probes=options.joined(probes),
            sample=sample,
            rewriter=rewriter,
            out=out,
            tolerance=tolerance,
            fail_on=options.joined(fail_on),
            confidence=confidence,
            **calling.keywords(),
            **reading.keywords(),
        )
    return show(result, output)
