"""`judgebias validate`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import options
from judgebias.cli.options import Chosen, OneJudge
from judgebias.cli.output import show


def validate(
    *files: options.Files,
    reference: options.Reference = None,
    labels_chosen: Chosen = None,
    judge: OneJudge = None,
    by: options.By = None,
    require: Annotated[
        list[str] | None,
        Parameter(
            metavar="NAME=RATE,...",
            help="Such as specificity=0.8. Exit with 0 if every judge is shown to reach these, "
            "with 1 if one is shown not to, and otherwise with 3.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Parameter(
            metavar="FILE",
            help="Write every disagreement, and a range for each unlabelled response's grade.",
        ),
    ] = None,
    coverage: Annotated[
        float, Parameter(metavar="SHARE", help="How many of people's grades those ranges hold.")
    ] = 0.9,
    confidence: options.Confidence = 0.95,
    scheduler: options.Scheduler = None,
    reading: options.Reading = options.READING,
    output: options.Output = options.OUTPUT,
) -> int:
    from judgebias.commands.validate.command import validate
    from judgebias.commands.validate.review import check_out
    from judgebias.workflow.cluster import cluster

    output.check(*files, *reference or ())
    check_out(out, output.html, ())
    with cluster(scheduler) as executor:
        result = validate(
            list(files),
            reference=reference,
            labels_chosen=labels_chosen,
            judge=judge,
            by=by,
            require=require,
            out=out,
            coverage=coverage,
            confidence=confidence,
            executor=executor,
            **reading.keywords(),
        )
    return show(result, output)
