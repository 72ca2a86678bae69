import io
import shlex

import pytest
from rich.cells import cell_len

import judgebias
from judgebias.model.text import Command, Option, fill
from judgebias.report import terminal
from judgebias.report.document import Grid, GridColumn, GridRow, IntervalBar, Item, Items, Paragraph
from tests.report import records
from tests.report.reading import screen


class Screen(io.StringIO):
    encoding = "utf-8"

    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")


def written(blocks, stream):
    terminal.write(blocks, stream)
    return stream.getvalue()


@pytest.mark.parametrize("record", records.ALL)
@pytest.mark.parametrize(
    "name", ["gpt-4", "通义千问" * 5, "org/a-long-model-name-70b-instruct-v0.2"]
)
def test_fits_80_columns_without_trailing_space(record, name):
    lines = terminal.as_text(screen(record(name))).splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert lines == [line.rstrip() for line in lines]


@pytest.mark.parametrize("record", records.ALL)
def test_users_text_is_neither_markup_nor_control(record):
    text = written(screen(record("[red]:smile:\x1b[2J\r\u202e")), io.StringIO())
    assert r"[red]:smile:\x1b[2J\r\u202e" in text
    assert not set(text) & set("\x1b\r\u202e")


def test_a_screen_gets_colour_and_a_pipe_does_not():
    blocks = screen(records.audit())
    assert "\x1b[31mbias" in written(blocks, Screen())
    assert written(blocks, io.StringIO()) == terminal.as_text(blocks) + "\n"


def test_a_narrow_screen_keeps_the_numbers(monkeypatch):
    monkeypatch.setenv("COLUMNS", "48")
    monkeypatch.setenv("NO_COLOR", "1")
    text = written(screen(records.audit()), Screen())
    assert "59.4 to 65.4" in text
    assert "●" not in text


def test_a_stream_without_unicode_gets_ascii_bars():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    terminal.write(screen(records.audit()), stream)
    stream.seek(0)
    assert "o=" in stream.read()


@pytest.mark.parametrize("name", ["two  spaces.csv", "it's.csv", "back`tick.csv"])
def test_a_command_stays_whole_on_its_own_line(name):
    command = shlex.join(["judgebias", "run", name, "--out", "x" * 90])
    said = fill("Run {}. Then look.", Command("run", (name,)).given(out="x" * 90))
    text = written([Items([Item("Position", said)])], io.StringIO())
    assert [line.strip() for line in text.splitlines()] == [
        "- Position: Run",
        command,
        "Then look.",
    ]


def test_a_short_option_stays_in_its_sentence():
    blocks = [Paragraph(fill("Add {}.", Option("by", "topic")))]
    assert written(blocks, io.StringIO()) == "Add `--by topic`.\n"
    assert terminal.as_text(blocks) == "Add `by='topic'`."


def bar(estimate, ci):
    row = GridRow([IntervalBar(estimate, ci, 0.5, 0.0, 1.0)])
    return terminal.as_text([Grid([GridColumn("", "bar")], [row])]).strip()


def test_a_bar_draws_the_interval_against_the_line():
    assert bar(0.75, (0.65, 0.85)) == "··········│··━━●━━···"
    assert bar(0.55, (0.45, 0.65)) == "·········━┿●━━·······"
    assert bar(0.95, (0.9, 1.4)) == "··········│·······━●━"


def test_an_interval_just_clear_of_the_line_is_not_drawn_on_it():
    assert bar(0.51, (0.505, 0.515)) == "··········│●·········"
    assert bar(0.49, (0.485, 0.495)) == "·········●│··········"


def test_a_folded_name_keeps_its_indent():
    grid = Grid([GridColumn("")], [GridRow(["  " + "long-name " * 12])])
    lines = terminal.as_text([grid]).splitlines()
    assert len(lines) == 2 and all(len(line) - len(line.lstrip()) == 4 for line in lines)


def test_long_names_that_differ_at_the_end_stay_apart():
    text = terminal.as_text(screen(records.ranking("m" * 45 + "_concise", headline="", inputs=())))
    assert "concise" in text.split("rank range")[1].split("beta")[0]


def test_a_doubt_about_the_reading_stands_once_above_the_figures():
    rows = [{"verdict": "ab"[n % 2], "item": n, "shown_order": "xy"[n % 3 == 0]} for n in range(40)]
    result = judgebias.audit(rows)
    (doubt,) = result.warnings
    first, *rest = screen(result)
    assert (first.text, first.tone) == (doubt, "doubtful")
    assert "'shown_order'" in doubt and "'shown_order'" not in terminal.as_text(rest)


def test_a_table_too_wide_for_the_screen_is_cut_into_parts_that_keep_every_figure():
    judges = [GridColumn(f"vendor/a-model-with-a-long-name-{n}", "number") for n in range(9)]
    figures = [f"0.{n}5" for n in range(9)]
    grid = Grid([GridColumn(""), *judges], [GridRow(["billing", *figures])])
    terminal.write([grid], stream := io.StringIO())
    lines = stream.getvalue().splitlines()
    assert max(map(cell_len, lines)) <= 80
    rows = [line.split() for line in lines if "0." in line]
    assert {row[0] for row in rows} == {"billing"}
    assert [cell for row in rows for cell in row[1:]] == figures
