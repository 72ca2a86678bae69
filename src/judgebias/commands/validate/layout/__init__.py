"""The layout of `validate`."""

from judgebias.commands.validate.layout.layout import validate_layout

__all__ = ["validate_layout"]
