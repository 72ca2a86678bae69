"""`judgebias label`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from judgebias.cli import options, output
from judgebias.model.votes import PageDraw


def label(
    *files: options.Files,
    out: Annotated[Path, Parameter(metavar="FILE", help="Where to write the page.")] = Path(
        "labelling.html"
    ),
    sample: Annotated[
        int, Parameter(metavar="N", help="How many to draw; judgebias plan says how many you need.")
    ] = 200,
    system: Annotated[
        str | None,
        Parameter(
            metavar="NAME", help="Draw only this system's responses, or its pairs with --baseline."
        ),
    ] = None,
    baseline: Annotated[
        str | None, Parameter(metavar="NAME", help="The system that --system is compared with.")
    ] = None,
    rubric: Annotated[
        str | None, Parameter(metavar="TEXT|FILE", help="What raters should look for.")
    ] = None,
    seed: Annotated[
        int | None, Parameter(metavar="N", help="Another seed draws another sample.")
    ] = None,
    scale: Annotated[
        str | None,
        Parameter(
            metavar="pass/fail|LOW-HIGH",
            help="Have single responses graded on this scale; by default, the judge's.",
        ),
    ] = None,
    show: Annotated[
        list[str] | None,
        Parameter(
            metavar="COLUMN",
            help="A column that raters need, such as the context. May be repeated.",
        ),
    ] = None,
    labels_chosen: Annotated[
        PageDraw | None,
        Parameter(help="by_verdict draws as many responses of each of the judge's grades."),
    ] = None,
    reading: options.Reading = options.READING,
    json: options.Json = False,
) -> int:
    from judgebias.commands.label.command import label

    sheet = label(
        list(files),
        out=out,
        sample=sample,
        system=system,
        baseline=baseline,
        rubric=rubric,
        seed=seed,
        scale=scale,
        show=show,
        labels_chosen=labels_chosen,
        **reading.keywords(),
    )
    return output.show(sheet, options.Printing(json=json))
