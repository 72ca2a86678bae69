"""`judgebias audit`"""

from judgebias.cli import options
from judgebias.cli.options import ScoresChosen
from judgebias.cli.output import show


def audit(
    *files: options.Files,
    reference: options.Reference = None,
    by: options.By = None,
    tolerance: options.Tolerance = 0.03,
    fail_on: options.FailOn = None,
    own: options.Own = None,
    labels_chosen: ScoresChosen = None,
    confidence: options.Confidence = 0.95,
    scheduler: options.Scheduler = None,
    reading: options.Reading = options.READING,
    output: options.Output = options.OUTPUT,
) -> int:
    from judgebias.commands.audit.command import audit
    from judgebias.workflow.cluster import cluster

    output.check(*files, *reference or ())
    with cluster(scheduler) as executor:
        result = audit(
            list(files),
            reference=reference,
            by=by,
            tolerance=tolerance,
            fail_on=options.joined(fail_on),
            own=own,
            labels_chosen=labels_chosen,
            confidence=confidence,
            executor=executor,
            **reading.keywords(),
        )
    return show(result, output)
