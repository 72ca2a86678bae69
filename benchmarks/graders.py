"""`validate` and `estimate` on 10 million scores, beside a bare DuckDB scan of the same file.

Every time is that of a whole process, start-up included, and the best of `--repeats`.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.analyses import UNIFORM, best, duckdb, judgebias, report
from benchmarks.harness import measure, print_header

SCORES = """
copy (
  select i // {systems} as item, 'system ' || i % {systems} as system,
    (200 + u(i, 0) * 2000)::int as len, (u(i, 1) + u(i, 2) / 2 > 0.45)::int as score,
    case when u(i, 3) < {labels} / {rows} then (u(i, 1) > 0.35)::int end as human
  from range({rows}) as scores(i)
) to '{path}'
"""
SCAN = """
select count(*), sum(columns(* exclude item)) from (
  select item, count(*) as scores, sum(len) as len, sum(len(system)) as names,
    sum(score) as score, count(human) as labels, sum(human) as human
  from '{path}' group by item
)
"""
MOST_RATIO = 5
MOST_MB = 3000


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()

    print_header("Work", "judgebias (s)", "Bare DuckDB (s)", "Ratio", "Peak (MB)")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        for systems in (1, 10):
            path = Path(folder, "scores.parquet")
            sizes = {"rows": options.rows, "systems": systems, "labels": 5000}
            measure(duckdb(UNIFORM + SCORES.format(path=path, **sizes)))
            bare = best(duckdb(SCAN.format(path=path)), options.repeats)
            for command in ("validate", "estimate"):
                ours = best(judgebias(command, path), options.repeats)
                work = f"`{command}`, {options.rows:,} scores, {systems} an item"
                met &= report(work, ours, bare, (MOST_RATIO, MOST_MB))
    target = f"{MOST_RATIO} times the scan and under {MOST_MB:,} MB"
    print(f"\nTarget: {target}: {'met' if met else 'MISSED'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
