"""Small results, written out, for the tests of the views."""

from judgebias import AuditResult, CompareResult, PlanResult, RankResult
from judgebias.commands.audit.result import Failures, JudgeProfile, SliceFindings, SystemGap
from judgebias.commands.compare.result import PanelVote, Step, Subcomparison
from judgebias.commands.plan.result import Pilot, Size
from judgebias.commands.rank.result import RankedSystem
from judgebias.model.findings import Finding
from judgebias.model.results import Bucket, CallCount, Estimate, Input


def estimate(value, half=0.03):
    return {"estimate": value, "ci": (value - half, value + half), "n": 400, "items": 80}


def finding(name, value, status, judge="gpt-4", **more):
    defaults = {"baseline": 0.5, "evidence": "experiment"} | (
        {} if value is None else estimate(value)
    )
    return Finding(judge=judge, name=name, status=status, **defaults | more)


def points(name, value, status, judge="gpt-4", **more):
    return finding(name, value, status, judge, baseline=0.0, unit="points", **more)


def profile(judge="gpt-4", **more):
    empty = dict.fromkeys(["failures", "swap", "gaps_against"])
    empty |= dict.fromkeys(["own", "family", "by_length", "system_gaps"], ())
    return JudgeProfile(judge=judge, design="both_orders", n=400, items=80, **empty | more)


def shared(text):
    source = Input(
        sources=(text,),
        format="table",
        metric="",
        columns={"item": "item", "verdict": text},
        length_unit="characters",
        pointwise=False,
    )
    return {
        "headline": f"The conclusion on {text}.",
        "calls": CallCount(read=810, used=800, excluded={text: 10}),
        "inputs": (source,),
        "warnings": (f"{text} looks odd.",),
    }


def audit(text="gpt-4", **more):
    """`text` stands wherever a user's words can."""
    gap, people = Estimate(**estimate(0.119)), Estimate(**estimate(0.694))
    findings = (
        finding("flip_rate", 0.311, "info", text, baseline=None),
        finding("position", 0.624, "bias", text, fix=f"Judge {text} in both orders."),
        finding("length", 0.755, "association", text, details={"reference": people}),
        points("length_excess", 0.08, "bias", text, fix="Say that length is no merit."),
        finding("citations", None, "not_measurable", text, fix="Add the texts."),
        points("self_preference", 0.075, "bias", text, details={"plain_gap": gap}),
    )
    failures = Failures(
        calls=10,
        share=0.01,
        reasons={text: 10},
        goes_with_length=True,
        goes_with_systems=(),
        summary="10 calls failed, mostly on long pairs.",
    )
    other = SystemGap(system="llama", relation="other", plain=Estimate(**estimate(-0.07)), net=None)
    judge = profile(
        text, own=(text,), failures=failures, system_gaps=(other,), gaps_against="reference"
    )
    fields = {
        "tolerance": 0.03,
        "findings": findings,
        "judges": (judge,),
        "by": text,
        "slices": (SliceFindings(slice=text, findings=findings[:2]),),
    }
    return AuditResult(**shared(text) | fields | more)


def step(name, value, change=None, **more):
    assumes = f"What {name} takes for granted."
    return Step(
        name=name, change=change, change_from=None, assumes=assumes, **estimate(value) | more
    )


def comparison(text="new", **more):
    steps = (
        step("as_judged", 0.71, note="The other order gave 54.0%."),
        step("both_orders", 0.62, -0.09, decides=True),
        step("style_controlled", 0.52, -0.1, extrapolated=True),
    )
    part = Subcomparison(name=text, steps=steps, decision="inconclusive", reason="")
    fields = {
        "system": text,
        "baseline": "old",
        "judge": text,
        "design": "both_orders",
        "threshold": 0.5,
        "decision": "inconclusive",
        "reason": "The range holds 50%.",
        "next_step": "Label 200 pairs.",
        "steps": steps,
        "mean_length": {text: 1405.2, "old": 330.0},
        "by_length": (Bucket(label="much longer", **estimate(0.8)),),
        "flip_rate": Estimate(**estimate(0.25)),
        "swap": None,
        "failure_bounds": (0.6, 0.64),
        "panel": PanelVote(judges=(text, "claude"), recused=(text,), independent_votes=1.4),
        "judges": (part,),
        "by": text,
        "slices": (part,),
    }
    return CompareResult(**shared(text) | fields | more)


def ranking(text="alpha", **more):
    def system(name, rank, group=1, note=""):
        return RankedSystem(
            system=name,
            group=group,
            rank=rank,
            rank_ci=(1, 2),
            rating=1100.0 - 50 * rank,
            rating_ci=(900.0, 1100.0),
            win_rate=0.7 - rank / 10,
            ci=(0.4, 0.7),
            raw_rank=3 - rank,
            raw_rating=1000.0,
            raw_win_rate=0.333,
            raw_ci=None,
            n=100,
            items=50,
            mean_length=None,
            note=note,
        )

    systems = (system(text, 1, note="never lost"), system("beta", 2), system("gamma", 1, group=2))
    fields = {"baseline": text, "control": "style", "systems": systems, "effects": {}}
    return RankResult(**shared(text) | fields | more)


def plan(text="new"):
    size = {"effect": 0.05, "pairs": 1783, "items": 80, "judge_calls": 3566, "labels": 610}
    size["labels_alone"] = 783
    return PlanResult(
        **shared(text),
        **size,
        threshold=0.5,
        power=0.8,
        sizes=(Size(**size),),
        pilot=Pilot(system=text, baseline="old", pairs=400, items=80, labels=0, detectable=0.07),
        assumes=("Pairs are like the pilot's.",),
    )


ALL = (audit, comparison, ranking, plan)
