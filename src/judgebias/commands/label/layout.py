"""The layout of what `label` prints."""

from judgebias.commands.label.result import Sheet
from judgebias.report.document import Item, Items, Layout, Section


def label_layout(sheet: Sheet) -> Layout:
    steps = Items([Item("", step) for step in sheet.next_steps], numbered=True)
    return Layout(command="label", kind="Labelling", sections=[Section("What to do", [steps])])
