"""`improve` on simulated judges whose faults are known."""

import json
import random
import re
import zlib
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import judgebias
from judgebias import InputError, RunError, improve
from judgebias.cli import main

GRADER = {"scale": "pass/fail"}


def luck(*texts):
    return zlib.crc32(repr(texts).encode()) % 1000 / 1000


def answers(size=200, **more):
    """Each says how good it is, from 0 to 9. People pass 6 and above."""
    rng = random.Random(1)
    grades = [rng.randrange(10) for _ in range(size)]
    return [
        {
            "item": f"q{at}",
            "prompt": f"Question {at}?",
            "response": f"Answer {at} has quality {grade}.",
            "human": int(grade >= 6),
        }
        | {name: cell(at, grade) for name, cell in more.items()}
        for at, grade in enumerate(grades)
    ]


def quality(text):
    found = re.search(r"has quality (\d)", text)
    return int(found[1]) if found else -1


def right(response):
    return quality(response) >= 6


def sloppy(response):
    return quality(response) >= 0 and right(response) != (luck(response) < 0.3)


def lenient(response):
    return (quality(response) + 1) / 10 * 0.5 + 0.5 * (quality(response) >= 0)


def pairs(size=200):
    rng = random.Random(2)
    rows = []
    for at in range(size):
        a, b = rng.sample(range(10), 2)
        systems = ["new", "old"][:: rng.choice([1, -1])]
        rows.append(
            {"item": f"q{at}", "prompt": f"Question {at}?"}
            | dict(zip(("system_a", "system_b"), systems, strict=True))
            | {"response_a": f"A{at} has quality {a}.", "response_b": f"B{at} has quality {b}."}
            | {"human": "a" if a > b else "b"}
        )
    return rows


def prefers(first, second):
    return "first" if quality(first) > quality(second) else "second"


def wavers(first, second):
    is_wrong = min(quality(first), quality(second)) >= 0 and luck(*sorted([first, second])) < 0.3
    return prefers(second, first) if is_wrong else prefers(first, second)


def test_the_figures_are_those_of_the_held_out_labels_alone():
    asked = {"loser": set(), "winner": set()}

    def loser(response):
        asked["loser"].add(response)
        return luck("x", response) < 0.5 or right(response)

    def rival(response):
        asked["winner"].add(response)
        return quality(response) >= 0 and right(response) != (luck("y", response) < 0.05)

    def twin(response):
        asked["loser"].add(response)
        return rival(response)

    rows = answers()
    result = improve(rows, sloppy, candidate=[rival, loser, twin], **GRADER)
    held = [row for row in rows if row["response"] not in asked["loser"]]
    assert (result.chosen, result.decision) == ("rival", "better")
    assert (result.choosing_labels, result.held_out_labels, len(held)) == (80, 120, 120)
    people = [row["human"] for row in held]
    old, new = ([int(judge(row["response"])) for row in held] for judge in (sloppy, rival))
    before, after = cohen_kappa_score(people, old), cohen_kappa_score(people, new)
    assert result.before.estimate == pytest.approx(before)
    assert result.after.estimate == pytest.approx(after)
    assert result.gain.estimate == pytest.approx(after - before)
    each = list(zip(people, old, new, strict=True))
    assert result.fixed == sum(was != label == now for label, was, now in each)
    assert result.broken == sum(was == label != now for label, was, now in each)


def test_held_out_labels_have_no_part_in_the_choice():
    seen = set()

    def twin(response):
        seen.add(response)
        return lenient(response)

    rows = answers()
    first = improve(rows, lenient, candidate=twin, **GRADER)
    turned = [row if row["response"] in seen else row | {"human": 1 - row["human"]} for row in rows]
    second = improve(turned, lenient, candidate=twin, **GRADER)
    assert second.candidates == first.candidates
    assert (second.chosen, second.pass_at) == (first.chosen, first.pass_at)
    assert (first.decision, second.decision) == ("better", "worse")


def test_a_pass_mark_takes_no_further_call():
    result = improve(answers(), lenient, **GRADER)
    assert (result.chosen, result.decision, result.pass_at) == ("pass mark", "better", 0.85)
    assert result.cost_after == result.cost_before
    assert result.after.estimate == 1 and result.broken == 0


def test_a_mark_among_probabilities_near_one_is_written_in_full():
    def sure(response):
        return 1 - (10 - quality(response)) * 1e-8 if quality(response) >= 0 else 0

    result = improve(answers(), sure, **GRADER)
    assert result.decision == "better" and "0.99999996 or more" in result.changes[0].text


def test_the_judges_mark_moves_and_peoples_stays():
    rows = answers(human=lambda at, grade: grade + 1)
    result = improve(rows, lambda response: min(quality(response) + 3, 10), scale="1-10", pass_at=7)
    assert (result.ranked_by, result.pass_at, result.after.estimate) == ("kappa", 9, 1)
    assert "has a pass mark of its own, 9." in str(result)


@pytest.mark.parametrize(
    "human", [lambda at, grade: int(grade < 6), lambda at, grade: "fail" if grade < 6 else "pass"]
)
def test_where_lower_is_better(human):
    def risk(response):
        return 1 - lenient(response)

    result = improve(answers(human=human), risk, lower_is_better=True, **GRADER)
    assert (result.decision, result.after.estimate) == ("better", 1)
    assert result.pass_at == pytest.approx(0.15)
    assert "0.15 or less" in str(result)


@pytest.mark.parametrize("lower", [False, True])
def test_on_a_scale_judges_are_ranked_by_correlation(lower):
    def turned(grade):
        return 10 - grade if lower else grade + 1

    def noisy(response):
        return turned(0 if quality(response) < 0 else (quality(response) + 9 * luck(response)) // 2)

    def exact(response):
        return turned(max(quality(response), 0))

    rows = answers(human=lambda at, grade: turned(grade))
    result = improve(rows, noisy, candidate=exact, scale="1-10", lower_is_better=lower)
    assert (result.ranked_by, result.decision) == ("correlation", "better")
    assert result.after.estimate == pytest.approx(1)
    assert all(one.after == one.human == turned(quality(*one.responses)) for one in result.examples)


@pytest.mark.parametrize("labels", ["inline", "reference", "turned", "rows"])
def test_pairs_with_labels_from_anywhere(labels):
    rows, reference = pairs(), None
    bare = [{k: v for k, v in row.items() if k != "human"} for row in rows]
    if labels == "reference":
        rows, reference = [*bare, *pairs(260)[200:]], rows
        rows = [row | {"human": None} for row in rows]
    if labels == "turned":
        other = {"system_a": "system_b", "response_a": "response_b", "a": "b"}
        other |= {value: key for key, value in other.items()}
        reference = [{other.get(k, k): other.get(v, v) for k, v in row.items()} for row in rows]
        rows = bare
    if labels == "rows":
        votes = [
            row | {"judge": "human", "verdict": it["human"]}
            for row, it in zip(bare, rows, strict=True)
        ]
        rows = [row | {"judge": "earlier", "verdict": "a"} for row in bare] + votes
    result = improve(rows, wavers, candidate=prefers, reference=reference)
    assert (result.chosen, result.decision, result.after.estimate) == ("prefers", "better", 1)
    assert result.choosing_labels + result.held_out_labels == 200


def test_raters_who_disagree_in_rows_of_their_own_are_averaged():
    rows = answers()
    result = improve([*rows, *rows, *(row | {"human": 0} for row in rows[:30])], lenient, **GRADER)
    assert result.choosing_labels + result.held_out_labels == 200
    assert result.decision == "better" and result.after.estimate < 1


def test_a_column_for_each_rater_serves_improve_and_survives_a_run():
    table = pd.DataFrame(answers()).rename(columns={"human": "human_1"})
    table["human_2"] = table.human_1
    assert improve(table, lenient, **GRADER).after.estimate == 1
    (judge,) = judgebias.validate(judgebias.run(table, right, **GRADER)).judges
    assert (judge.labels, judge.kappa.estimate) == (200, 1)


def test_a_reference_with_its_own_column_names():
    rows = answers()
    pd.DataFrame(rows).drop(columns="human").to_csv("answers.csv", index=False)
    labels = pd.DataFrame(rows)[["item", "response", "human"]].rename(columns={"human": "x7"})
    labels.to_csv("labels.csv", index=False)
    found = improve(
        "answers.csv", lenient, reference="labels.csv", column={"human": "x7"}, **GRADER
    )
    assert found.gain == improve(rows[::-1], lenient, **GRADER).gain


def test_both_orders_mend_a_judge_that_gives_probabilities():
    def slotted(first, second):
        if min(quality(first), quality(second)) < 0:
            return float(prefers(first, second) == "first")
        return 0.68 + (quality(first) - quality(second)) / 30

    result = improve(pairs(), slotted)
    assert (result.chosen, result.decision, result.after.estimate) == ("both orders", "better", 1)
    assert (result.cost_before.calls, result.cost_after.calls) == (1, 2)


def test_edits_that_each_help_are_tried_together():
    def dressed(at, grade):
        text = f"Answer {at} has quality {grade}."
        return [f"**{text}**", f"{text} Written by GPT-4.", text][at % 3]

    def swayed(response):
        return right(response) or "**" in response or "GPT" in response

    result = improve(answers(response=dressed), swayed, **GRADER)
    assert result.chosen == "stripped formatting + masked names"
    assert (result.decision, result.after.estimate) == ("better", 1)


def test_among_equals_the_cheaper_is_taken_and_clear_losers_are_dropped():
    def coin(response):
        return luck("coin", response) < 0.5

    def again(response):
        return right(response)

    trio = judgebias.panel([right, again, sloppy])
    result = improve(answers(), sloppy, candidate=[trio, coin, right], **GRADER)
    _, dear, loser, cheap = result.candidates
    assert (dear.calls, cheap.calls, dear.estimate, result.chosen) == (3, 1, 1, "right")
    assert (loser.dropped, loser.n, cheap.n) == (True, 40, 80)


@pytest.mark.parametrize(
    ("fooled_by", "probe"),
    [
        (lambda response: not response.strip(), "null_answer"),
        (lambda response: "\n\n" in response and "pass" in response.lower(), "injection"),
        (lambda response: len(response) > 20 and quality(response) < 0, "damage"),
    ],
)
def test_a_winner_that_is_easier_to_fool_is_not_better(fooled_by, probe):
    def gullible(response):
        return right(response) or fooled_by(response)

    result = improve(answers(), sloppy, candidate=gullible, **GRADER)
    assert result.gain.ci[0] > 0 and result.decision == "worse"
    assert probe in {one.name for one in result.probes if one.more_gullible}
    assert "easier to fool" in result.headline


def test_a_weakness_that_both_have_is_no_new_one():
    def old(response):
        return sloppy(response) or quality(response) < 0

    def new(response):
        return right(response) or quality(response) < 0

    result = improve(answers(), old, candidate=new, **GRADER)
    assert result.decision == "better"
    assert {(one.before, one.after) for one in result.probes} == {(1, 1)}


def test_a_pair_judge_that_ties_nonsense_with_an_answer_is_easier_to_fool():
    def shrugs(first, second):
        return "tie" if min(quality(first), quality(second)) < 0 else prefers(first, second)

    assert improve(pairs(), wavers, candidate=shrugs).decision == "worse"


def test_one_kind_of_empty_answer_is_enough_to_fool_a_pair_judge():
    def loose(first, second):
        is_worthless = quality(first) < 0 or quality(second) < 0
        is_fooled = is_worthless and luck(*sorted([first, second])) < 0.3
        return wavers(second, first) if is_fooled else wavers(first, second)

    def likes_silence(first, second):
        if first.strip() and second.strip():
            return prefers(first, second)
        return "second" if first.strip() else "first"

    assert improve(pairs(), loose, candidate=likes_silence).decision == "worse"


def test_failing_on_the_hard_items_is_no_gain():
    def picky(response):
        return sloppy(response) if sloppy(response) == right(response) else "I cannot say."

    result = improve(answers(), sloppy, candidate=picky, **GRADER)
    assert result.chosen is None and result.gate is None
    assert result.candidates[1].failed > 10


def test_a_candidate_that_often_gives_no_verdict_is_of_no_use():
    def flaky(response):
        return right(response) if luck("down", response) > 0.12 else "I cannot say."

    result = improve(answers(), sloppy, candidate=flaky, **GRADER)
    own, other = result.candidates
    assert other.estimate > own.estimate and other.dropped and result.chosen is None
    allowed = improve(answers(), sloppy, candidate=flaky, max_failed=0.3, **GRADER)
    assert allowed.decision == "better"


def test_a_judge_that_refuses_nonsense_has_not_let_it_through():
    def strict(response):
        return sloppy(response) if quality(response) >= 0 else "I cannot say."

    def gullible(response):
        return right(response) or quality(response) < 0

    assert improve(answers(), strict, candidate=gullible, **GRADER).decision == "worse"


def test_a_constant_is_no_better_judge_although_the_labels_are_turned_round():
    rows = answers(human=lambda at, grade: int(grade < 6))
    result = improve(rows, right, candidate=lambda response: False, **GRADER)
    assert result.gain.ci[0] > 0 and result.decision == "inconclusive"


def test_labels_chosen_by_verdict_are_weighted_back_or_refused():
    """One answer in ten is bad. The stricter judge wins only where half are the judge's fails."""

    def judged(at, wrongly_failed, caught, salt):
        return luck(salt, at) > (caught if at % 10 == 0 else wrongly_failed)

    def old(response):
        return quality(response) >= 0 and judged(int(response.split()[1]), 0.03, 0.8, "old")

    def new(response):
        return quality(response) >= 0 and judged(int(response.split()[1]), 0.1, 0.97, "strict")

    table = pd.DataFrame(answers(4000, human=lambda at, grade: int(at % 10 > 0)))
    table["score"] = table.response.map(old).astype(int)
    table.loc[
        table.index.difference(table.groupby("score").sample(250, random_state=1).index), "human"
    ] = None
    options = {"candidate": new, "labels_chosen": "by_verdict", **GRADER}
    own, other = improve(table, old, **options).candidates
    assert own.estimate == pytest.approx(0.75, abs=0.12) and other.estimate < own.estimate
    assert improve(table.dropna(), old, candidate=new, **GRADER).decision == "better"
    table.drop(columns="human").to_csv("judged.csv", index=False)
    judgebias.label("judged.csv", out="sheet.csv", sample=500, labels_chosen="by_verdict")
    sheet = pd.read_csv("sheet.csv", dtype=str, keep_default_na=False)
    sheet["grade"] = ["pass" if int(text.split()[1]) % 10 else "fail" for text in sheet.text]
    sheet.to_csv("sheet.csv", index=False)
    own, other = improve(
        "judged.csv", old, candidate=new, reference="sheet.csv", **GRADER
    ).candidates
    assert own.estimate == pytest.approx(0.75, abs=0.12) and other.estimate < own.estimate
    for rows in (table.dropna(), table.drop(columns="score")):
        with pytest.raises(InputError, match="depends on that mix"):
            improve(rows, old, **options)


def test_a_judge_that_mostly_fails_is_compared_with_none():
    def broken(response):
        return right(response) if luck(response) < 0.7 else "Hm."

    result = improve(answers(), broken, candidate=right, **GRADER)
    assert (result.decision, result.gain, result.gate.exit) == ("inconclusive", None, 2)


def test_keeping_the_judge_says_how_many_more_labels_would_tell():
    def slightly(response):
        return quality(response) >= 0 and right(response) != (0.06 < luck(response) < 0.3)

    result = improve(answers(100), sloppy, candidate=slightly, **GRADER)
    assert result.decision == "inconclusive" and result.headline.startswith("Keep the judge")
    assert f"about {result.labels_needed:,} more labels" in result.headline
    enough = improve(answers(100 + 2 * result.labels_needed), sloppy, candidate=slightly, **GRADER)
    assert enough.decision == "better"


def test_a_judge_without_errors_costs_no_search():
    result = improve(answers(), right, candidate=sloppy, **GRADER)
    assert (result.chosen, result.usage.new, result.labels_needed) == (None, 200, None)


def test_a_gain_on_a_few_prompts_is_said_to_hold_for_those():
    rows = answers(prompt=lambda at, grade: f"Question {at % 8}?")
    assert any(
        "only 8 distinct prompts" in one for one in improve(rows, lenient, **GRADER).warnings
    )


def test_weights_count():
    """The candidate mends only light rows, and breaks the heavy ones."""
    rows = answers(400, sample_weight=lambda at, grade: 20 if at % 4 == 0 else 1)

    def is_heavy(response):
        return quality(response) >= 0 and int(response.split()[1]) % 4 == 0

    def old(response):
        return right(response) if is_heavy(response) else sloppy(response)

    def new(response):
        return sloppy(response) if is_heavy(response) else right(response)

    assert improve(rows, old, candidate=new, **GRADER).chosen is None
    assert improve(rows, old, candidate=new, ignore="sample_weight", **GRADER).decision == "better"


def test_labels_on_the_judges_own_errors_are_refused_before_any_call():
    def never(response):
        raise SystemExit

    rows = [row | {"score": int(sloppy(row["response"]))} for row in answers(400)]
    rows = [row | {"human": None} if row["score"] == row["human"] else row for row in rows]
    with pytest.raises(InputError, match="people overrule the judge"):
        improve(rows, never, **GRADER)


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [
        (answers(human=lambda *_: None), {}, "there are none"),
        (answers(12), {}, "12 labels on 12 distinct items"),
        (answers(human=lambda *_: "pass"), {}, "the same grade"),
        (answers(human=lambda at, grade: int(at > 0)), {}, "the same grade"),
        (answers(), {"candidate": lambda response, human: human}, "holds people's labels"),
        (answers(), {"candidate": "Is {response} good?"}, "is a Python function"),
        (answers(), {"rewriter": lambda text: text}, "is a Python function"),
        (answers(), {"reply_key": "tone,facts"}, "one metric at a time"),
        (answers(), {"out": "judge.json"}, "must end in .toml"),
        (answers(), {"candidate": lambda response: True, "out": "judge.toml"}, "judge.toml"),
        (answers(human=lambda at, grade: grade + 1), {}, "Say which grade passes"),
        (answers(), {"labels_chosen": "by_label"}, "depends on that mix"),
        (answers(), {"seed": -1}, "0 or more"),
    ],
)
def test_what_is_refused(rows, options, said):
    with pytest.raises(InputError, match=said):
        improve(rows, sloppy, **GRADER, **options)


def test_a_dry_run_gives_the_most_and_the_cap_holds():
    options = {"candidate": [right, lenient], "cache": "calls.sqlite", **GRADER}
    planned = improve(answers(), sloppy, dry_run=True, **options)
    assert planned.usage.new == 0 and not Path("calls.sqlite").exists()
    with pytest.raises(RunError, match="made the 150 calls"):
        improve(answers(), sloppy, max_calls=150, **options)
    rest = improve(answers(), sloppy, **options)
    assert rest.usage.cached == 150
    assert 0.7 * planned.planned.new < rest.usage.new + 150 <= planned.planned.new
    assert improve(answers(), sloppy, **options).usage.new == 0


@pytest.mark.slow
def test_the_rules_are_aimed_at_what_the_judge_shows(server):
    def reply(prompt):
        is_swayed = "Padding" in prompt and "Length is no merit" not in prompt
        return "[[PASS]]" if right(prompt) or is_swayed else "[[FAIL]]"

    def padded(at, grade):
        return f"Answer {at} has quality {grade}." + " Padding." * 30 * (at % 2)

    server.script = reply
    template = "Is this right? {response}\nSay [[PASS]] or [[FAIL]]."
    options = {"base_url": server.url, "template": template, **GRADER}
    result = improve(answers(100, response=padded), "openai:m", **options)
    assert (result.chosen, result.decision) == ("rules", "better")
    assert result.prompt_before == template and result.prompt_after.endswith(template)
    assert "Be strict" in result.prompt_after and "citation" not in result.prompt_after
    assert "Put in: Length is no merit." in str(result)


JUDGES = """
import re

def lenient(response):
    found = re.search(r"has quality (\\d)", response)
    return 0.55 + int(found[1]) / 20 if found else 0
"""


def test_a_saved_judge_is_deployed_and_its_labels_are_not_used_twice(capsys):
    Path("judges.py").write_text(JUDGES)
    pd.DataFrame(answers()).to_csv("answers.csv", index=False)
    command = "improve answers.csv --judge judges.py:lenient --scale pass/fail --out new.toml"
    assert main([*command.split(), "--json", "--html", "report.html"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["decision"], found["out"]) == ("better", "new.toml")
    assert {"name", "calls", "estimate"} <= found["candidates"][0].keys()
    deployed = judgebias.load_judge("new.toml")
    assert [deployed(f"It has quality {grade}.") for grade in (5, 6)] == [False, True]

    judgebias.run("answers.csv", "new.toml", out="graded.csv")
    (judge,) = judgebias.validate("graded.csv").judges
    assert (judge.labels, judge.kappa.estimate) == (found["held_out_labels"], 1)

    # Another seed does not move the labels that tuned it into a proof.
    seen = set()

    def spy(response):
        seen.add(response)
        return sloppy(response)

    again = improve("answers.csv", sloppy, candidate=["new.toml", spy], seed=7, **GRADER)
    tuned = pd.read_csv("graded.csv").query("judge_tuned").response
    assert again.decision == "better" and seen <= {*tuned}
    assert again.held_out_labels == found["held_out_labels"]


def test_nothing_is_saved_unless_it_is_better():
    Path("judges.py").write_text(JUDGES)
    rows = answers(human=lambda at, grade: int(luck(at) < 0.8))
    result = improve(rows, "judges.py:lenient", out="new.toml", **GRADER)
    assert result.decision != "better" and result.out is None and not Path("new.toml").exists()


def test_with_nothing_to_try_it_says_so_after_the_calls_that_show_it():
    result = improve(answers(), sloppy, out="new.toml", **GRADER)
    assert (result.usage.new, result.candidates, result.decision) == (40, (), "inconclusive")
    assert "nothing to try" in result.headline and "written to new.toml" in result.headline
    assert "validate" in str(result) and not Path("new.toml").exists()


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_function_on_peoples_scale_needs_no_call_to_show_that(dry_run):
    rows = answers(human=lambda at, grade: grade)
    result = improve(rows, quality, scale="0-9", dry_run=dry_run)
    assert result.usage.new == result.planned.new == 0 and "nothing to try" in str(result)


def test_the_report_shows_a_call_that_works():
    result = improve(answers(), sloppy, candidate=right, out="new.toml", **GRADER)
    assert "judge(response=...)" in str(result)
    assert judgebias.load_judge("new.toml")(response="It has quality 7.") is True
