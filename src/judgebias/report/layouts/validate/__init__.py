"""The layout of `validate`."""

from judgebias.report.layouts.validate.layout import validate_layout

__all__ = ["validate_layout"]
