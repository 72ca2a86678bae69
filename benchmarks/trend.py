"""`trend` on a simulated year of traces, beside a bare DuckDB scan of the same files.

Every time is that of a whole process, start-up included, and the best of `--repeats`.
"""

import argparse
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from benchmarks.analyses import UNIFORM, best, duckdb, judgebias
from benchmarks.harness import measure, print_header, print_row

FIRST_DAY = date(2025, 1, 6)
TRACES = """
create macro traces(first, days) as table
select md5(i::varchar) as trace_id,
  to_timestamp(epoch(date '{first_day}') + i * 86400 // {rows}) as timestamp,
  md5('session ' || i // 20) as session_id, 1 + (u(i // 20, 0) ** 4 * 19)::int as sample_weight,
  (u(i, 1) + u(i // 20, 2) / 4 + u(i, 3) / 4 > 0.4)::int as score,
  (u(i, 1) + u(i // 20, 2) / 4 > 0.35)::int as human, u(i, 4) as lot
from range(first * {rows}, (first + days) * {rows}) as traces(i);
set TimeZone = 'UTC';
"""
JUDGED = "copy (select * exclude (human, lot) from traces({day}, {days})) to '{path}';"
LABELS = """
copy (
  select trace_id, human from traces(0, {days})
  qualify row_number() over (partition by timestamp::date order by lot) <= 30
) to '{path}';
"""
SCAN = """
select count(*), max(columns(* exclude trace_id)) from (
  select trace_id, count(*), max(timestamp), sum(len(session_id)), sum(sample_weight),
    sum(score)
  from '{path}' group by trace_id
)
"""
MOST_RATIO = 5
MOST_MB = 3000


def write(folder, days, rows):
    """The labels' file, and for each kind of source its path and a pattern of its files."""
    start = UNIFORM + TRACES.format(first_day=FIRST_DAY, rows=rows)
    labels, whole = folder / "labels.csv", folder / "year.parquet"
    measure(duckdb(start + LABELS.format(days=days, path=labels)))
    measure(duckdb(start + JUDGED.format(day=0, days=days, path=whole)))
    sources = {}
    for kind in ("Parquet", "CSV"):
        (daily := folder / kind).mkdir()
        paths = (daily / f"{FIRST_DAY + timedelta(day)}.{kind.lower()}" for day in range(days))
        copies = (JUDGED.format(day=day, days=1, path=path) for day, path in enumerate(paths))
        measure(duckdb(start + "".join(copies)))
        sources[f"{days} {kind} files"] = daily, daily / f"*.{kind.lower()}"
    return labels, sources | {"One Parquet file": (whole, whole)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--rows", type=int, default=30_000, help="traces a day")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()

    print_header("Source", "trend (s)", "Bare DuckDB (s)", "Ratio", "Of CPU time", "Peak (MB)")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        labels, sources = write(Path(folder), options.days, options.rows)
        weekly = ["--over", "timestamp", "--every", "week", "--reference", labels]
        for name, (path, pattern) in sources.items():
            bare = best(duckdb(SCAN.format(path=pattern)), options.repeats)
            ours = best([*judgebias("trend", path), *weekly], options.repeats)
            ratio = ours.seconds / bare.seconds
            figures = ours.seconds, bare.seconds, ratio, ours.cpu_seconds / bare.cpu_seconds
            print_row(name, *(f"{figure:.1f}" for figure in figures), f"{ours.peak_mb:,.0f}")
            met &= ratio <= MOST_RATIO and ours.peak_mb < MOST_MB
    target = f"{MOST_RATIO} times the scan and under {MOST_MB:,} MB"
    print(f"\nTarget: {target}: {'met' if met else 'MISSED'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
