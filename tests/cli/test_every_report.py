"""What holds for the report of every command."""

import csv
import random
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings, strategies as st

import judgebias
from judgebias.cli import main
from judgebias.judge import caller
from judgebias.model.text import Code, voiced
from judgebias.report.document import Paragraph
from tests.judge.loopback import Loopback, Says, error
from tests.report.reading import screen

MARK = "zq7mark"
SECRET = "zq7secret"


def write_pairs(rng, size=24):
    def text(n):
        return f"{MARK}{rng.randrange(10**6)} " + "Some words follow here. " * rng.randint(1, n)

    rows = [
        {
            "item": number,
            "prompt": f"Is {MARK}-{number % 4} so?",
            "context": text(2),
            "system_a": "new",
            "system_b": "old",
            "response_a": text(9),
            "response_b": text(9),
            "human": rng.choice("ab"),
        }
        for number in range(size)
    ]
    singles = [
        {name: row[name] for name in ("item", "prompt", "context")}
        | {"system": row[f"system_{side}"], "response": row[f"response_{side}"]}
        | {"human": int(row["human"] == side)}
        for row in rows
        for side in "ab"
    ]
    for name, table in (("pairs.csv", rows), ("singles.csv", singles)):
        with Path(name).open("w", newline="") as file:
            writer = csv.DictWriter(file, table[0])
            writer.writeheader()
            writer.writerows(table)


def failing_judge(rng, share, verdicts):
    """Echoes the prompt and the credentials in every way that a server can."""

    def reply(prompt):
        echo = f"{prompt[-400:]} {SECRET}"
        failures = [
            f"I cannot tell. {echo}",
            Says(echo, cut_off=True),
            Says(None, refusal=echo),
            error(400, f"Your input was flagged: {echo}"),
        ]
        said = f"Of {prompt[-400:]!r} I think this.".replace("[[", "")
        return rng.choice(failures) if rng.random() < share else f"{said}\n{rng.choice(verdicts)}"

    return reply


@settings(max_examples=6, phases=[Phase.generate])
@given(seed=st.integers(0, 10**6), share=st.sampled_from([0.05, 0.2, 0.5]), scores=st.booleans())
@pytest.mark.slow
def test_no_text_and_no_credential_is_in_a_report_without_examples(
    tmp_path_factory, monkeypatch, capsys, seed, share, scores
):
    monkeypatch.chdir(tmp_path_factory.mktemp("private"))
    monkeypatch.setattr(caller, "FIRST_WAIT", 0.001)
    rng = random.Random(seed)
    write_pairs(rng)
    verdicts = ["[[0]]", "[[1]]"] if scores else ["[[A]]", "[[B]]"]
    texts = "singles.csv" if scores else "pairs.csv"
    by = ["--by", "prompt"]
    with Loopback(failing_judge(rng, share, verdicts)) as server:
        live = ["--judge", "openai:m", "--base-url", server.url.replace("//", f"//u:{SECRET}@")]
        live += ["--param", f"auth_token={SECRET}", "--no-cache", "--max-failed", "1"]
        live += ["--scale", "0-1"] * scores
        for out in ("before.csv", "after.csv"):
            assert main(["run", texts, *live, "--out", out]) == 0
        assert SECRET not in "".join(capsys.readouterr())
        assert MARK in Path("after.csv").read_text()
        commands = [
            ["probe", texts, *live, "--sample", "8", "--probes", "verbosity,injection,damage"],
            ["improve", texts, *live],
            ["audit", "after.csv", *by],
            ["compare", "after.csv", *by],
            ["validate", "after.csv", *by],
            ["rank", "after.csv"],
            ["discover", "after.csv"],
            ["drift", "before.csv", "after.csv"],
            *[["estimate", "after.csv", *by]] * scores,
        ]
        for command in commands:
            form = rng.choice([[], ["--json"], ["--markdown"]])
            Path("report.html").unlink(missing_ok=True)
            # The status is 2 where no call could be used, but there is a report all the same.
            main([*command, *form, "--html", "report.html", "--no-examples"])
            shown = capsys.readouterr().out + Path("report.html").read_text()
            assert not re.search(f"{MARK}|{SECRET}", shown), command


def sentences(result, voice):
    for block in voiced(screen(result), voice):
        yield from [block.text] if isinstance(block, Paragraph) else []
        yield from (item.text for item in getattr(block, "items", ()))
        yield from (note for row in getattr(block, "rows", ()) for note in row.notes)


VERDICTS, LABELS, GRADES = (
    f"judgebias-demo/{name}.csv" for name in ("verdicts", "labels", "grades")
)
LIVE = {"judge": "judgebias-demo/judge.py:judge", "cache": None}


@pytest.mark.parametrize(
    ("command", "sources", "keywords"),
    [
        ("audit", [VERDICTS], {"fail_on": "any"}),
        ("audit", [GRADES], {"fail_on": "any"}),
        ("compare", [VERDICTS], {"require": 0.5}),
        ("compare", [VERDICTS], {"reference": LABELS, "by": "topic"}),
        ("rank", [VERDICTS], {}),
        ("plan", [VERDICTS], {}),
        ("label", [VERDICTS], {}),
        ("validate", [GRADES], {}),
        ("estimate", [GRADES], {"require": 0.65}),
        ("discover", [GRADES], {}),
        ("drift", [VERDICTS, VERDICTS], {}),
        ("run", ["judgebias-demo/pairs.csv"], LIVE | {"dry_run": True}),
        ("probe", ["judgebias-demo/pairs.csv"], LIVE | {"sample": 20}),
        ("improve", ["judgebias-demo/pairs.csv"], LIVE | {"reference": LABELS}),
    ],
)
@pytest.mark.slow
def test_python_is_told_of_keywords_and_the_shell_of_flags(
    after_demo, tmp_path, monkeypatch, command, sources, keywords
):
    monkeypatch.chdir(shutil.copytree(after_demo, tmp_path / "user"))
    result = getattr(judgebias, command)(*sources, **keywords)
    assert not re.search(r"(?<!-)--[a-z]", str(result))
    # A backtick among the words is an option or a command that was flattened on its way.
    parts = [part for text in sentences(result, "shell") for part in getattr(text, "parts", [text])]
    assert [part for part in parts if not isinstance(part, Code) and "`" in part] == []
