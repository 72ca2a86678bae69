"""`judgebias discover`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import judging, options
from judgebias.cli.output import show


def discover(
    *files: options.Files,
    reference: options.Reference = None,
    judge: Annotated[
        str | None,
        Parameter(metavar="SPEC", help="Try the leading patterns on this live judge, as in probe."),
    ] = None,
    rewriter: Annotated[
        str | None,
        Parameter(metavar="SPEC", help="A model that proposes and makes further changes to try."),
    ] = None,
    sample: Annotated[
        int, Parameter(metavar="N", help="How many pairs or responses to try each pattern on.")
    ] = 100,
    out: Annotated[
        Path | None,
        Parameter(metavar="FILE", help="Save the findings as .json, for probe's --probes."),
    ] = None,
    tolerance: options.Tolerance = 0.03,
    confidence: options.Confidence = 0.95,
    calling: judging.Judging = judging.JUDGING,
    reading: options.Reading = options.READING,
    output: options.Output = options.OUTPUT,
) -> int:
    from judgebias.commands.discover.command import discover

    output.check(*files, *reference or ())
    calling.check_report(output.html, out, judge or "")
    with judging.interruptible():
        result = discover(
            list(files),
            reference=reference,
            judge=judge,
            rewriter=rewriter,
            sample=sample,
            out=out,
            tolerance=tolerance,
            confidence=confidence,
            **calling.keywords(),
            **reading.keywords(),
        )
    return show(result, output)
