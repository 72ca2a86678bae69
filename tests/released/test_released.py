"""What a release named and stored keeps working. `record.py` says where the files come from."""

import json
import shutil
import sys

import pytest

import judgebias
from tests.released import surface
from tests.released.record import figures
from tests.released.runs import FUNCTIONS, RUNS, STORED, outcomes

CACHED = json.loads((STORED / "cache.json").read_text())
TABLES = json.loads((STORED / "run.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("part", surface.PARTS)
def test_no_released_name_has_gone(part, tmp_path):
    released = set((STORED.with_name("names") / f"{part}.txt").read_text().splitlines())
    assert sorted(released - surface.names(part, tmp_path)) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_every_cached_reply_is_still_a_hit(name, tmp_path):
    if name in FUNCTIONS and list(sys.version_info[:2]) != CACHED["python"]:
        pytest.skip("the release keyed a function by its bytecode, which this Python lays out anew")
    cache = shutil.copy(STORED / "cache.sqlite", tmp_path)
    # No server is there, so nothing may be asked until a dry run has shown that nothing is new.
    planned = judgebias.run(STORED / "pairs.csv", cache=cache, dry_run=True, **RUNS[name]).planned
    assert (planned.new, planned.cached) == (0, 6 * RUNS[name].get("repeats", 1))
    result = judgebias.run(STORED / "pairs.csv", cache=cache, **RUNS[name])
    assert (result.usage.new, result.usage.failed) == (0, 0)
    assert outcomes(result) == [pytest.approx(row) for row in CACHED["replies"][name]]


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_a_run_table_opens_whole(name):
    assert TABLES[name].items() <= figures(name).items()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "votes", "cast"),
    [
        ("run.csv", "votes.csv", 36),
        ("run.parquet", "votes.csv", 36),
        ("run-scores.csv", "votes-on-scores.csv", 32),
    ],
)
def test_saved_votes_open_whole_and_fall_on_the_right_side(table, votes, cast):
    result = judgebias.compare(
        STORED / table, system="zephyr-x", baseline="quokka-y", reference=STORED / votes
    )
    step = next(step for step in result.steps if step.name == "human_calibrated")
    assert step.details["labels"] == cast
    assert step.estimate == pytest.approx(0.725, abs=0.06)  # 3 in 4 are won, and 1 in 10 tied
