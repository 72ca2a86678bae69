"""Where a run writes, and what must not be in it."""

import json
import os
import re
import tempfile
from pathlib import Path

import pytest

import judgebias
from judgebias import InputError
from judgebias.cli import main
from judgebias.model.credentials import redacted_argument
from tests.judge.loopback import error

PAIRS = [
    {"prompt": f"Why {n}?", "response_a": "It is so. " * n, "response_b": "It is not."}
    for n in range(1, 9)
]
SECRET = "opensesame"


@pytest.fixture(autouse=True)
def pairs(isolated):
    Path("p.json").write_text(json.dumps(PAIRS))


def longer(first, second):
    return "first" if len(first) > len(second) else "second"


@pytest.mark.parametrize(
    "options",
    [
        "--cache c.sqlite --html c.sqlite",
        "--cache link --html t.txt",
        "--out x.csv --html ./x.csv",
        "--template t.txt --html t.txt",
        "--system-message s.json --out s.json",
        "--out p.json",
    ],
)
def test_no_output_replaces_another_or_an_input(server, capsys, options):
    Path("t.txt").write_text("{first} {second}")
    Path("s.json").write_text("{}")
    Path("link").symlink_to("t.txt")
    assert main(f"probe p.json --judge openai:m --base-url {server.url} {options}".split()) == 2
    assert re.search("its own file|overwrite", " ".join(capsys.readouterr().err.split()))
    assert not server.requests
    assert Path("t.txt").read_text() == "{first} {second}"


def test_the_same_from_python():
    with pytest.raises(InputError, match="its own file"):
        judgebias.probe(PAIRS, lambda a, b: 1 / 0, cache="c.sqlite", html="c.sqlite")
    assert not Path("c.sqlite").exists()


def test_a_folder_that_takes_no_new_file_is_refused_first(server, monkeypatch):
    """The table may be writable although its folder is not; and root passes every check."""
    make = tempfile.mkdtemp

    def refusing(suffix=None, prefix=None, dir=None):
        if dir == Path.cwd():
            raise PermissionError(13, "Permission denied")
        return make(suffix, prefix, dir)

    Path("v.csv").touch()
    monkeypatch.setattr(tempfile, "mkdtemp", refusing)
    with pytest.raises(InputError, match="Permission denied"):
        judgebias.run(PAIRS, "openai:m", base_url=server.url, out="v.csv")
    assert not server.requests


@pytest.mark.parametrize("command", ["run", "probe --probes position --html r.html"])
def test_a_judge_that_changes_folder_moves_no_file(command, tmp_path):
    Path("away").mkdir()
    move = f"os.chdir({str(tmp_path / 'away')!r})"
    Path("j.py").write_text(f"import os\n{move}\ndef judge(a, b): return {move} or 'tie'")
    assert main(f"{command} p.json --judge j.py:judge --out v.csv".split()) == 0
    assert (Path.cwd(), os.listdir("away")) == (tmp_path, [])  # noqa: PTH208
    assert Path("v.csv").exists() and Path(".judgebias/cache.sqlite").exists()


@pytest.mark.parametrize("folder", ["c0=x", "c2=x", "a[1]*"])
def test_a_folders_name_changes_nothing_in_a_parquet_table(folder):
    Path(folder).mkdir()
    result = judgebias.run(PAIRS, longer, out=f"{folder}/o.parquet")
    Path(folder, "o.parquet").rename("o.parquet")
    assert judgebias.run("o.parquet", longer).rows[0].items() >= result.rows[0].items()


def test_a_reply_of_40_megabytes_gives_a_table_that_can_be_read(server):
    server.script = lambda prompt: "x" * 40 * 2**20 * (len(server.requests) == 1) + "\0 [[A]]"
    result = judgebias.run(PAIRS[:1], "openai:m", base_url=server.url, out="v.csv", concurrency=1)
    assert result.rows[0]["reasoning"].endswith("[[A]]")
    assert judgebias.audit("v.csv").calls.used == 2


@pytest.mark.parametrize(
    ("argument", "shown"),
    [
        ("api_key=abc", "api_key=REDACTED"),
        ("--param=Token=a b", "--param=Token=REDACTED"),
        ("http://me:p@ss@host/v1", "http://me:REDACTED@host/v1"),
        ("--base-url=http://abc@host/v1", "--base-url=http://REDACTED@host/v1"),
        ("me:abc@host/v1", "me:REDACTED@host/v1"),
        ("http://host/v1?v=1&api-key=abc", "http://host/v1?v=1&api-key=REDACTED"),
        ('headers={"Authorization": "Bearer x"}', 'headers={"Authorization": "REDACTED"}'),
        ("max_tokens=5", None),
        ("http://host:8000/v1", None),
        ("openai:claude-opus-4@20250514", None),
        ("--reply-key=pass", None),
        ("item=key", None),
    ],
)
def test_what_is_redacted_in_a_command(argument, shown):
    assert redacted_argument(argument) == (shown or argument)


def everything(capsys):
    files = [path for path in Path().rglob("*") if path.is_file()]
    return "".join([*capsys.readouterr(), *(path.read_text("latin-1") for path in files)])


def test_a_key_given_to_a_function_reaches_no_file_and_no_message(capsys):
    Path("j.py").write_text(
        "def judge(a, b, api_key):\n    if len(a) > 70: raise ValueError(api_key)\n    return 'tie'"
    )
    options = f"--param api_key={SECRET} --probes position --out v.csv --html r.html"
    main(f"probe p.json --judge j.py:judge {options}".split())
    assert "api_key=REDACTED" in Path("r.html").read_text()
    main(
        f"probe p.json --judge j.py:judge {options} --dry-run".replace("--html r.html", "").split()
    )
    main(f"run p.json --judge j.py:judge --parm=api_key={SECRET}".split())
    main(f"run p.json --judge j.py:judge --out v.csv --param api_key:{SECRET}".split())
    assert "ValueError: REDACTED" in (left := everything(capsys))
    assert SECRET not in left


def test_a_password_in_the_address_reaches_no_file_and_no_message(server, capsys):
    address = server.url.replace("//", f"//me:{SECRET}@")
    command = f"probe p.json --judge openai:m --base-url {address} --probes position --html r.html"
    server.script = lambda prompt: error(400, f"Not {SECRET}") if "Why 1" in prompt else "[[A]]"
    main(command.split())
    server.script = lambda prompt: error(401, f"Not {SECRET}")
    main(command.split())
    assert "me:REDACTED@" in (left := everything(capsys))
    assert SECRET not in left


def test_a_failed_calls_words_stay_out_of_a_report_without_examples(server, capsys):
    server.script = lambda prompt: "Why 1, indeed?" if "Why 1" in prompt else "[[A]]"
    command = f"probe p.json --judge openai:m --base-url {server.url} --probes position"
    main(f"{command} --no-examples --html r.html".split())
    assert "Why 1" not in capsys.readouterr().out + Path("r.html").read_text()
    main(command.split())
    assert "Why 1" in capsys.readouterr().out


@pytest.mark.parametrize(("label", "read"), [("gpt-4", "a"), ("C", "b"), ("Model B", "b")])
def test_labels_are_read_as_audit_reads_them(label, read):
    rows = [pair | {"system_a": "GPT-4", "system_b": "C", "human": label} for pair in PAIRS]
    assert {row["human"] for row in judgebias.run(rows, longer).rows} == {read}


@pytest.mark.parametrize("command", [judgebias.run, judgebias.probe])
def test_a_label_that_means_nothing_is_refused_before_any_call(command):
    with pytest.raises(InputError, match="banana"):
        command([pair | {"human": "banana"} for pair in PAIRS], lambda a, b: exit())
