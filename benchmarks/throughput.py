"""Calls a second through the real clients and the cache, against a slow loopback server.

    python -m benchmarks.throughput [--pairs 1600] [--concurrency 32] [--latency 0.2]

The rate is the server's: all calls, over the time from the first request to the last reply.
"""

import argparse
import json
import os
import runpy
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import ROOT, measure, print_header, print_row

# By path: ppi-python installs a package named `tests`, which hides ours.
Loopback = runpy.run_path(ROOT / "tests" / "judge" / "loopback.py")["Loopback"]
TARGET = 0.9


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pairs", type=int, default=1600)
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--latency", type=float, default=0.2)
    options = parser.parse_args()
    os.environ.update(OPENAI_API_KEY="none", ANTHROPIC_API_KEY="none")
    ideal = options.concurrency / options.latency
    arrivals = []

    def slow(prompt):
        arrivals.append(time.perf_counter())
        time.sleep(options.latency)
        return "The first is more accurate. [[A]]"

    print_header("Client", "Calls", "Calls a second", "Of the ideal", "Whole command", "CPU a call")
    shares = []
    with tempfile.TemporaryDirectory() as folder, Loopback(slow) as server:
        pairs = Path(folder, "pairs.jsonl")
        with pairs.open("w") as file:
            for number in range(options.pairs):
                texts = {"response_a": "One answer. " * 80, "response_b": "Another one. " * 80}
                print(json.dumps({"prompt": f"Question {number}", **texts}), file=file)
        for vendor in ("openai", "anthropic"):
            arrivals.clear()
            taken = measure(
                [
                    *(sys.executable, "-m", "judgebias", "run", pairs, "--judge", f"{vendor}:m"),
                    *("--base-url", server.url, "--concurrency", options.concurrency),
                    *("--cache", Path(folder, "cache"), "--out", Path(folder, "verdicts.csv")),
                ]
            )
            rate = len(arrivals) / (max(arrivals) + options.latency - min(arrivals))
            shares.append(rate / ideal)
            print_row(
                vendor,
                len(arrivals),
                f"{rate:.1f}",
                f"{rate / ideal:.1%} of {ideal:.0f}",
                f"{taken.seconds:.1f} s",
                f"{1000 * taken.cpu_seconds / len(arrivals):.1f} ms",
            )
    met = min(shares) >= TARGET
    print(f"\nTarget: {TARGET:.0%} of the ideal: {'met' if met else 'MISSED'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
