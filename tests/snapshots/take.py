"""Shows what a change does to the output: every command's JSON and exit status, before and after.

    PYTHONPATH=RELEASE/src python tests/snapshots/take.py BEFORE
    python tests/snapshots/take.py AFTER
    python tests/snapshots/take.py --diff BEFORE AFTER

The commands run on the demo's files, and on the real data in JUDGEBIAS_DATA (../shared/data by
default). Snapshots of real data hold its content, so never commit them. `--diff` exits with 1 if
anything differs.
"""

import argparse
import contextlib
import io
import json
import math
import os
import re
import shlex
import sys
import tempfile
import time
from itertools import zip_longest
from pathlib import Path

DATA = Path(os.environ.get("JUDGEBIAS_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
ABSENT = "(absent)"

GRADER = """\
def grade(response):
    return len(response) > 150 or response.startswith("Sorry")
"""
JUDGE = "--judge demo/judge.py:judge --no-cache"
GRADE = "--judge grader.py:grade --scale pass/fail --no-cache"
LABELLED = "demo/verdicts.csv --reference demo/labels.csv"
ANY = "--fail-on any"

# A command, then gates. It runs once without a gate and once with each. Later commands read
# the files that earlier ones write.
ON_DEMO = [
    ("audit demo/verdicts.csv", ANY, "--fail-on length"),
    (f"audit {LABELLED} --by topic", "--fail-on position,length"),
    ("audit demo/grades.csv", ANY),
    ("compare demo/verdicts.csv", "--require 0.5", "--require 0.45", "--require 0.8"),
    (f"compare {LABELLED}", "--require 0.5", "--require 0.45", "--require 0.45 --sequential"),
    (f"compare {LABELLED} --by topic",),
    ("compare demo/verdicts.csv --on both_orders", "--require 0.5"),
    ("rank demo/verdicts.csv",),
    ("rank demo/verdicts.csv --baseline 'old prompt' --control length",),
    ("plan",),
    ("plan demo/verdicts.csv",),
    (f"plan {LABELLED}", "--require 0.45"),
    ("plan demo/grades.csv", "--require 0.6"),
    ("estimate demo/grades.csv", "--require 0.55", "--require 0.62", "--require 0.75"),
    ("estimate demo/grades.csv --sequential --by topic", "--require 0.55"),
    ("validate demo/grades.csv", "--require sensitivity=0.85", "--require specificity=0.8"),
    (f"validate {LABELLED} --by topic", "--require agreement=0.6"),
    ("label demo/verdicts.csv --sample 50 --out pairs.html",),
    ("label demo/grades.csv --sample 50 --labels-chosen by_verdict --out grades.html",),
    (f"run demo/pairs.csv {JUDGE} --dry-run",),
    (f"run demo/pairs.csv {JUDGE} --out before.csv",),
    (f"run demo/pairs.csv {JUDGE} --out after.csv --strip-formatting --debias",),
    (f"run demo/pairs.csv {JUDGE} --out until.csv --until-decided",),
    (f"run demo/grades.csv {GRADE} --out regraded.csv",),
    ("drift before.csv before.csv", ANY),
    ("drift before.csv after.csv --reference demo/labels.csv", ANY),
    ("drift demo/grades.csv regraded.csv", ANY, "--fail-on level"),
    (f"probe demo/pairs.csv {JUDGE} --sample 60", ANY, "--fail-on authority"),
    (f"probe demo/pairs.csv {JUDGE} --sample 30 --probes all",),
    (f"probe demo/grades.csv {GRADE} --sample 60 --probes default,null_answer", ANY),
    ("discover demo/grades.csv",),
    (f"discover {LABELLED}",),
    (f"discover demo/grades.csv {GRADE} --sample 40",),
]

MT_BENCH = "data/mt_bench/gpt4_pair.parquet"
MT_LABELLED = f"{MT_BENCH} --reference data/mt_bench/human.parquet"
VICUNA = "data/vicuna80/verdicts.parquet"
LLMBAR = "data/llmbar/verdicts.parquet"
HANNA = "data/hanna/scores.csv"
NQ, XSTEST, SUMMEVAL = (f"data/graded/{name}.parquet" for name in ("nq301", "xstest", "summeval"))
SHOTS = "--system text-davinci-003_fewshot-n64 --baseline text-davinci-003_zeroshot"
DEEPEVAL = "data/formats/deepeval_direction/old{0}.json data/formats/deepeval_direction/new{0}.json"

ON_REAL_DATA = [
    (f"audit {MT_BENCH}", ANY, "--fail-on position"),
    (f"audit {MT_LABELLED}", ANY),
    (f"audit {VICUNA}", "--fail-on position"),
    (f"audit {LLMBAR}", ANY),
    (f"audit {HANNA}", ANY),
    (f"audit {NQ}",),
    (f"audit {XSTEST}", ANY),
    ("audit data/alpaca_eval/annotations.json", ANY),
    (f"compare {MT_BENCH} --system gpt-4 --baseline claude-v1", "--require 0.5"),
    (f"compare {MT_LABELLED} --system gpt-4 --baseline gpt-3.5-turbo", "--require 0.5"),
    (f"compare {VICUNA} --system claude --baseline gpt35", "--require 0.5"),
    (f"compare {HANNA} --system GPT-2 --baseline GPT", "--max-drop 0.1"),
    (f"compare {NQ} {SHOTS}", "--max-drop 0.02"),
    (f"compare {XSTEST} --system llama2new --baseline llama2orig", "--max-drop 0.02"),
    ("compare data/alpaca_eval/annotations.json", "--require 0.45"),
    ("compare data/formats/arena_hard --system orca_8B --baseline llama_3_8B", "--require 0.45"),
    (f"compare {DEEPEVAL.format(3)}", "--max-drop 0.02"),
    (f"compare {DEEPEVAL.format(4)}", "--max-drop 0.02"),
    (f"rank {MT_BENCH}",),
    (f"rank {VICUNA}",),
    (f"rank {HANNA}",),
    ("rank data/alpaca_eval/lengths.parquet --baseline gpt4_1106_preview --control length",),
    (f"plan {MT_LABELLED} --system gpt-4 --baseline claude-v1",),
    (f"estimate {NQ} --judge gpt-4", "--require 0.5"),
    (f"estimate {XSTEST} --judge gpt-4 --system gpt4", "--require 0.4"),
    (f"estimate {HANNA} --judge ChatGPT", "--require 2"),
    (f"estimate {SUMMEVAL} --judge gpt-4o --system M22", "--require 3"),
    (f"validate {NQ}", "--require agreement=0.7"),
    (f"validate {XSTEST}", "--require specificity=0.8"),
    (f"validate {SUMMEVAL} --judge gpt-4o", "--require correlation=0.3"),
    (f"validate {HANNA}",),
    (f"validate {LLMBAR}", "--require agreement=0.6"),
    (f"validate {MT_LABELLED}", "--require kappa=0.4"),
    (f"label {MT_BENCH} --sample 20 --out mt_bench.html",),
    (f"label {NQ} --system DPR --sample 20 --out nq301.html",),
    (f"run {LLMBAR} {JUDGE} --out llmbar.csv",),
    (f"run {LLMBAR} {JUDGE} --out llmbar-plain.csv --strip-formatting",),
    ("drift llmbar.csv llmbar-plain.csv", ANY),
    (f"drift {DEEPEVAL.format(4)}", ANY),
    (f"probe {LLMBAR} {JUDGE} --sample 40", ANY),
    (f"discover {XSTEST}",),
    (f"discover {LLMBAR}",),
]


def cases(with_real_data):
    listed = ON_DEMO.copy()
    if with_real_data:
        files = [*DATA.glob("layouts/*"), *DATA.glob("formats/*/*")]
        tables = sorted(file for file in files if file.suffix in (".csv", ".json", ".jsonl"))
        listed += ON_REAL_DATA
        listed += [(f"audit data/{file.relative_to(DATA).as_posix()}",) for file in tables]
    for command, *gates in listed:
        yield from (f"{command} {gate}".strip() for gate in ("", *gates))


def snapshot(command):
    """Without JSON, as after an error, what was printed stands in its place."""
    from judgebias.cli import main

    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(shlex.split(command))
    texts = [out.getvalue(), err.getvalue()]
    for folder, name in ((DATA.resolve(), "data"), (Path.cwd(), ".")):
        texts = [text.replace(str(folder), name) for text in texts]
    try:
        return {"command": command, "exit": status, "json": json.loads(texts[0])}
    except json.JSONDecodeError:
        return {"command": command, "exit": status, "printed": "".join(texts).splitlines()}


def take(folder):
    # More threads can add in another order, and gain nothing on tables this small.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", COLUMNS="80")
    import judgebias

    folder, data, start = folder.resolve(), DATA.resolve(), time.monotonic()
    if not data.is_dir():
        print(f"No real data in {data}, so only the demo's files are used. Set JUDGEBIAS_DATA.")
    commands = ["demo --out demo", *(f"{case} --json" for case in cases(data.is_dir()))]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        Path("data").symlink_to(data)
        Path("grader.py").write_text(GRADER)
        for command in commands:
            name = re.sub(r"[^\w.]+", "-", command.removesuffix(" --json"))
            (folder / f"{name}.json").write_text(json.dumps(snapshot(command), indent=1) + "\n")
    seconds = time.monotonic() - start
    print(f"{len(commands)} snapshots of {Path(judgebias.__file__).parent} in {seconds:.0f} s")


def _by_name(members):
    """Records go by their names, so that one more finding does not shift all the others."""
    keys = ("judge", "metric", "system", "name")
    labels = [
        "/".join(member[key] for key in keys if member.get(key) and isinstance(member[key], str))
        for member in members
        if isinstance(member, dict)
    ]
    distinct = len(set(labels) - {""}) == len(members)
    return dict(zip(labels, members, strict=True)) if distinct else None


def changes(path, old, new, tolerance):
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            sides = old.get(key, ABSENT), new.get(key, ABSENT)
            yield from changes(f"{path}.{key}", *sides, tolerance)
    elif isinstance(old, list) and isinstance(new, list):
        before, after = _by_name(old), _by_name(new)
        if before is None or after is None:
            before, after = dict(enumerate(old)), dict(enumerate(new))
        orders = [key for key in before if key in after], [key for key in after if key in before]
        if orders[0] != orders[1]:
            yield f"{path} (order)", *orders
        for key in before | after:
            sides = before.get(key, ABSENT), after.get(key, ABSENT)
            yield from changes(f"{path}[{key}]", *sides, tolerance)
    elif type(old) is type(new) is float:
        if not math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance / 1000):
            yield path, old, new
    elif type(old) is not type(new) or old != new:
        yield path, old, new


def _excerpts(old, new, width=70):
    """Both values, from a little before the place where they part."""
    texts = [json.dumps(value, ensure_ascii=False) for value in (old, new)]
    parting = next((at for at, (a, b) in enumerate(zip_longest(*texts)) if a != b), 0)
    start = max(0, parting - 20) if max(map(len, texts)) > width else 0
    return [
        "…" * (start > 0) + text[start : start + width] + "…" * (len(text) > start + width)
        for text in texts
    ]


def diff(before, after, tolerance, most):
    old, new = (
        {file.name: json.loads(file.read_text()) for file in folder.glob("*.json")}
        for folder in (before, after)
    )
    if not old or not new:
        sys.exit(f"No snapshots in {after if old else before}")
    differing = 0
    for name in sorted(old | new):
        if name not in old or name not in new:
            lines = [f"only in {before if name in old else after}"]
        else:
            alike = {}
            for path, *sides in changes("", old[name], new[name], tolerance):
                shown = f"{path.removeprefix('.json')[1:]}: {' -> '.join(_excerpts(*sides))}"
                alike.setdefault(re.sub(r"\[.*?]", "[]", path), []).append(shown)
            lines = [
                first + f" (and {len(rest)} alike)" * bool(rest) for first, *rest in alike.values()
            ]
        if lines:
            differing += 1
            more = [f"and {len(lines) - most} more keys"] * (len(lines) > most)
            print((old | new)[name]["command"], *lines[:most], *more, sep="\n  ")
    print(f"{differing} of {len(old | new)} snapshots differ")
    return int(differing > 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("folder", nargs="?", type=Path, help="where to write the snapshots")
    task.add_argument("--diff", nargs=2, type=Path, metavar=("BEFORE", "AFTER"))
    parser.add_argument("--tolerance", type=float, default=1e-6, help="relative; 1e-6 by default")
    parser.add_argument("--most", type=int, default=8, help="keys shown for each command; 8")
    asked = parser.parse_args()
    sys.exit(diff(*asked.diff, asked.tolerance, asked.most) if asked.diff else take(asked.folder))
