"""Every example of the manual runs, unless the line above it says `not run`."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from judgebias.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(<!-- not run -->\n)?^```(sh|python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL
)
COMMAND = re.compile(r"(?:\\\n|[^\n])+")
PLAIN_COMMAND = re.compile(r"judgebias [^|&<>$*]*(\|\| true.*)?")
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def examples(page):
    return [(kind, code) for skipped, kind, code in BLOCK.findall(page.read_text()) if not skipped]


def run(command):
    words = shlex.split(command.replace("\\\n", " ").partition("||")[0], comments=True)
    return main(words[1:])


def run_block(block):
    """Plain commands run in this process. `|| true` allows a gate not to pass."""
    commands = COMMAND.findall(block)
    if not all(map(PLAIN_COMMAND.fullmatch, commands)):
        subprocess.run(["bash", "-ec", block], env=os.environ | {"PATH": PATH}, check=True)
        return
    for command in commands:
        assert run(command) in ((0, 1, 3) if "||" in command else (0,)), command


def check_output(block, capsys):
    """A `console` block shows what is printed; a line of ... stands for lines left out."""
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command = COMMAND.match(step)[0]
        capsys.readouterr()
        status, printed = run(command), capsys.readouterr().out
        assert status in (0, 1, 2, 3), command
        assert printed, command  # An error prints nothing here, but an open question does.
        for stretch in re.split(r"^ *\.\.\.\n", step[len(command) :], flags=re.MULTILINE):
            assert stretch.strip("\n") in printed


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, after_demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(after_demo, tmp_path / "user"))
    names = {"__name__": "__main__"}
    for kind, code in examples(page):
        if kind == "python":
            exec(code, names)
        elif kind == "console":
            check_output(code, capsys)
        else:
            run_block(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
