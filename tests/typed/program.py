# mypy: disallow-any-expr
"""A user's program. `make lint` holds it to strict mypy, with no expression of type Any."""

from typing import assert_type

import pandas as pd

import judgebias
from judgebias import Estimate, Finding, Probe, RankedSystem, Step

VERDICTS, PAIRS, GRADES = "verdicts.csv", "pairs.csv", "grades.csv"
Interval = tuple[float, float]


def longer(first: str, second: str) -> str:
    return "first" if len(first) > len(second) else "second"


def apologise(text: str) -> str:
    return f"Sorry. {text}"


def pairs() -> None:
    comparison = judgebias.compare(VERDICTS, system="new", column={"verdict": "pick"})
    assert_type(comparison, judgebias.CompareResult)
    assert_type(comparison.steps[0], Step)
    assert_type(comparison.steps[0].ci, Interval | None)
    assert_type(comparison.doubts[0].tipping_point, float | None)
    assert_type(comparison.to_pandas(), pd.DataFrame)
    comparison.require(0.45)
    assert_type(judgebias.rank(VERDICTS, control="length").systems[0], RankedSystem)
    assert_type(judgebias.overview(VERDICTS).answers[0].headline, str)
    assert_type(judgebias.plan(effect=0.05).pairs, int)
    assert_type(judgebias.label(VERDICTS, sample=50).path, str)
    assert_type(judgebias.audit(VERDICTS, fail_on="any").findings[0], Finding)
    assert_type(judgebias.drift(VERDICTS, VERDICTS).findings[0].estimate, float | None)


def graders() -> None:
    validation = judgebias.validate(GRADES, pass_at=4)
    assert_type(validation.judges[0].could_be_best, bool)
    assert_type(validation.judges[0].kappa, Estimate | None)
    assert_type(judgebias.discover(GRADES).findings[0].estimate, float | None)
    rates = judgebias.estimate(GRADES, labels_chosen="by_verdict")
    assert_type(rates.systems[0].steps[0].estimate, float | None)
    assert_type(judgebias.trend(GRADES, over="file").periods[0].change, Estimate | None)


def live() -> None:
    judge = judgebias.debias(judgebias.panel([longer, longer, longer]))
    assert_type(judgebias.run(PAIRS, judge, concurrency=4, cache=None).usage.new, int)
    probed = judgebias.probe(PAIRS, longer, probes=["position", Probe("apology", apologise)])
    assert_type(probed.to_markdown(), str)
    improved = judgebias.improve(PAIRS, longer, candidate=[judge, "prompt.txt"], seed=1)
    assert_type(improved.gain, Estimate | None)


def is_short(response: str) -> bool:
    return len(response) < 100


async def deployed() -> None:
    saved = judgebias.run(GRADES, is_short, scale="pass/fail", save_judge="short.toml").saved_judge
    assert_type(saved, str | None)
    judge = judgebias.load_judge("short.toml")
    assert_type(bool(judge("Paris", prompt="Where?", reference="Paris")), bool)
    assert_type(judge.explain("Paris").passed, bool | None)
    awaited = judgebias.load_judge("short.toml", asynchronous=True)
    assert_type(await awaited.explain("Paris"), judgebias.Judgment)
    assert_type(bool(await judgebias.debias(awaited, mask_names=True)("Paris")), bool)
    assert_type(bool(judgebias.panel([judge, is_short])("Paris")), bool)
    assert_type(bool(judgebias.debias("openai:m", scale="1-5")("Paris")), bool)
    assert_type(judgebias.run(GRADES, judge).n, int)


def mistakes() -> None:
    """Strict mypy also reports an ignore that is not needed, so each of these must be caught."""
    judgebias.compare(VERDICTS, sytem="new")  # type: ignore[call-arg]
    judgebias.rank(VERDICTS, control="size")  # type: ignore[arg-type]
    judgebias.run(PAIRS, longer, concurrency="4")  # type: ignore[arg-type]


def first_release() -> None:
    assert_type(judgebias.position_bias([0, 1]), judgebias.BiasResult)
    assert_type(judgebias.length_bias([1], [2], ["a"]).effect, float)
    assert_type(judgebias.self_preference([1], [0]).present, bool)
    assert_type(judgebias.diagnose({"choice": ["a"]}), judgebias.BiasReport)
    assert_type(judgebias.swap_and_judge([(1, "x", "y")], longer), pd.DataFrame)
    assert_type(judgebias.bootstrap_mean_ci([0.5, 1]), Interval)
    assert_type(judgebias.bootstrap_paired_delta_ci([1, 2], [2, 1]), Interval)
