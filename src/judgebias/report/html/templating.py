"""The one Jinja environment. It escapes every value, and never reads one as a template."""

from __future__ import annotations

from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from judgebias.model.phrases import printable
from judgebias.model.text import Code
from judgebias.report.html.direction import direction
from judgebias.report.html.passages import opening_words, runs
from judgebias.report.html.timeline import LONGEST_PERIOD, named_periods, path
from judgebias.report.wide import LONGEST_TITLE, name_column, parts_on_page
from judgebias.report.wording import spans

_LONGEST_NAME = 160
_LONGEST_SENTENCE = 2000
_SHORT_CODE = 32


def shortened(text: str, most: int = _LONGEST_NAME) -> str:
    """One line, cut in the middle: the end of a name is often what tells it from another."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _pieces(sentence: str) -> Iterator[tuple[str, str]]:
    """Each part with its kind: text, code, or a command, which has a line to itself."""
    kind = "text"
    for part in spans(sentence):
        if isinstance(part, Code):
            text, kind = part.text, "command" if len(part.text) > _SHORT_CODE else "code"
        else:
            # After a command, a full stop would stand alone.
            text, kind = part.lstrip(".,;: ") if kind == "command" else part, "text"
        yield shortened(text, _LONGEST_SENTENCE), kind


def _is_wordy(label: str) -> bool:
    """Whether it needs more than a narrow column."""
    return len(label) > 24 or any(len(word) > 15 for word in label.split())


_ENVIRONMENT = Environment(
    loader=PackageLoader("judgebias.report.html"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(
    short=shortened,
    pieces=_pieces,
    runs=runs,
    direction=direction,
    name_column=name_column,
    parts=parts_on_page,
    folds=lambda title: len(title) > LONGEST_TITLE,
    opening_words=opening_words,
    path=path,
    named_periods=named_periods,
    period=lambda name: shortened(name, LONGEST_PERIOD),
    kind=lambda block: type(block).__name__,
)
_ENVIRONMENT.tests["wordy"] = _is_wordy


def render(template: str, **values: object) -> str:
    page = _ENVIRONMENT.get_template(template).render(values)
    # Half of a surrogate pair, which JSON can hold, cannot be written as UTF-8.
    return page.encode(errors="replace").decode()
