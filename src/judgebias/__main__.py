"""The program, as `judgebias` and as `python -m judgebias`."""

import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's 700, a third of a large run goes into searching its rows for garbage."""


def main() -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Idle threads of NumPy's would otherwise spin, and hold the cores that reading could use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    from judgebias import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
