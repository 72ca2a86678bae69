"""`judgebias demo`"""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def demo(
    *,
    out: Annotated[
        Path, Parameter(metavar="DIR", help="Where to leave the example files and the report.")
    ] = Path("judgebias-demo"),
) -> int:
    from judgebias.api.demo import run_demo
    from judgebias.report import terminal
    from judgebias.report.demo import demo_screen

    terminal.write(list(demo_screen(run_demo(out))), sys.stdout)
    return 0
