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


def audit_seconds(source: Path) -> float:
    return measure([sys.executable, "-m", "judgebias", "audit", source, "--json"]).cpu_seconds


def compared(suffix: str, small: Path, large: Path, most: float) -> bool:
    first, second = audit_seconds(small), audit_seconds(large)
    print_row(suffix, f"{first:.1f}", f"{second:.1f}", f"{second / first:.1f}", f"{most:g}")
    return second <= most * first


def main(folder: Path) -> bool:
    frame, met = verdicts(FILES * ROWS_A_FILE), []
    print_header("Format", "One file, CPU s", f"{FILES:,} files, CPU s", "Ratio", "Target")
    for suffix in "csv", "jsonl", "parquet":
        for start in range(0, len(frame), ROWS_A_FILE):
            save(frame[start : start + ROWS_A_FILE], folder / suffix / f"{start}.{suffix}")
        whole = save(frame, folder / f"whole.{suffix}")
        met.append(compared(suffix, whole, folder / suffix, MOST_TIMES_ONE_FILE))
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
