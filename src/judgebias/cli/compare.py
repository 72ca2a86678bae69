"""`judgebias compare`"""

from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import options
from judgebias.cli.options import ScoresChosen
from judgebias.cli.output import show
from judgebias.model.steps import StepName


def compare(
    *files: options.Files,
    system: options.System = None,
    baseline: options.Baseline = None,
    reference: options.Reference = None,
    require: Annotated[
        list[str] | None,
        Parameter(
            metavar="[NAME=]RATE,...",
            help="Exit with 0 if the win rate is shown to be above this (such as 0.5), "
            "with 1 if below, and otherwise with 3. NAME sets one metric's bar.",
        ),
    ] = None,
    max_drop: Annotated[
        list[str] | None,
        Parameter(
            metavar="[NAME=]SIZE,...",
            help="The same gate for scores: the system may be this much worse, such as 0.02.",
        ),
    ] = None,
    trust_judge: options.TrustJudge = False,
    sequential: Annotated[
        bool,
        Parameter(show_default=False, help="Stay valid however often you add data and look again."),
    ] = False,
    labels_chosen: ScoresChosen = None,
    on: Annotated[
        StepName | None,
        Parameter(
            metavar="STEP",
            show_choices=False,
            help="Let this one step decide, such as both_orders.",
        ),
    ] = None,
    by: options.By = None,
    match_within: Annotated[
        float | None,
        Parameter(metavar="N", help="Lengths that differ by less than this count as similar."),
    ] = None,
    own: options.Own = None,
    own_offset: Annotated[
        float | None,
        Parameter(metavar="SIZE", help="The self-preference that an audit measured, to subtract."),
    ] = None,
    own_limit: Annotated[
        float | None,
        Parameter(metavar="SIZE", help="The most that it can be. The default is 0.25."),
    ] = None,
    confidence: options.Confidence = 0.95,
    scheduler: options.Scheduler = None,
    reading: options.Reading = options.READING,
    output: options.Output = options.OUTPUT,
) -> int:
    from judgebias.commands.compare.command import compare
    from judgebias.workflow.cluster import cluster

    output.check(*files, *reference or ())
    with cluster(scheduler) as executor:
        result = compare(
            list(files),
            system=system,
            baseline=baseline,
            reference=reference,
            require=require,
            max_drop=max_drop,
            trust_judge=trust_judge,
            sequential=sequential,
            labels_chosen=labels_chosen,
            on=on,
            by=by,
            match_within=match_within,
            own=own,
            own_offset=own_offset,
            own_limit=own_limit,
            confidence=confidence,
            executor=executor,
            **reading.keywords(),
        )
    return show(result, output)
