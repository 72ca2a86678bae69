"""One layout for each kind of result. A module here registers its own in `registry`."""

from importlib import import_module
from pkgutil import iter_modules

from judgebias.model.results import Result
from judgebias.report.document import Layout
from judgebias.report.layouts import registry


def layout_of(result: Result) -> Layout:
    # Not on import, which `--help` would have to wait for.
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return registry.layout_of(result)
