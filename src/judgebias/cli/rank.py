"""`judgebias rank`"""

from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import options
from judgebias.cli.output import show
from judgebias.commands.rank.result import Control


def rank(
    *files: options.Files,
    baseline: Annotated[
        str | None,
        Parameter(metavar="NAME", help="Give win rates against this system, not the whole field."),
    ] = None,
    control: Annotated[
        Control, Parameter(help="What to hold equal: length and formatting, length, or nothing.")
    ] = "style",
    confidence: options.Confidence = 0.95,
    scheduler: options.Scheduler = None,
    reading: options.Reading = options.READING,
    output: options.Output = options.OUTPUT,
) -> int:
    from judgebias.commands.rank.command import rank
    from judgebias.workflow.cluster import cluster

    output.check(*files)
    with cluster(scheduler) as executor:
        result = rank(
            list(files),
            baseline=baseline,
            control=control,
            confidence=confidence,
            executor=executor,
            **reading.keywords(),
        )
    return show(result, output)
