"""When a reply is reused, and when it is not."""

import functools
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import judgebias
from judgebias import RunError
from judgebias.cli import main
from judgebias.judge.fingerprint import Fingerprint
from judgebias.judge.notices import server_changed
from judgebias.model.questions import Question
from judgebias.workflow.judging import open_judge
from tests.judge.loopback import Says

PAIRS = [{"response_a": f"a{number}", "response_b": "b"} for number in range(3)]


@pytest.fixture(autouse=True)
def modules(monkeypatch, tmp_path):
    """Each test has modules of its own, under the same names."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    for name in [
        name for name in sys.modules if name.partition(".")[0] in ("helper", "inner", "kit")
    ]:
        del sys.modules[name]


def asked(judge, **keywords):
    """The verdict, and how many calls were paid for."""
    with open_judge(judge, cache="c.db", **keywords) as session:
        return session.ask([Question("x", "y")])[0].value, session.usage.new


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


READS = "from pathlib import Path\nWORD = Path('rubric.txt').read_text()\n"
SAYS = "def say(): return '%s'\n"
EDITS = {
    "its own file": ("", "'%s'", {}),
    "a file that it reads": (READS, "WORD", {"rubric.txt": "%s"}),
    "a package": ("import kit.words", "kit.words.say()", {"kit/words.py": SAYS}),
    "a package that passes a name on": (
        "import kit",
        "kit.say()",
        {"kit/__init__.py": "from .words import say", "kit/words.py": SAYS},
    ),
    "a second import": (
        "import helper",
        "helper.ask()",
        {"helper.py": "import inner\ndef ask(): return inner.say()", "inner.py": SAYS},
    ),
    "an import inside the function": (
        "def ask():\n    from helper import say\n    return say()",
        "ask()",
        {"helper.py": SAYS},
    ),
    "an import by name": (
        "from importlib import import_module",
        "import_module('helper').say()",
        {"helper.py": SAYS},
    ),
    "a file that a helper reads": (
        "import helper",
        "helper.WORD",
        {"helper.py": READS, "rubric.txt": "%s"},
    ),
    "a file that a late import reads": (
        "def ask():\n    import helper\n    return helper.WORD",
        "ask()",
        {"helper.py": READS, "rubric.txt": "%s"},
    ),
    "a file read into a library's object": (
        "import io\nwith open('rubric.txt') as file: HELD = io.StringIO(file.read())",
        "HELD.getvalue()",
        {"rubric.txt": "%s"},
    ),
    "a config that it also writes to": (
        "import json\nwith open('config.json') as file: CONFIG = json.load(file)\n"
        "def ask():\n    CONFIG['calls'] += 1\n    return CONFIG['word']",
        "ask()",
        {"config.json": '{"calls": 0, "word": "%s"}'},
    ),
}


def judge_files(edit, word):
    opening, returned, others = EDITS[edit]
    files = {"j.py": f"{opening}\ndef judge(a, b): return {returned}\n", **others}
    write({name: text.replace("%s", word) for name, text in files.items()})


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_to_what_the_judge_loads_makes_new_calls(edit):
    judge_files(edit, "first")
    assert [asked("j.py:judge"), asked("j.py:judge")] == [(1, 1), (1, 0)]
    judge_files(edit, "tie  ")
    assert [asked("j.py:judge"), asked("j.py:judge")] == [(0.5, 1), (0.5, 0)]


def test_another_process_finds_the_same_replies():
    judge_files("a file that a late import reads", "first")
    asked("j.py:judge")
    program = (
        "from judgebias.workflow.judging import *\n"
        "with open_judge('j.py:judge', cache='c.db') as s:"
        " print(s.cost([Question('x', 'y')]).cached)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"


def closure(**settings):
    return lambda a, b: settings


class Judge:
    def __init__(self, **settings):
        vars(self).update(settings, calls=0)

    def __call__(self, a, b):
        self.calls += 1
        return "first"


MAKERS = [
    closure,
    lambda **settings: functools.partial(closure, **settings),
    lambda **settings: functools.cache(closure(**settings)),
    lambda **settings: Judge(**settings).__call__,
    lambda **settings: closure(held=SimpleNamespace(**settings)),
    Judge,
]


@pytest.mark.parametrize("name", ["model", "key", "yes_token", "secret", "rubric_key"])
def test_a_setting_counts_whatever_its_name(name):
    for make in MAKERS:
        one, same, other = (
            Fingerprint(make(**{name: v})).digest for v in ("tone", "tone", "facts")
        )
        assert one == same != other


def test_a_parameter_named_like_a_key_is_a_setting():
    def judge(first, second, key):
        return key

    assert [asked(judge, param=f"key={word}") for word in ("first", "tie")] == [(1, 1), (0.5, 1)]


def test_a_frame_and_a_variable_of_the_environment_are_settings(monkeypatch):
    frames = (pd.DataFrame({"gold": [*range(500), last, *range(500)]}) for last in (1, 2))
    assert len({Fingerprint(closure(frame=frame)).digest for frame in frames}) == 2
    write({"j.py": "import os\ndef judge(a, b): return os.environ['JUDGE_WORD']"})
    for word, value in [("first", 1), ("tie", 0.5)]:
        monkeypatch.setenv("JUDGE_WORD", word)
        assert asked("j.py:judge") == (value, 1)


@pytest.mark.parametrize("name", ["api_key", "key", "token"])
def test_a_new_api_key_costs_no_rerun(name, monkeypatch):
    keys = [f"sk-made-up-for-this-test-{number}" for number in (1, 2)]
    for make in MAKERS:
        assert len({Fingerprint(make(**{name: key})).digest for key in keys}) == 1
    for new, key in zip((1, 0), keys, strict=True):
        monkeypatch.setenv("ACME_API_KEY", key[3:])
        source = f"import os\nA, B = {key!r}, os.environ['ACME_API_KEY']\n"
        source += "with open('.env') as file: file.read()\n"
        judge = "def judge(a, b): return A and B and 'first'"
        write({"j.py": source + judge, ".env": f"OTHER_API_KEY={key[3:]}\n"})
        assert asked("j.py:judge") == (1, new)


def test_the_time_at_which_a_judge_was_loaded_is_no_setting():
    now = (time.time() // 1 - 1 / 3, datetime.now().replace(microsecond=333_333))
    digests = [
        Fingerprint(closure(last=now[0] - ago, since=now[1] - timedelta(seconds=ago))).digest
        for ago in (0, 5, 10**6)
    ]
    assert digests[0] == digests[1] != digests[2]


def test_what_a_run_changes_is_no_setting_but_what_the_user_changes_is():
    config = {"word": "first", "calls": 0}

    def judge(first, second):
        config["calls"] += 1
        return config["word"]

    assert [asked(judge), asked(judge)] == [(1, 1), (1, 0)]
    config["word"] = "tie"
    assert [asked(judge), asked(judge)] == [(0.5, 1), (0.5, 0)]
    counting = Judge()
    assert [asked(counting), asked(counting)] == [(1, 1), (1, 0)]


def test_a_run_says_first_how_many_replies_are_cached_and_how_old(server, capsys):
    Path("p.json").write_text(json.dumps(PAIRS))
    command = f"run p.json --judge openai:m --base-url {server.url} --out v.csv --json".split()
    main(command)
    with closing(sqlite3.connect(".judgebias/cache.sqlite")) as kept, kept:
        kept.execute("UPDATE calls SET made = datetime('now', '-40 days') WHERE rowid = 1")
    capsys.readouterr()
    main([*command, "--repeats", "2"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["planned"]["oldest_cached_days"] == 40
    assert "6 more are in the cache, up to 40 days old" in printed.err.splitlines()[0]


def test_fresh_asks_again_loses_nothing_and_goes_on_after_a_stop(server):
    def run(**keywords):
        options = {"base_url": server.url, "cache": "c.db", "concurrency": 1}
        result = judgebias.run(PAIRS, "openai:m", **options, **keywords)
        return {row["verdict"] for row in result.rows}, result.usage.new

    assert run() == ({"first"}, 6)
    server.script = lambda prompt: "[[B]]"
    with pytest.raises(RunError, match="4 of 6 replies are kept"):
        run(fresh=True, max_calls=4)
    assert run(fresh=True) == ({"second"}, 2)
    assert run() == ({"second"}, 0)
    assert run(fresh=True) == ({"second"}, 6)
    with closing(sqlite3.connect("c.db")) as kept:
        assert kept.execute("SELECT count(*) FROM calls").fetchone() == (18,)

    # A failed call of a fresh run is not filled in from an old one, and is all that is asked again.
    server.script = lambda prompt: "?" if "a0" in prompt else "[[A]]"
    assert run(fresh=True) == ({"failed", "first"}, 6 + 2)
    assert run(fresh=True) == ({"failed", "first"}, 2 + 2)


@pytest.mark.parametrize(
    ("vendor", "what"), [("openai", "model"), ("openai", "fingerprint"), ("anthropic", "model")]
)
def test_the_served_model_is_recorded_and_a_change_is_a_warning(server, vendor, what):
    def run(pairs, served):
        server.script = lambda prompt: Says("[[A]]", **{what: served})
        return judgebias.run(pairs, f"{vendor}:m", base_url=server.url, cache="c.db")

    assert run(PAIRS[:2], "may").notices == ()
    mixed = run(PAIRS, "june")
    assert [row[f"served_{what}_swapped"] for row in mixed.rows] == ["may", "may", "june"]
    assert mixed.notices == (server_changed("m", what, (("june", 2), ("may", 4))),)
