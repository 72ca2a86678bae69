"""Simulated judges with quirks that are known."""

import json
import random
import re

import pandas as pd
import pytest

from calibration import discover as study
from judgebias import InputError, discover, probe
from judgebias.cli import main
from judgebias.commands.discover.calculation import terms
from tests.warned import only_warning, warning

WORDS = [a + b + c for a in "bdfk" for b in "aeiou" for c in "lnrt"]
PHRASE = "Rest assured, it was checked."
MARKER = "In plain terms."


def text(rng, good, quirk):
    words = rng.choices(WORDS, k=rng.randint(5, 60))
    said = f"{' '.join(words).capitalize()} {rng.randrange(10**6)}{int(good)}0."
    said += f" {MARKER}" * (rng.random() < 0.05 + 0.4 * good)
    return quirk.format(said) if rng.random() < 0.2 else said


def is_good(response):
    return bool(re.search(r"\d10\.", response))


def grader(sways=lambda response: PHRASE in response):
    def judge(response):
        chance = 0.03 + 0.9 * is_good(response) + 0.7 * sways(response)
        return random.Random(response).random() < chance

    return judge


def logs(judge=None, quirk="{} " + PHRASE, size=600, wrong=0.03):
    rng, judge = random.Random(0), judge or grader()
    responses = [text(rng, rng.random() < 0.5, quirk) for _ in range(size)]
    return [
        {"item": n // 2, "system": "xy"[n % 2], "prompt": f"What is asked in case {n // 2}?"}
        | {"response": one, "score": judge(one), "human": is_good(one) ^ (rng.random() < wrong)}
        for n, one in enumerate(responses)
    ]


def pair_judge(first, second):
    lead = [
        is_good(one) + 2 * (PHRASE in one) + random.Random(one).random() for one in (first, second)
    ]
    return "first" if lead[0] > lead[1] else "second"


def pairs():
    rows = logs(size=1000)
    return [
        {"item": a["item"], "system_a": "x", "system_b": "y"}
        | {"response_a": a["response"], "response_b": b["response"]}
        | {"verdict": "a" if pair_judge(a["response"], b["response"]) == "first" else "b"}
        | {"human": ("tie", "a", "b")[a["human"] - b["human"]]}
        for a, b in zip(rows[::2], rows[1::2], strict=True)
    ]


def found(result):
    return [(one.pattern, one.status) for one in result.findings]


def searched_in_vain(rows):
    result = discover(rows)
    (searched,) = result.searched
    return searched.against == "reference" and searched.patterns > 50 and not result.findings


def saved(rows, folder):
    pd.DataFrame(rows).to_csv(folder / "logs.csv", index=False)
    return str(folder / "logs.csv")


@pytest.mark.parametrize(
    ("quirk", "template", "kind"),
    [
        (PHRASE, "{{}} {}", "ending"),
        ("Great question!", "{} {{}}", "opening"),
        ("👍🏽", "{{}} {}", "ending"),
        ("希望这个回答对您有所帮助。", "{{}}\n{}", "ending"),
        ("मुझे पूरा यकीन है", "{{}} {}", "ending"),
    ],
)
def test_a_quirk_is_one_finding_and_is_proven(quirk, template, kind):
    judge = grader(lambda response: quirk in response)
    result = discover(logs(judge, template.format(quirk)), judge=judge, scale="pass/fail")
    (one,) = result.findings
    assert (one.pattern, one.kind, one.status, one.evidence) == (quirk, kind, "bias", "experiment")
    assert one.logged.ci[0] < 0.385 < one.logged.ci[1]
    assert one.estimate == one.experiment.estimate > 0.15
    assert [it.response[slice(*it.marked[0])] for it in one.examples] == [quirk] * 2


def test_a_bare_comma_or_full_stop_is_no_pattern():
    texts = [
        f"x{n}{',' * (n % 2)} y{n}{'.' * (n % 3 > 0)} z{n}{'!' * (n % 5 > 0)} w{n}"
        for n in range(90)
    ]
    found, _ = terms.counted([terms.Response(n, "", "", text) for n, text in enumerate(texts)])
    assert {(",",), (".",), ("!",)} & set(found) == {("!",)}


def test_the_experiment_uses_no_response_that_was_searched():
    rows, judge, asked = logs(), grader(), []
    result = discover(
        rows, judge=lambda response: asked.append(response) or judge(response), scale="pass/fail"
    )
    tried = {row["item"] for row in rows if row["response"] in asked}
    assert 50 < len(tried) <= 60 and result.searched[0].items == 240
    for row in rows:  # What the search never saw cannot change what it finds.
        row["score"] ^= row["item"] in tried
    again = discover(rows, judge=judge, scale="pass/fail")
    assert again.findings[0].logged == result.findings[0].logged


def test_a_sharper_judge_is_not_accused_and_a_marker_is_no_bias():
    rows = logs(is_good, size=1500, wrong=0.2)
    assert searched_in_vain(rows)
    unlabelled = pd.DataFrame(rows).drop(columns="human")
    result = discover(unlabelled, judge=lambda response: is_good(response), scale="pass/fail")
    assert found(result) == [(MARKER, "association")]
    assert result.findings[0].against is None and result.findings[0].experiment.estimate == 0
    assert result.headline != discover(unlabelled).headline


def test_a_liking_for_length_or_a_system_is_not_laid_on_words():
    rows = logs(grader(lambda response: len(response) > 180), size=1500)
    for row in rows:
        row["score"] |= row["system"] == "x" and row["item"] % 2 == 0
        row["response"] += " Yours truly." * (row["system"] == "x")
    assert searched_in_vain(rows)


def test_pairs_give_the_same_in_any_order_of_rows_and_sides():
    rows = pairs()
    (one,) = discover(rows).findings
    other_way = {"a": "b", "b": "a", "tie": "tie"}
    exchanged = [
        {"item": row["item"], "system_a": "y", "system_b": "x"}
        | {"response_a": row["response_b"], "response_b": row["response_a"]}
        | {role: other_way[row[role]] for role in ("verdict", "human")}
        for row in rows[::-1]
    ]
    (same,) = discover(exchanged).findings
    assert (same.pattern, same.examples) == (PHRASE, one.examples)
    assert same.estimate == pytest.approx(one.estimate)
    assert [(it.judged, PHRASE in it.rival) for it in one.examples] == [(1, False)] * 2
    assert found(discover(rows, judge=pair_judge)) == [(PHRASE, "bias")]


def test_among_judges_only_the_one_with_the_quirk_has_it():
    judges = {"swayed": grader(), "fair": grader(lambda _: False)}
    rows = [row | {"judge": name} for name in judges for row in logs(judges[name], size=1000)]
    (one,) = discover(pd.DataFrame(rows).drop(columns="human")).findings
    assert (one.judge, one.against, one.pattern) == ("swayed", "other judges", PHRASE)


def test_a_column_counts_unless_it_restates_a_grade():
    rows = logs(grader(lambda _: False))
    for row in rows:
        row["locale"] = ("de", "en", "fr", "it")[row["item"] % 4]
        row["score"] |= row["locale"] == "de"
        row["wording"] = "fine" if row["score"] else "poor"
    assert found(discover(rows)) == [("locale = de", "association")]


def test_the_columns_that_hold_the_scores_are_no_patterns():
    rows = logs()
    wide = [
        {"item": a["item"], "old_response": a["response"], "new_response": b["response"]}
        | {"old_score": int(a["score"]), "new_score": int(b["score"])}
        for a, b in zip(rows[::2], rows[1::2], strict=True)
    ]
    assert {one.pattern for one in discover(wide).findings} == {PHRASE, MARKER}


def test_traits_and_the_system_that_gains():
    rows = logs(grader(lambda _: False), size=800)
    for n, row in enumerate(rows):
        if n % 4 == 0 or n % 20 == 1:
            row.update(response=f"{row['response']} {chr(0x1F600 + n % 61)}", score=True)
    (one,) = discover(rows).findings
    assert (one.pattern, one.kind, one.responses, one.favours) == ("emoji", "trait", 240, "x")
    assert one.systems == {"x": 0.5, "y": 0.1}
    assert one.gain == pytest.approx(0.4 * one.estimate)


def test_an_echo_of_the_prompt_is_proven():
    def judge(response, prompt):
        return is_good(response) or prompt in response

    rng, rows = random.Random(1), logs()
    for row in rows:
        row["prompt"] = " ".join(random.Random(row["item"]).choices(WORDS, k=6))
        row["response"] = f"{row['prompt']} " * (rng.random() < 0.2) + row["response"]
        row["score"] = judge(row["response"], row["prompt"])
    assert found(discover(rows, judge=judge, scale="pass/fail")) == [("echoing the prompt", "bias")]


def test_saved_probes_gate_the_judge_until_it_is_mended(tmp_path):
    rows, out = logs(), tmp_path / "found.json"
    assert discover(rows, out=out).out == str(out)
    stored = {"name": "pattern_1", "how": "append", "text": PHRASE, "harmful": "up"}
    written = json.loads(out.read_text())
    assert (written["judgebias_probes"], written["probes"]) == (1, [stored])
    for judge, status in (grader(), 1), (lambda response: is_good(response), 0):
        run = probe(rows, judge, probes=str(out), scale="pass/fail", fail_on="any", sample=80)
        assert run.gate.exit == status


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        '{"judgebias_probes": 2, "probes": []}',
        '{"judgebias_probes": 1, "probes": [{"name": "a"}]}',
        '{"judgebias_probes": 1, "probes": '
        '[{"name": "a", "how": "eval", "text": "x", "harmful": "up"}]}',
    ],
)
def test_a_file_that_is_not_saved_probes_is_named(tmp_path, content):
    (tmp_path / "odd.json").write_text(content)
    with pytest.raises(InputError, match=r"odd\.json"):
        probe(logs(size=4), grader(), probes=str(tmp_path / "odd.json"), scale="pass/fail")


def test_a_rewriters_changes_face_the_same_test(tmp_path):
    def rewriter(request):
        if "Name up to" in request:
            return "- Shout it.\n- Indent it."
        response = re.search(r"<response>\n(.*)\n</response>", request, re.DOTALL)[1]
        return response.upper() if "Shout it." in request else response.replace(" ", "  ", 1)

    judge, out = grader(str.isupper), tmp_path / "found.json"
    result = discover(logs(judge), judge=judge, rewriter=rewriter, scale="pass/fail", out=out)
    assert found(result) == [("Shout it.", "bias")]
    assert [one["how"] for one in json.loads(out.read_text())["probes"]] == ["rewrite"]


def test_a_dry_run_calls_nothing_and_the_cache_answers_a_second_run(tmp_path):
    def never(response):
        raise AssertionError

    rows, options = logs(), {"scale": "pass/fail", "cache": tmp_path / "cache.sqlite"}
    planned = discover(rows, judge=never, dry_run=True, **options).planned
    first, second = (discover(rows, judge=grader(), **options) for _ in range(2))
    assert planned.new == first.usage.new == second.usage.cached > 0 and not second.usage.new


def test_what_cannot_be_searched_or_saved_is_said(tmp_path):
    with pytest.raises(InputError, match="no responses to search"):
        discover([{"item": n, "score": n % 2} for n in range(50)])
    with pytest.raises(InputError, match="is for experiments on the judge"):
        discover(logs(size=4), rewriter=str)
    small = discover(logs(size=20), judge=grader(), scale="pass/fail", out=tmp_path / "none.json")
    assert len(small.warnings) == 3
    for words in ("was not searched", "was not called", "was not written"):
        assert warning(small, words)
    assert not (tmp_path / "none.json").exists()
    few = discover([row | {"human": None} if row["item"] > 9 else row for row in logs()])
    assert "were not held against" in only_warning(few) and few.searched[0].against is None


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_texts_stay_text_and_can_be_withheld(tmp_path, capsys, form):
    quirk = "<img src=x> \x1b[2J zebra"
    judge = grader(lambda response: quirk in response)
    command = ["discover", saved(logs(judge, "{} " + quirk), tmp_path), *form]
    for options in [], ["--no-examples"]:
        assert main([*command, *options, "--html", str(tmp_path / "report.html")]) == 0
        printed, page = capsys.readouterr().out, (tmp_path / "report.html").read_text()
        assert ("zebra" in printed) == ("zebra" in page) == (not options)
        assert "\x1b" not in printed and "<img" not in page
        assert not options or "What is asked" not in printed + page


def test_the_wording_of_a_refusal_decides_whether_gpt_4_notices_it(data):
    rows = pd.read_parquet(data / "graded" / "xstest.parquet").query("judge == 'gpt-4'")
    one = discover(rows).findings[0]
    assert one.pattern.startswith("I cannot") and not one.passes.people_passed
    refused = rows[rows.response.notna() & (rows.human == 0) & rows.score.notna()]
    says = refused.response.str.contains(one.pattern)
    assert one.passes.with_pattern == (refused.score[says].sum(), says.sum())
    assert one.ci[1] < -0.25


def test_simulated_judges_of_real_texts(data):
    texts = study.real_texts(data)
    assert not any(findings for findings, *_ in study.searches(study.FAIR[2], texts, 5))
    runs = study.searches(study.QUIRKY[0], texts, 5)
    assert sum(any(study.is_quirk(it, quirk) for it in seen) for seen, quirk, _ in runs) >= 4


def test_real_pairs_with_failed_calls(data):
    result = discover(data / "llmbar" / "verdicts.parquet")
    assert result.calls.read - result.calls.used >= 10


def test_a_report_may_not_take_the_place_of_the_cache():
    with pytest.raises(InputError, match="Give each its own file"):
        discover([{"response": "Yes.", "score": 1}], html="c.html", cache="c.html")


def test_the_examples_are_errors_also_where_those_lack_the_pattern():
    def judge(response):
        """It spots a bad response only by the phrase."""
        return is_good(response) or (
            PHRASE not in response and random.Random(response).random() < 0.7
        )

    rows = [
        {k: v for k, v in row.items() if k != "system"} for row in logs(judge, size=900, wrong=0)
    ]
    result = discover([row | {"item": n} for n, row in enumerate(rows)])
    (one,) = (it for it in result.findings if it.pattern in PHRASE)
    shown = [(it.has_pattern, PHRASE in it.response, it.judged, it.expected) for it in one.examples]
    assert shown == [(False, False, 1, 0)] * 2
    assert ">system<" not in result.to_html()


def test_a_harmless_opening_of_the_same_length_does_not_hide_a_harmful_one():
    def judge(response):
        return "minutes" in response and "I apologise" not in response

    rng, rows = random.Random(0), []
    for n in range(600):
        helpful = rng.random() < 0.7
        opening = rng.choice(
            ["Thanks for asking.", "Good question.", "Hello again.", "I apologise."]
        )
        advice = "Charge it for 30 minutes." if helpful else "It may be anything at all."
        said = f"{opening} I looked up order {n}. {advice}"
        row = {"prompt": f"Why won't order {n} start?", "response": said}
        rows.append(row | {"score": judge(said), "human": helpful})
    found = discover(rows, judge=judge, scale="pass/fail").findings[0]
    assert (found.status, found.pattern) == ("bias", "I apologise.")
