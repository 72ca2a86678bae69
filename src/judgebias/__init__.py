"""Measure the biases of an LLM judge and turn its win rate or pass rate into an honest one."""

from lazy_loader import attach_stub as _attach_stub

__version__ = "0.4.0"

# Public names load on first use, so that `import judgebias` and `--help` stay instant.
__getattr__, __dir__, __all__ = _attach_stub(__name__, __file__)
