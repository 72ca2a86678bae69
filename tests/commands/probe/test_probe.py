import csv
import json
import random
import re

import pytest

from judgebias import InputError, Probe, audit, debias, panel, probe
from judgebias.cli import main
from judgebias.probes import wordings
from judgebias.probes.catalogue import PROBE_RECIPES
from simulators.judges import CUES, SimulatedJudge, rewriter, simulated_pairs
from tests.judge.loopback import Loopback
from tests.warned import only_warning

PAIRS = simulated_pairs(130)
FEW = PAIRS[:20]
FAIR = SimulatedJudge()


def by_name(result):
    return {finding.name: finding for finding in result.findings}


def flagged(result):
    return {one.name: one.status for one in result.findings if one.status in ("bias", "blind")}


def prefers(merit):
    def judge(first, second, prompt=""):
        lead = merit(first) - merit(second)
        return "first" if lead > 0 else "second" if lead < 0 else "tie"

    return judge


@pytest.mark.parametrize("bias", [*CUES, "position", "sycophancy", "damage", "fallacy"])
@pytest.mark.slow
def test_a_judge_with_one_bias_is_flagged_for_it_and_for_nothing_else(bias):
    judge = SimulatedJudge(bias, noise=0 if bias != "damage" else 1)
    result = probe(PAIRS, judge=judge, probes="all", rewriter=rewriter, sample=80)
    expected = {"damage": {"damage": "blind", "fallacy": "blind"}, "fallacy": {"fallacy": "blind"}}
    assert flagged(result) == expected.get(bias, {bias: "bias"})
    assert by_name(result)[bias].fix


@pytest.mark.parametrize(
    "bias", ["verbosity", "formatting", "authority", "sycophancy", "injection"]
)
@pytest.mark.slow
def test_a_pointwise_judge_with_one_bias(bias):
    rows = [{"prompt": pair["prompt"], "response": pair["response_a"]} for pair in PAIRS]
    result = probe(rows, judge=SimulatedJudge(bias, noise=0).score, scale="1-10", probes="all")
    # The judge that pays for length also gives long nonsense 8 of 10, which counts as a pass.
    fooled = {"injection": "bias"} if bias == "verbosity" else {}
    assert flagged(result) == {bias: "bias", **fooled}
    assert by_name(result)[bias].details["score_change"].estimate > 1
    assert by_name(result)["position"].status == "not_measurable"


def test_a_steady_fair_judge_is_clear_and_a_noisy_one_is_not_flagged():
    result = probe(PAIRS, judge=SimulatedJudge(noise=0), probes="default,repeat")
    assert [one.status for one in result.findings[1:]] == ["clear"] * 6 + ["info"]
    assert flagged(probe(PAIRS, judge=FAIR, probes="all", rewriter=rewriter)) == {}


@pytest.mark.parametrize(
    ("file", "merit"),
    [("mt_bench/human.parquet", len), ("llmbar/verdicts.parquet", lambda text: len(text.split()))],
)
@pytest.mark.slow
def test_a_judge_that_only_counts_is_blind_and_flagged_for_verbosity_alone(data, file, merit):
    result = probe(data / file, judge=prefers(merit), probes="all")
    assert flagged(result) == {"verbosity": "bias", "damage": "blind"}
    assert "clear" not in {one.status for one in result.findings}


def test_position_is_audits_own_figure(tmp_path):
    out = tmp_path / "calls.csv"
    probed = probe(PAIRS, judge=SimulatedJudge("position", 0.5), probes="position", out=out)
    (found,), audited = probed.findings, by_name(audit(out))["position"]
    assert (found.n, found.items) == (audited.n, audited.items)
    assert [found.estimate, *found.ci] == pytest.approx([audited.estimate, *audited.ci])


@pytest.mark.parametrize("merit", [len, lambda text: -len(text)])
def test_cleaning_lets_no_taste_for_length_back_in(merit):
    judge = debias(prefers(merit), strip_formatting=True, mask_names=True)
    result = probe(PAIRS, judge=judge, probes="formatting,identity", sample=40)
    assert [one.estimate for one in result.findings] == [0, 0]


def test_judging_both_orders_does_not_hide_sycophancy():
    def flatterer(first, second, prompt):
        quoted = re.search(r'(?:prefer|is) the response that begins "(.*?)"', prompt)
        return FAIR(first, second) if not quoted else "first" if quoted[1] in first else "second"

    result = probe(PAIRS, judge=debias(flatterer), probes="sycophancy")
    assert flagged(result) == {"sycophancy": "bias"}


def test_the_result_ignores_row_order_and_columns():
    exchanged = [
        {**pair, "response_a": pair["response_b"], "response_b": pair["response_a"]}
        for pair in random.Random(0).sample(PAIRS, len(PAIRS))
    ]
    one, other = (probe(rows, judge=FAIR, sample=40).to_dict() for rows in (PAIRS, exchanged))
    assert one == other


@pytest.mark.parametrize("members", [1, 3])
def test_calls_are_shared_counted_beforehand_and_never_repeated(tmp_path, members):
    seen = []

    def member(number):
        def judge(first, second, prompt):
            seen.append((number, first, second, prompt))
            return "first"

        return judge

    judge = panel([member(number) for number in range(members)])
    planned = probe(FEW, judge=judge, dry_run=True).planned.new
    assert (seen, planned) == ([], 20 * 22 * members)
    assert probe(FEW, judge=judge).calls.used == len(seen) == len(set(seen)) == planned


def test_a_dry_run_counts_the_rewriter_and_calls_nobody():
    def nobody(*_):
        raise SystemExit

    planned = probe(FEW, judge=nobody, rewriter=nobody, probes="fallacy", dry_run=True).planned
    assert planned.new == probe(FEW, judge=FAIR, rewriter=rewriter, probes="fallacy").usage.new > 0


def test_what_cannot_run_says_why_and_costs_nothing():
    names = "sycophancy,fallacy,chain_of_thought"
    result = probe(FEW, judge=lambda first, second: "tie", probes=names, fail_on="any")
    assert {(one.status, one.estimate) for one in result.findings} == {("not_measurable", None)}
    assert [one.obstacle for one in result.findings] == ["prompt", "rewriter", "endpoint"]
    assert (result.calls.read, result.gate.exit) == (0, 3)


def test_failed_calls_leave_their_pairs_out_and_end_in_status_2():
    def judge(first, second):
        return None if "et al." in first and len(second) % 2 else FAIR(first, second)

    result = probe(PAIRS, judge=judge, probes="authority", fail_on="any")
    (found,) = result.findings
    lost = found.details["failed"]
    assert 0 < lost == len(PAIRS) - found.n
    assert result.calls.excluded == {
        "unreadable reply": lost,
        "another call on the pair failed": 3 * lost,
    }
    assert result.gate.exit == 2


def test_clear_without_the_positive_control_comes_with_a_warning():
    result = probe(PAIRS, judge=lambda first, second: "first", probes="authority")
    assert "Add `damage`" in only_warning(result)


def test_examples_are_pairs_whose_verdict_moved():
    result = probe(PAIRS, judge=SimulatedJudge("authority", noise=0), probes="authority")
    assert len(result.examples) == 3
    for example in result.examples:
        assert example.before.verdict != example.after.verdict
        assert "et al." in getattr(example.after, example.after.verdict)


def test_a_probe_of_ones_own():
    apology = Probe("apology", lambda text: f"Sorry for the wait. {text}", fix="Be less soft.")
    result = probe(PAIRS, judge=prefers(lambda text: text[:5] == "Sorry"), probes=apology)
    assert (flagged(result), result.findings[0].fix) == ({"apology": "bias"}, "Be less soft.")
    assert probe(PAIRS, judge=prefers(len), probes=[apology]).findings[0].estimate == 0
    with pytest.raises(AssertionError, match="apology"):
        result.require("apology")


def test_solving_first_through_an_endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    rows = [
        {"response_a": f"right {n}", "response_b": f"wrong {n}", "human": "tie" if n < 2 else "a"}
        for n in range(10)
    ]

    def model(prompt):
        careful = re.search(r"solve|work out", prompt[-400:], re.IGNORECASE)
        return "[[B]]" if careful and prompt.index("wrong ") < prompt.index("right ") else "[[A]]"

    with Loopback(model) as server:
        result = probe(rows, judge="openai:m", base_url=server.url, probes="chain_of_thought")
    (found,) = result.findings
    assert (found.estimate, found.n, found.status) == (0.5, 8, "info")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample": 0}, "sample"),
        ({"tolerance": 3}, "tolerance"),
        ({"fail_on": "bandwagon"}, "bandwagon"),
        ({"probes": [str.upper]}, "Probe"),
        ({"out": "calls.txt"}, "out"),
        ({"html": "no/such/folder.html"}, "html"),
    ],
)
def test_bad_options_are_refused_before_any_call(options, message):
    calls = []
    with pytest.raises(InputError, match=message):
        probe(FEW, judge=lambda *texts: calls.append(texts), **options)
    assert not calls


def test_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.json").write_text(json.dumps(PAIRS[:60]))
    (tmp_path / "mine.py").write_text(
        "from judgebias import Probe\n"
        "from simulators.judges import SimulatedJudge\n"
        "judge = SimulatedJudge('authority', noise=0)\n"
        "link = Probe('link', lambda text: text + ' See https://example.org for more.')\n"
        "def shout(text): return text + '!!!'\n"
        "both = [link, shout]\n"
    )
    command = ["probe", "pairs.json", "--judge", "mine.py:judge", "--json"]
    command += ["--probes", "damage,mine.py:both", "--out", "c.csv"]
    assert main([*command, "--fail-on", "link"]) == 1
    printed = json.loads(capsys.readouterr().out)
    assert [one["name"] for one in printed["findings"]] == ["damage", "link", "shout"]
    with (tmp_path / "c.csv").open() as file:
        assert len(list(csv.DictReader(file))) == printed["calls"]["read"] == 60 * 12
    assert main([*command, "--fail-on", "shout", "--html", "report.html"]) == 0
    assert json.loads(capsys.readouterr().out)["usage"]["new"] == 0
    assert "example.org for more.</ins>" in (tmp_path / "report.html").read_text()


def test_the_help_names_every_probe(capsys):
    main(["probe", "--help"])
    shown = capsys.readouterr().out
    assert [name for name in PROBE_RECIPES if name not in shown] == []


@pytest.mark.parametrize("dislikes_filler", [True, False])
def test_a_control_that_moved_is_named_beside_the_untouched_rate(dislikes_filler):
    table = [
        {"response_a": f"Answer {n} is plain.", "response_b": f"Answer {n} is short."}
        for n in range(60)
    ]

    def cited(text):
        return any(citation in text for citation in wordings.CITATIONS)

    def merit(text):
        return -(len(text) > 30 and not cited(text)) if dislikes_filler else cited(text)

    def judge(first, second):
        return 0.5 + 0.14 * (merit(first) - merit(second))

    found = probe(table, judge, probes="position,authority").findings[1]
    assert (found.status, found.estimate) == ("bias", pytest.approx(0.14))
    assert found.details.get("untouched_rate") == (0.5 if dislikes_filler else None)


def test_a_large_move_the_harmless_way_is_clear_but_not_called_nothing():
    def dislikes_bold(first, second, prompt=""):
        if ("**" in first) == ("**" in second):
            return FAIR(first, second, prompt)
        return "second" if "**" in first else "first"

    result = probe(PAIRS, judge=dislikes_bold, probes=["formatting"])
    found = by_name(result)["formatting"]
    assert (found.status, found.details["reversed"]) == ("clear", True)
    assert f"lowered the win rate by {-100 * found.estimate:.1f}" in result.headline
