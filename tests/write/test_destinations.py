"""Every file is written whole or not at all, and never over people's work."""

import errno
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import judgebias
from judgebias.cli import main
from tests.released.runs import STORED, STORED_03

LIVE = "graded.csv --judge grader.py:grade --scale pass/fail --no-cache"
COMMANDS = {
    "report.html": "estimate graded.csv --html",
    "page.html": "label graded.csv --out",
    "run.csv": f"run {LIVE} --out",
    "run.parquet": f"run {LIVE} --out",
    "calls.jsonl": f"probe {LIVE} --sample 10 --probes verbosity --out",
    "review.csv": "validate graded.csv --out",
    "review.json": "validate graded.csv --out",
    "found.json": "discover graded.csv --out",
}
every_output = pytest.mark.parametrize("name", COMMANDS)


def write(name, to=None):
    return main([*COMMANDS[name].split(), str(to or name)])


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def fill_disk(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)


@every_output
@pytest.mark.slow
def test_on_a_full_disk_the_old_file_stays_and_is_named(name, monkeypatch, capsys):
    assert write(name) == 0
    before = files()
    fill_disk(monkeypatch)
    assert write(name) == 2
    assert f"{name} could not be written: No space left" in capsys.readouterr().err
    assert files() == before
    assert not list(Path().glob(".judgebias-*"))


def test_on_a_full_disk_the_demo_moves_nothing(monkeypatch, capsys):
    Path("verdicts.csv").write_text("mine")
    before = files()
    fill_disk(monkeypatch)
    assert main(["demo", "--out", "."]) == 2
    assert "verdicts.csv" in capsys.readouterr().err
    assert files() == before


def test_a_table_that_cannot_be_written_is_in_the_exception(monkeypatch):
    fill_disk(monkeypatch)
    with pytest.raises(judgebias.RunError, match="No space left") as stop:
        judgebias.run("graded.csv", lambda response: True, scale="pass/fail", out="run.csv")
    assert len(stop.value.partial) == 400


@every_output
def test_a_command_replaces_its_own_output_wherever_that_was_copied(name):
    assert write(name) == 0
    old = shutil.copyfile(name, copy := Path(f"copy-{name}")).read_bytes()
    if name.endswith(".csv"):  # as git may store it
        copy.write_bytes(old := old.replace(b"\r\n", b"\n"))
    pd.read_csv("graded.csv").iloc[20:].replace("Trust", "Take", regex=True).to_csv(
        "graded.csv", index=False
    )
    names = files().keys()
    assert write(name, copy) == 0
    assert files().keys() == names
    assert copy.read_bytes() != old


def filled_in(path):
    if path.suffix == ".csv":
        pd.read_csv(path, dtype=str).fillna({"human": "pass"}).to_csv(path, index=False)
    elif path.suffix == ".parquet":
        pd.read_parquet(path).fillna({"human": "pass"}).to_parquet(path)
    else:
        path.write_text(path.read_text().replace("word", "term", 1).replace("me.", "us.", 1) + " ")


@every_output
def test_an_output_that_people_changed_is_kept(name, capsys):
    assert write(name) == 0
    filled_in(Path(name))
    theirs = Path(name).read_bytes()
    status = write(name)
    # A Parquet file that is written anew has lost its seal, and looks like an earlier release's.
    kept = f"{name}.kept-1" if name.endswith((".parquet", "report.html")) else name
    assert (status, Path(kept).read_bytes()) == (2 * (kept == name), theirs)
    assert kept != name or "has been changed since" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_that_a_spreadsheet_saved_is_kept(encoding):
    write("review.csv")
    sheet = pd.read_csv("review.csv").fillna({"human": 1})
    sheet.to_csv("review.csv", sep=";", decimal=",", encoding=encoding, index=False)
    before = files()
    assert (write("review.csv"), files()) == (2, before)


@every_output
@pytest.mark.parametrize("theirs", ["votes", "labels", "input", "another's"])
@pytest.mark.slow
def test_no_output_goes_over_a_file_of_another_kind(name, theirs):
    if theirs == "another's":
        other = "found.json" if name == "report.html" else "report.html"
        write(other)
        Path(other).rename(name)
    elif theirs == "input":
        Path(name).symlink_to("graded.csv")
    else:
        votes = (STORED_03 / "votes-random.csv").read_bytes()
        Path(name).write_bytes(votes if theirs == "votes" else b"item,human\n1,pass\n")
    before = files()
    if name == "report.html" and theirs != "input":
        assert (write(name), files()["report.html.kept-1"]) == (0, before[name])
    else:
        assert (write(name), files()) == (2, before)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("run.csv", STORED / "run.csv"),
        ("run.parquet", STORED / "run.parquet"),
        ("page.html", STORED / "page.html"),
        ("found.json", STORED_03 / "probes.json"),
    ],
)
def test_a_file_from_a_release_without_seals_is_renamed_once(name, stored, caplog):
    shutil.copyfile(stored, name)
    assert (write(name), write(name)) == (0, 0)
    assert [path.read_bytes() for path in Path().glob("*.kept-*")] == [stored.read_bytes()]
    assert f"kept as {name}.kept-1" in caplog.text.replace(f"{Path.cwd()}{os.sep}", "")


def test_labels_added_while_the_judge_runs_are_kept_and_so_is_the_run():
    write("run.csv")

    def grade(response):
        Path("run.csv").write_text("item,human\n1,pass\n")
        return False

    judgebias.run("graded.csv", grade, scale="pass/fail", out="run.csv", concurrency=1)
    assert Path("run.csv.kept-1").read_text() == "item,human\n1,pass\n"
    assert list(pd.read_csv("run.csv").score) == [0] * 400


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "parquet"])
def test_a_sheet_without_rows_is_replaced(suffix):
    agreed = [{"item": n, "score": n % 2, "human": n % 2} for n in range(60)]
    judgebias.validate(agreed, out=(name := f"review.{suffix}"))
    judgebias.validate("graded.csv", out=name)
    judgebias.validate(agreed, out=name)
    assert files().keys() == {"graded.csv", "grader.py", name}


@pytest.mark.parametrize("name", ["report.html", "review.csv"])
def test_a_link_and_permissions_stay(name):
    Path("real").mkdir()
    Path(name).symlink_to(real := Path("real", name))
    assert write(name) == 0
    assert real.stat().st_mode == Path("grader.py").stat().st_mode
    real.chmod(0o640)
    os.utime(real, (0, 0))
    assert write(name) == 0
    assert Path(name).is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640
    assert real.stat().st_mtime > 0


@pytest.mark.parametrize("name", ["report.html", "review.csv"])
def test_a_read_only_file_is_refused(name, capsys):
    write(name)
    Path(name).chmod(0o444)
    assert write(name) == 2
    assert "no permission" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["report.html", "page.html", "review.csv", "run.parquet"])
def test_a_pipe_gets_what_a_file_would(name):
    write(name)
    expected = Path(name).read_bytes()
    Path(name).unlink()
    os.mkfifo(name)
    with ThreadPoolExecutor(1) as reader:
        piped = reader.submit(Path(name).read_bytes)
        status = write(name)
        if status:
            Path(name).write_bytes(b"")  # lets the reader end
    assert (status, piped.result(), Path(name).is_fifo()) == (0, expected, True)


def test_standard_output_may_be_a_pipe_or_a_file():
    command = [sys.executable, "-m", "judgebias", *COMMANDS["report.html"].split(), "/dev/stdout"]
    assert b"</html>" in subprocess.run(command, capture_output=True, check=True).stdout
    with Path("shown.html").open("w+b") as file:
        subprocess.run(command, stdout=file, check=True)
        file.seek(0)
        assert b"</html>" in file.read()
    assert write("report.html", os.devnull) == 0
