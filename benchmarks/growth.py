"""Reading grows with the rows and the columns, and not with the number of files.

Run with `python -m benchmarks.growth`. Exits with 1 if a target is missed.
"""

import random
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.harness import measure, print_header, print_row

FILES, ROWS_A_FILE = 1_000, 20
MOST_TIMES_ONE_FILE = 4
COLUMNS = (490, 4_900)
SPLIT_ROWS = (2_000, 20_000, 200_000)
NOISE = 1.15
"""Ten files are to cost no more than a hundred, and equal costs can differ by so much."""


def verdicts(size: int) -> pd.DataFrame:
    rng = random.Random(0)
    return pd.DataFrame(
        {"item": row // 2, "system_a": f"model-{rng.randrange(3)}", "system_b": "baseline"}
        | {f"response_{side}": "word " * rng.randrange(5, 100) for side in "ab"}
        | {"verdict": rng.choice("ab")}
        for row in range(size)
    )


def save(frame: pd.DataFrame, path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    elif path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        frame.to_parquet(path, index=False)
    return path


def split(frame: pd.DataFrame, files: int, folder: Path, suffix: str) -> Path:
    size = len(frame) // files
    for start in range(0, len(frame), size):
        save(frame[start : start + size], folder / f"{start}.{suffix}")
    return folder


def audit_seconds(source: Path) -> float:
    command = [sys.executable, "-m", "judgebias", "audit", source, "--json"]
    return min(measure(command).cpu_seconds for _ in range(2))


def compared(name: str, small: Path, large: Path, most: float) -> bool:
    first, second = audit_seconds(small), audit_seconds(large)
    print_row(name, f"{first:.1f}", f"{second:.1f}", f"{second / first:.1f}", f"{most:g}")
    return second <= most * first


def main(folder: Path) -> bool:
    frame, met = verdicts(FILES * ROWS_A_FILE), []
    print_header("Format", "One file, CPU s", f"{FILES:,} files, CPU s", "Ratio", "Target")
    for suffix in "csv", "jsonl", "parquet":
        whole = save(frame, folder / f"whole.{suffix}")
        parts = split(frame, FILES, folder / suffix, suffix)
        met.append(compared(suffix, whole, parts, MOST_TIMES_ONE_FILE))
    print_header("Format", "100 files, CPU s", "10 files, CPU s", "Ratio", "Target")
    for rows in map(verdicts, SPLIT_ROWS):
        for suffix in "csv", "jsonl", "parquet":
            many, few = (
                split(rows, files, folder / f"{len(rows)}-{files}-{suffix}", suffix)
                for files in (100, 10)
            )
            met.append(compared(f"{suffix}, {len(rows):,} rows", many, few, NOISE))
    print_header("Format", *(f"{size:,} columns, CPU s" for size in COLUMNS), "Ratio", "Target")
    for suffix in "csv", "jsonl", "parquet":
        narrow, wide = (
            save(
                frame[:100].join(
                    pd.DataFrame("So.", range(100), [f"note{n}" for n in range(size)])
                ),
                folder / f"{size}.{suffix}",
            )
            for size in COLUMNS
        )
        met.append(compared(suffix, narrow, wide, COLUMNS[1] / COLUMNS[0]))
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
