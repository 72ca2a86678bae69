"""`rank` and `audit` on simulated scores of many systems: time and memory must follow the rows.

Every time is that of a whole process, start-up included, and the best of two.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.analyses import UNIFORM, best, duckdb, judgebias
from benchmarks.harness import measure, print_header, print_row

SCORES = """
copy (
  select i // {systems} as item, 's' || i % {systems} as system, (200 + u(i, 0) * 900)::int as len,
    (1 + 4 * (worth * 0.7 + u(i, 2) * 0.3))::int as score,
    case when u(i, 4) < 0.1 then (1 + 4 * (worth * 0.7 + u(i, 3) * 0.3))::int end as human
  from (
    select i, (i % {systems} / {systems} + u(i, 1)) / 2 as worth
    from range({systems} * {items}) as rows(i)
  )
) to '{path}'
"""
FIELDS = [(20, 800), (200, 800), (990, 50), (300, 800)]
MOST_MB, MOST_GROWTH = 1000, 10


def main():
    print_header("Command", "Systems", "Items", "Seconds", "Peak (MB)")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        for command in ("rank", "audit"):
            runs = []
            for systems, items in FIELDS:
                path = Path(folder, "scores.csv")
                measure(duckdb(UNIFORM + SCORES.format(systems=systems, items=items, path=path)))
                runs.append(run := best(judgebias(command, path), 2))
                print_row(command, systems, items, f"{run.seconds:.1f}", f"{run.peak_mb:,.0f}")
            few, many = runs[:2]
            met &= many.peak_mb < MOST_MB and many.seconds <= MOST_GROWTH * few.seconds
    target = f"200 systems under {MOST_MB:,} MB, in at most {MOST_GROWTH} times the time of 20"
    print(f"\nTargets ({target}):", "met" if met else "MISSED")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
