"""False alarms of judgebias 0.1.1 (another author's package on PyPI) on `audit`'s fair judges."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.harness import measure, peer_python, print_header, print_row
from calibration.audit import FAIR, tables, tally
from judgebias.table.pairing import pair_up

ITEMS = 400
CELLS = (
    "noisy judge, no reference",
    "longer is better",
    "sharper than people",
    "own system is the better of two",
)
PEER = """
import json, sys
import judgebias
flags = []
for line in open(sys.argv[1]):
    run = json.loads(line)
    results = [judgebias.position_bias(run["flips"]), judgebias.length_bias(*run["length"])]
    results += [judgebias.self_preference(*run["own"])] if run["own"] else []
    flags.append([result.present for result in results])
print(json.dumps(flags))
"""


def as_v01_inputs(table):
    (verdicts,) = pair_up(table).judges
    pairs = verdicts.pairs
    choice = [{1: "a", 0: "b", 0.5: "tie"}[score] for score in verdicts.score]
    run = {
        "flips": (verdicts.first_twice + verdicts.second_twice).tolist(),
        "length": [*(side.features["length"].tolist() for side in (pairs.a, pairs.b)), choice],
        "own": None,
    }
    own = 1.0 * pairs.a.system.equals(verdicts.judge) - pairs.b.system.equals(verdicts.judge)
    if own.any():
        shares = (verdicts.score, pairs.reference.mean)
        run["own"] = [(0.5 + own * (share - 0.5)).tolist() for share in shares]
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    python = peer_python("judgebias-0.1.1", "judgebias==0.1.1")
    print_header("Fair judge", "`audit`", "0.1.1: any", "position", "length", "self-preference")
    for cell in (cell for cell in FAIR if cell.name in CELLS):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "runs.jsonl")
            lines = (json.dumps(as_v01_inputs(table)) for table in tables(cell, ITEMS, runs))
            path.write_text("\n".join(lines))
            flags = json.loads(measure([python, "-I", "-c", PEER, path]).output)
        ours = tally(cell, ITEMS, runs, {})["false_alarms"]
        shares = [
            ours,
            sum(map(any, flags)) / runs,
            *(sum(x) / runs for x in zip(*flags, strict=True)),
        ]
        print_row(cell.name, *[*(f"{share:.1%}" for share in shares), ""][:5])


if __name__ == "__main__":
    main()
