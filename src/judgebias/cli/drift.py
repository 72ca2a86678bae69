"""`judgebias drift`"""

from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import options
from judgebias.cli.options import ScoresChosen
from judgebias.cli.output import show


def drift(
    before: Annotated[str, Parameter(help="The earlier run: a file or a folder.")],
    after: Annotated[str, Parameter(help="The later run, over the same responses.")],
    /,
    *,
    reference: options.Reference = None,
    tolerance: Annotated[
        float, Parameter(metavar="SIZE", help="The largest change that counts as none.")
    ] = 0.03,
    fail_on: Annotated[
        list[str] | None,
        Parameter(
            metavar="NAME,...|any",
            help="Exit with 1 if one of these findings drifted, and with 3 if a change of 10 "
            "points is still possible.",
        ),
    ] = None,
    labels_chosen: ScoresChosen = None,
    confidence: options.Confidence = 0.95,
    scheduler: options.Scheduler = None,
    reading: options.Reading = options.READING,
    output: options.Output = options.OUTPUT,
) -> int:
    from judgebias.commands.drift.command import drift
    from judgebias.workflow.cluster import cluster

    output.check(before, after, *reference or ())
    with cluster(scheduler) as executor:
        result = drift(
            before,
            after,
            reference=reference,
            tolerance=tolerance,
            fail_on=options.joined(fail_on),
            labels_chosen=labels_chosen,
            confidence=confidence,
            executor=executor,
            **reading.keywords(),
        )
    return show(result, output)
