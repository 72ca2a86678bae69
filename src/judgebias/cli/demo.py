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
    from judgebias.commands.demo.command import run_demo
    from judgebias.commands.demo.layout import demo_screen
    from judgebias.report import terminal

    terminal.write(list(demo_screen(run_demo(out))), sys.stdout)
    return 0
