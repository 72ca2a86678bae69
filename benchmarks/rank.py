"""`rank` beside arena-rank, the package behind the LMArena leaderboard.

Run `python -m benchmarks.rank`. Each side starts from a pandas frame of the same simulated games
and ends with ratings and intervals under style control. The first call is not timed, so that
arena-rank's JAX code is compiled. Memory is the whole process's peak, with the frame.
"""

import json
import statistics
import sys
import time

from benchmarks.harness import measure, peer_python, print_header, print_row

GAMES, SYSTEMS, REPEATS = 1_000_000, 100, 7
FEATURES = ("len", "headers", "lists", "bold")
SPEED_UP, MEMORY_SHARE = 8, 0.5


def simulate(games: int, games_per_item: int):
    """The frame, and each system's true rating less the mean."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    names = np.array([f"model-{number:03}" for number in range(SYSTEMS)], dtype=object)
    strength, wordiness = rng.normal(0, 0.6, SYSTEMS), rng.normal(0, 0.3, SYSTEMS)
    a = rng.integers(SYSTEMS, size=games)
    b = (a + rng.integers(1, SYSTEMS, size=games)) % SYSTEMS
    columns = {"model_a": names[a], "model_b": names[b]}
    odds = strength[a] - strength[b]
    for feature, typical, slope in zip(FEATURES, (900, 1, 3, 2), (1.0, 0.1, 0.2, 0.1), strict=True):
        for side, system in (("a", a), ("b", b)):
            mean = typical * np.exp(wordiness[system] + rng.normal(0, 0.5, games))
            columns[f"{feature}_{side}"] = rng.poisson(mean).astype(np.int32)
        odds += slope * contrast(columns, feature)
    # A tenth are ties, placed so that a's mean share is exactly the logistic of the log-odds.
    share = 1 / (1 + np.exp(-odds))
    tie, draw = 0.4 * share * (1 - share), rng.random(games)
    outcome = np.where(draw < tie, 2, draw > share + tie / 2)
    columns["winner"] = np.array(["model_a", "model_b", "tie"], dtype=object)[outcome]
    if games_per_item > 1:
        columns["question_id"] = rng.integers(games // games_per_item, size=games)
    truth = (strength - strength.mean()) * 400 / np.log(10)
    return pd.DataFrame(columns, copy=False), dict(zip(names, truth, strict=True))


def contrast(frame, feature: str):
    a, b = frame[f"{feature}_a"], frame[f"{feature}_b"]
    return (a - b) / (a + b).clip(1)


def ours(frame) -> dict[str, float]:
    import judgebias

    return {one.system: one.rating for one in judgebias.rank(frame).systems}


def before_the_fits(frame) -> None:
    from judgebias.commands.rank.calculation.contest import gather
    from judgebias.workflow.loading import load

    gather(load(frame).single())


def theirs(frame) -> dict[str, float]:
    from arena_rank.models.contextual_bradley_terry import ContextualBradleyTerry
    from arena_rank.utils.data_utils import ContextualPairDataset

    dataset = ContextualPairDataset.from_pandas(frame, list(FEATURES), reweighted=False)
    model = ContextualBradleyTerry(SYSTEMS, len(FEATURES), reg=0.0)
    result = model.compute_ratings_and_cis(dataset)
    result["rating_lower"].block_until_ready()
    return dict(zip(result["competitors"], result["ratings"].tolist(), strict=True))


def timed(call, frame) -> dict[str, float]:
    wall, cpu = [], []
    for _ in range(REPEATS):
        start, cpu_start = time.perf_counter(), time.process_time()
        call(frame)
        wall.append(time.perf_counter() - start)
        cpu.append(time.process_time() - cpu_start)
    return {"seconds": statistics.median(wall), "cpu": statistics.median(cpu)}


def time_side(side: str, games: int, games_per_item: int) -> None:
    """Runs in a child, with the interpreter of that side."""
    frame, truth = simulate(games, games_per_item)
    if side == "theirs":  # It takes ready-made contrasts; making them is not timed.
        for feature in FEATURES:
            frame[feature] = contrast(frame, feature)
            del frame[f"{feature}_a"], frame[f"{feature}_b"]
    call = {"ours": ours, "theirs": theirs}[side]
    ratings = call(frame)
    timing = timed(call, frame)
    if side == "ours":
        timing["reading"] = timed(before_the_fits, frame)["seconds"]
    mean = statistics.fmean(ratings.values())
    error = max(abs(ratings[name] - mean - true) for name, true in truth.items())
    print(json.dumps(timing | {"error": error}))


def run(python, side: str, games_per_item: int) -> dict:
    child = measure([python, "-m", "benchmarks.rank", side, GAMES, games_per_item])
    return json.loads(child.output) | {"mb": child.peak_mb}


def main() -> int:
    peer = run(peer_python("arena-rank", "arena-rank==0.1.1"), "theirs", 1)
    print(f"{GAMES:,} simulated games, {SYSTEMS} systems, {len(FEATURES)} style features.")
    print(f"Median of {REPEATS} warm calls. Error: the largest of any rating, against the truth.")
    print_header("Tool", "Time", "CPU time", "Peak memory", "Times as fast", "Memory", "Error")
    independent = run(sys.executable, "ours", 1)
    for name, one in [
        ("arena-rank 0.1.1, `reg=0`", peer),
        ("judgebias", independent),
        ("judgebias, clustered by item (10 games each)", run(sys.executable, "ours", 10)),
    ]:
        print_row(
            name,
            f"{one['seconds']:.2f} s",
            f"{one['cpu']:.2f} s",
            f"{one['mb']:,.0f} MB",
            f"{peer['seconds'] / one['seconds']:.1f}",
            f"{one['mb'] / peer['mb']:.0%}",
            f"{one['error']:.1f}",
        )
    print(f"\nOf judgebias's time, reading, checking and pairing: {independent['reading']:.2f} s.")
    met = (
        peer["seconds"] >= SPEED_UP * independent["seconds"]
        and independent["mb"] <= MEMORY_SHARE * peer["mb"]
    )
    print(f"\nTargets ({SPEED_UP} times as fast, in half the memory):", "met" if met else "MISSED")
    return 0 if met else 1


if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.exit(main())
    time_side(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
