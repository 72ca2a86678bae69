"""`judgebias estimate`"""

from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import options
from judgebias.cli.options import Chosen, OneJudge
from judgebias.cli.output import show


def estimate(
    *files: options.Files,
    system: Annotated[str | None, Parameter(metavar="NAME", help="Only this system.")] = None,
    reference: options.Reference = None,
    labels_chosen: Chosen = None,
    judge: OneJudge = None,
    by: options.By = None,
    require: Annotated[
        list[str] | None,
        Parameter(
            metavar="[NAME=]RATE,...",
            help="Exit with 0 if every system is shown to beat this pass rate (such as 0.8) or "
            "mean, with 1 if one is shown to miss it, and otherwise with 3. NAME sets one "
            "metric's bar.",
        ),
    ] = None,
    trust_judge: options.TrustJudge = False,
    sequential: Annotated[
        bool,
        Parameter(
            show_default=False, help="Wider intervals that stay valid however often you look again."
        ),
    ] = False,
    confidence: options.Confidence = 0.95,
    scheduler: options.Scheduler = None,
    reading: options.Reading = options.READING,
    output: options.Output = options.OUTPUT,
) -> int:
    from judgebias.commands.estimate.command import estimate
    from judgebias.workflow.cluster import cluster

    output.check(*files, *reference or ())
    with cluster(scheduler) as executor:
        result = estimate(
            list(files),
            system=system,
            reference=reference,
            labels_chosen=labels_chosen,
            judge=judge,
            by=by,
            require=require,
            trust_judge=trust_judge,
            sequential=sequential,
            confidence=confidence,
            executor=executor,
            **reading.keywords(),
        )
    return show(result, output)
