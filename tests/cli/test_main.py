import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import judgebias
from judgebias.cli import _app, main
from judgebias.model.text import voiced
from judgebias.report.terminal import as_text
from tests.report.reading import screen

ROOMS = Path(judgebias.__file__).with_name("commands")
COMMANDS = sorted(file.parent.name for file in ROOMS.glob("*/command.py"))


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """Of 100 pairs, new wins 60 in both orders and old 10; on 30 the first slot wins twice."""
    monkeypatch.chdir(tmp_path)
    outcomes = ["b,b"] * 60 + ["a,a"] * 10 + ["a,b"] * 30
    rows = [
        f"q{i},t{i % 2},old,nüe 新,{100 + i * 7 % 50},{100 + i * 11 % 50},{verdicts}"
        for i, verdicts in enumerate(outcomes)
    ]
    path = tmp_path / "v.csv"
    header = "item,topic,system_a,system_b,len_a,len_b,verdict,verdict_swapped"
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return path


@pytest.fixture
def cli(capsys):
    def call(line):
        status = main(line.split() if isinstance(line, str) else line)
        return status, *capsys.readouterr()

    return call


def test_version(cli):
    assert cli("--version") == (0, f"judgebias {judgebias.__version__}\n", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_ends_with_an_example_that_can_be_typed(cli, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    example = cli(f"{command} --help")[1].partition("Example:")[2].split("\n")[1].split()
    assert example[:2] == ["judgebias", command]
    _app().parse_args(example[1:])


def test_a_plain_table_loads_no_tools_reader_and_no_judge(tmp_path):
    (tmp_path / "t.csv").write_text("item,score\n1,pass\n2,fail\n")
    script = """
import sys
from judgebias.cli import main
assert main(["estimate", "t.csv"]) == 0
spare = "read.formats.harnesses read.votes model.votes model.findings judge".split()
print(*(name for name in spare if f"judgebias.{name}" in sys.modules), file=sys.stderr)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (0, "")


def test_help_loads_nothing_heavy():
    script = f"""
import sys
from judgebias.cli import main
assert {{main([*command, "--help"]) for command in [[], *zip({COMMANDS})]}} == {{0}}
heavy = {{"duckdb", "pandas", "scipy", "matplotlib", "numpy", "judgebias.report"}}
print(*sorted(heavy & set(sys.modules)), file=sys.stderr)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (0, "")
    assert all(f"Usage: judgebias {command}" in done.stdout for command in COMMANDS)


@pytest.mark.parametrize("command", ["audit", "compare", "rank", "plan"])
def test_json_is_what_python_returns(cli, command):
    status, out, err = cli(f"{command} v.csv --json --confidence 0.9 --column item=topic")
    expected = getattr(judgebias, command)("v.csv", confidence=0.9, column={"item": "topic"})
    assert (status, json.loads(out), err) == (0, expected.to_dict(), "")


@pytest.mark.parametrize("command", ["audit", "compare", "rank", "plan"])
def test_text_and_markdown_are_what_python_prints(cli, command):
    result = getattr(judgebias, command)("v.csv")
    with_flags = as_text(voiced(screen(result), "shell"))
    assert cli(f"{command} v.csv") == (0, f"{with_flags}\n", "")
    assert cli(f"{command} v.csv --markdown") == (0, f"{result.to_markdown()}\n", "")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("audit v.csv", 0),
        ("audit v.csv --fail-on length", 3),
        ("audit v.csv --fail-on length --fail-on position", 1),
        ("audit v.csv --fail-on any", 1),
        ("audit v.csv --fail-on self_preference", 3),
        ("compare v.csv --require 0.5", 0),
        ("compare v.csv --require 0.95", 1),
        ("compare v.csv --require 0.75", 3),
        ("compare v.csv --baseline old --own-offset -0.01", 0),
        ("plan --effect 0.1", 0),
    ],
)
def test_exit_status(cli, line, expected):
    assert cli(line)[0] == expected


@pytest.mark.parametrize("line", ["audit - --json", "audit --json -", "plan --power 0.9 - --json"])
def test_a_dash_is_standard_input(cli, table, monkeypatch, line):
    with table.open(encoding="utf-8") as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        status, out, _ = cli(line)
    assert (status, json.loads(out)["calls"]["read"]) == (0, 200)


def test_a_dash_after_an_option_is_its_value(cli):
    status, _, err = cli("compare --system - v.csv")
    assert status == 2
    assert "old" in err


def test_a_failed_gate_gives_its_reason_in_the_log_when_the_output_is_json(cli):
    _, out, err = cli("audit v.csv --fail-on any --json")
    assert json.loads(out)["gate"] == {
        "exit": 1,
        "passed": False,
        "reason": err.strip(),
        "doubts": [],
    }


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("adit v.csv", "audit"),
        ("audit", "FILE"),
        ("audit v.csv --jsn", "--json"),
        ("audit v.csv --tolerance wide", "wide"),
        ("audit v.csv --confidence 95", "95"),
        ("audit v.csv --json --markdown", "Choose one"),
        ("audit missing.csv", "missing.csv"),
        ("audit [red]x.csv", "[red]x.csv"),
        ("rank v.csv --control all", "style"),
        ("compare v.csv --system other", "other"),
        ("audit v.csv --html nowhere/r.html", "no folder nowhere"),
        ("audit v.csv --html .", "folder"),
        ("audit v.csv --html ./v.csv", "overwrite"),
        ("audit . --html v.csv", "overwrite"),
        ("audit *.csv --html v.csv", "overwrite"),
    ],
)
def test_bad_usage_exits_2_with_a_message_and_loses_nothing(cli, table, line, named):
    before = table.read_bytes()
    status, _, err = cli(line)
    assert status == 2
    assert named in err
    assert "Traceback" not in err
    assert table.read_bytes() == before


def test_an_error_cannot_steer_the_terminal(cli):
    _, _, err = cli(["audit", "v.csv", "--order", "\x1b[2J"])
    assert "\x1b" not in err
    assert r"\x1b[2J" in err


@pytest.mark.parametrize("command", ["audit", "compare", "rank"])
def test_a_table_of_failed_calls_is_no_success(cli, table, command):
    table.write_text("item,system_a,system_b,verdict\n1,x,y,error\n2,x,y,error\n")
    status, _, err = cli(f"{command} v.csv")
    assert status == 2
    assert "Traceback" not in err


def test_the_report_names_its_command_and_leaves_json_alone(cli, tmp_path):
    status, out, err = cli("audit v.csv --json --html r.html")
    assert (status, json.loads(out)["schema"]) == (0, 1)
    assert "r.html" in err
    page = re.sub("<[^>]*>", "", (tmp_path / "r.html").read_text("utf-8"))
    assert "judgebias audit v.csv --json --html r.html" in page


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("form", [[], ["--markdown"], ["--json"]])
def test_an_output_that_is_not_utf8(monkeypatch, encoding, form):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    assert main(["compare", "v.csv", *form]) == 0
    assert rb"\u65b0" in stream.buffer.getvalue()


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "judgebias", "audit", "v.csv"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def raising(monkeypatch, error):
    def load(*_, **__):
        raise error

    monkeypatch.setattr("judgebias.commands.audit.command.load_for", load)


def test_ctrl_c_is_quiet(cli, monkeypatch):
    raising(monkeypatch, KeyboardInterrupt())
    assert cli("audit v.csv") == (130, "", "")


def test_a_crash_does_not_look_like_a_failed_gate(cli, monkeypatch):
    raising(monkeypatch, ZeroDivisionError())
    status, _, err = cli("audit v.csv")
    assert status == 2
    assert "ZeroDivisionError" in err
