"""`judgebias plan`"""

from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import options
from judgebias.cli.options import ScoresChosen
from judgebias.cli.output import show


def plan(
    *files: Annotated[
        str, Parameter(name="FILE", help="A pilot table, which shows how noisy the judge is.")
    ],
    effect: Annotated[
        float | None,
        Parameter(
            metavar="SIZE", help="The lead to be shown. By default 0.05, which is 55% against 50%."
        ),
    ] = None,
    require: Annotated[
        float | None,
        Parameter(
            metavar="RATE", help="The rate or mean to beat. For two systems, 0.5 by default."
        ),
    ] = None,
    max_drop: Annotated[
        float | None,
        Parameter(
            metavar="SIZE",
            help="Plan for this gate on scores instead, so that two equal systems pass it.",
        ),
    ] = None,
    power: Annotated[
        float, Parameter(metavar="CHANCE", help="How often the plan should succeed.")
    ] = 0.8,
    system: options.System = None,
    baseline: options.Baseline = None,
    reference: options.Reference = None,
    labels_chosen: ScoresChosen = None,
    own: options.Own = None,
    confidence: options.Confidence = 0.95,
    scheduler: options.Scheduler = None,
    reading: options.Reading = options.READING,
    output: options.Printing = options.PRINTING,
) -> int:
    from judgebias.commands.plan.command import plan
    from judgebias.workflow.cluster import cluster

    output.check()
    with cluster(scheduler) as executor:
        result = plan(
            list(files) or None,
            effect=effect,
            require=require,
            max_drop=max_drop,
            power=power,
            system=system,
            baseline=baseline,
            reference=reference,
            labels_chosen=labels_chosen,
            own=own,
            confidence=confidence,
            executor=executor,
            **reading.keywords(),
        )
    return show(result, output)
