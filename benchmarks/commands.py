"""Every command on the demo's tables and on large ones, typed and called from Python.

Run with `python -m benchmarks.commands`. Exits with 1 if a small job is slow to start.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.harness import measure, print_header, print_row

# The command line stops NumPy's idle threads from spinning, so the libraries get that saving too.
LIBRARIES = """
import os
os.environ["OPENBLAS_THREAD_TIMEOUT"] = "16"
import numpy, scipy.special, duckdb, cyclopts, rich.console
"""
MOST_TIMES_THE_LIBRARIES = 1.4
TIMED_CALL = """
import json, sys, time, warnings
import judgebias
name, sources, options = json.loads(sys.argv[1])
function = getattr(judgebias, name)
warnings.simplefilter("ignore")
start = time.process_time()
str(function(*sources, **options))
print(time.process_time() - start)
"""


def jobs(tables: Path, demo: Path) -> list[tuple[str, list[Path], dict[str, object]]]:
    verdicts, grades, pairs = (tables / f"{name}.csv" for name in ("verdicts", "grades", "pairs"))
    judge = {"judge": f"{demo / 'judge.py'}:judge", "cache": None}
    labels = {"reference": demo / "labels.csv"}
    return [
        ("overview", [grades], {}),
        ("estimate", [grades], {}),
        ("validate", [grades], {}),
        ("compare", [verdicts], {}),
        ("audit", [verdicts], {}),
        ("rank", [verdicts], {}),
        ("plan", [verdicts], {}),
        ("drift", [verdicts, verdicts], {}),
        ("discover", [verdicts], {}),
        ("trend", [tables / "traces"], {"over": "timestamp", "every": "week"}),
        ("label", [grades], {"out": tables / "page.html"}),
        ("run", [pairs], judge | {"out": tables / "judged.parquet"}),
        ("probe", [pairs], judge),
        ("improve", [pairs], judge | labels),
    ]


def enlarge(demo: Path, folder: Path, rows: int) -> Path:
    """Further copies of each row get items and texts of their own, and no label."""
    (folder / "traces").mkdir(parents=True)
    for name in "verdicts.csv", "grades.csv", "pairs.csv", "traces/*.csv":
        table = duckdb.read_csv(str(demo / name), all_varchar=True)
        own = ("item", "session_id", "prompt", "response", "response_a", "response_b")
        changed = [f"{c} || if(copy, ' ' || copy, '') AS {c}" for c in own if c in table.columns]
        changed += ["if(copy, NULL, human) AS human"] * ("human" in table.columns)
        chosen = f"SELECT t.* REPLACE ({', '.join(changed)})"
        copies = f"range({max(rows // len(table), 1)}) copies(copy)"
        large = table.query("t", f"{chosen} FROM t, {copies} ORDER BY hash(item, copy)")
        large.to_csv(str(folder / name.replace("*", "all")))
    return folder


def typed(name: str, sources: list[Path], options: dict[str, object]) -> float:
    flags = [
        f"--no-{key}" if value is None else f"--{key}={value}" for key, value in options.items()
    ]
    return measure([sys.executable, "-m", "judgebias", name, *sources, *flags]).cpu_seconds


def called(*job: object) -> float:
    """Once its function is imported."""
    return float(measure([sys.executable, "-c", TIMED_CALL, json.dumps(job, default=str)]).output)


def starts_quickly(demo: Path) -> bool:
    turns = [
        (
            measure([sys.executable, "-c", LIBRARIES]).cpu_seconds,
            typed("estimate", [demo / "grades.csv"], {}),
        )
        for _ in range(15)
    ]
    libraries, ours = map(min, zip(*turns, strict=True))
    print_header("Importing the libraries, CPU s", "A small `estimate`, CPU s", "Ratio", "Target")
    print_row(
        f"{libraries:.2f}", f"{ours:.2f}", f"{ours / libraries:.2f}", MOST_TIMES_THE_LIBRARIES
    )
    return ours <= MOST_TIMES_THE_LIBRARIES * libraries


def main(folder: Path, rows: int) -> bool:
    demo = folder / "demo"
    measure([sys.executable, "-m", "judgebias", "demo", "--out", demo])
    met = starts_quickly(demo)
    large = enlarge(demo, folder / "large", rows)
    print_header("Command", "The demo, typed", "In Python", f"{rows:,} rows, typed", "In Python")
    for both in zip(jobs(demo, demo), jobs(large, demo), strict=True):
        seconds = [way(*job) for job in both for way in (typed, called)]
        print_row(f"`{both[0][0]}`", *(f"{each:.2f}" for each in seconds))
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch), parser.parse_args().rows) else 1)
