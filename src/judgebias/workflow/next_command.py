"""The whole command for the step that a headline names, on the user's own files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgebias.model.flags import keywords_of
from judgebias.model.phrases import BOTH_ORDERS_FILE, MY_JUDGE, WITH_TEXTS
from judgebias.model.reading import HowToRead, ReadingOptions
from judgebias.model.text import Blank, Command, step_in

if TYPE_CHECKING:
    from judgebias.workflow.loading import Loaded

_LABELS = ("reference", "labels_chosen")
_CARRIED = {
    "audit": _LABELS,
    "compare": (*_LABELS, "system", "baseline"),
    "estimate": (*_LABELS, "system"),
    "improve": _LABELS,
    "label": ("system", "baseline"),
    "run": ("scale",),
    "validate": _LABELS,
}
"""Of the options that were given, those that mean the same to each next command."""
_CALLS_A_JUDGE = ("run", "probe", "improve")


def next_command(headline: str, options: ReadingOptions, loaded: Loaded | None) -> Command | None:
    """None if the step names no command, or the source is not one that can be typed."""
    step = step_in(headline)
    if step is None:
        return None
    from judgebias.read.open.files import arguments_of
    from judgebias.read.options import checked
    from judgebias.workflow.loading import as_typed

    name, files = step.keyword, arguments_of(getattr(options, "source", None))
    if not files or "-" in files:
        return None
    if loaded is None:
        reading = checked(keywords_of(options, HowToRead)).given()
        command = Command(name, as_typed(files), reading).given(reading=options.reading)
    else:
        command = _on_table(name, loaded)
    if name in _CALLS_A_JUDGE:
        command = command.given(judge=MY_JUDGE, out=BOTH_ORDERS_FILE if name == "run" else None)
    carried = {key: getattr(options, key, None) for key in _CARRIED.get(name, ())}
    if not hasattr(options, "system"):  # Then a baseline is a judge, or what ranks refer to.
        carried.pop("baseline", None)
    if carried.get("reference") is not None:
        carried["reference"] = arguments_of(carried["reference"]) or Blank("LABELS")
    command = command.given(**{key: value for key, value in carried.items() if value is not None})
    return command.given(**{one.keyword: one.value for one in step.options})


def _on_table(name: str, loaded: Loaded) -> Command:
    from judgebias.read.reduce.systems import names_in
    from judgebias.workflow.loading import scale_of

    table = loaded.tables[0]
    command = loaded.grading() if name == "label" else loaded.command(name)
    if name in (*_CALLS_A_JUDGE, "label") and not table.a.text.any():
        command = Command(name, (Blank(WITH_TEXTS),))
    if name == "compare" and len(names_in(table, judged=True)) > 2:
        return command.given(system=Blank("NEW"), baseline=Blank("OLD"))
    if name in _CALLS_A_JUDGE and table.pointwise:
        is_cut = table.reading.scale.pass_at is not None  # The judge's own scale is lost then.
        return command.given(scale=Blank("LOW-HIGH") if is_cut else scale_of(table))
    return command
