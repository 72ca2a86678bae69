"""The errors that users are meant to see. The command line prints them and exits with 2."""

from judgebias.model.text import Part, Text


class _Told(Exception):
    """Takes its message in parts, as `Text` does."""

    def __init__(self, *parts: Part) -> None:
        super().__init__(Text(*parts))

    @property
    def text(self) -> Text:
        return Text(*self.args)


class InputError(_Told, ValueError):
    """Bad input or usage. The message names the file, the row, the value and the remedy."""


class RunError(_Told, RuntimeError):
    """A judge run stopped early. The message says why, and what was kept."""
