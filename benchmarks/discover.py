"""`discover` on 100,000 responses of 600 characters, and on a tenth of them.

Run with `python -m benchmarks.discover`. Exits with 1 if a target is missed.
"""

import json
import random
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

from benchmarks.harness import measure, print_header, print_row

SIZES, CHARACTERS = (10_000, 100_000), 600
MOST_SECONDS, MOST_MB, MOST_GROWTH = 60, 2_000, 12
QUIRK = "Rest assured."


def write(size: int, path: Path) -> None:
    """Made-up words with the frequencies of a language, and one planted quirk."""
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlu", k=2 + len(str(n)))) for n in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with path.open("w") as file:
        for row in range(size):
            good, planted = rng.random() < 0.5, rng.random() < 0.2
            text = " ".join(rng.choices(words, cum_weights=weights, k=200))
            cells = {
                "item": row // 4,
                "system": f"model-{row % 4}",
                "prompt": " ".join(rng.choices(words, cum_weights=weights, k=15)),
                "response": text[: CHARACTERS + rng.randint(-200, 200)] + f". {QUIRK}" * planted,
                "score": rng.random() < 0.05 + 0.55 * good + 0.4 * planted,
                "human": good,
            }
            print(json.dumps(cells), file=file)


def main(folder: Path) -> bool:
    print_header("Responses", "Seconds", "CPU s", "Peak MB", "Found")
    runs, found = [], []
    for size in SIZES:
        write(size, path := folder / f"{size}.jsonl")
        runs.append(run := measure([sys.executable, "-m", "judgebias", "discover", path, "--json"]))
        found.append([one["pattern"] for one in json.loads(run.output)["findings"]])
        figures = f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:.0f}"
        print_row(f"{size:,}", *figures, found[-1])
    small, large = runs
    return (
        found == [[QUIRK]] * len(SIZES)
        and large.seconds < min(MOST_SECONDS, MOST_GROWTH * small.seconds)
        and large.peak_mb < MOST_MB
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
