"""A result as the terminal shows it."""

from judgebias.report.terminal import as_text


def layout_of(result):
    return result._layout()


def screen(result):
    return result._screen()


def sections(result):
    """Those on the screen, by title."""
    found = layout_of(result).sections
    return {one.title: one.blocks for one in found if one.blocks and not one.in_depth}


def shown(result):
    """Without the layout."""
    return " ".join(as_text(screen(result)).split())


def line(result, start):
    (found,) = (
        row for row in as_text(screen(result)).splitlines() if row.strip().startswith(start)
    )
    return " ".join(found.split())
