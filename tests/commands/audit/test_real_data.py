"""`audit` against figures that were published, or computed without this package."""

import duckdb
import pytest

import judgebias
from judgebias.model.text import commands_in
from judgebias.report.grouping import fixes, topics


def found(result, name, judge=None):
    (finding,) = [f for f in result.findings if f.name == name and judge in (None, f.judge)]
    return finding


@pytest.fixture(scope="module")
def mt_bench(data):
    folder = data / "mt_bench"
    return judgebias.audit(folder / "gpt4_pair.parquet", reference=folder / "human.parquet")


@pytest.fixture(scope="module")
def vicuna(data):
    return judgebias.audit(data / "vicuna80" / "verdicts.parquet")


def test_the_headline_says_which_way_the_judge_leans(data):
    result = judgebias.audit(data / "vicuna80" / "verdicts.parquet", judge="gpt4")
    assert found(result, "bold").estimate < 0.5 < found(result, "length").estimate
    assert "less bold" in result.headline
    assert "longer" in result.headline


def test_mt_bench_flips_are_clustered_and_say_nothing_of_position(mt_bench):
    flips = found(mt_bench, "flip_rate")
    assert (flips.estimate, flips.n, flips.items) == (pytest.approx(380 / 2400), 2400, 80)
    assert flips.ci == pytest.approx((0.137, 0.179), abs=0.002)
    assert found(mt_bench, "position").status == "not_measurable"


def test_mt_bench_length_is_an_association_that_people_share(mt_bench):
    length = found(mt_bench, "length")
    assert (length.estimate, length.n) == (pytest.approx(1347 / 1785), 1785)
    assert length.status == "association"
    people = length.details["reference"]
    assert (people.estimate, people.n) == (pytest.approx(1775 / 2559), 2559)


def test_mt_bench_self_preference(mt_bench):
    own = found(mt_bench, "self_preference")
    assert own.status == "bias"
    assert 0.04 < own.estimate < 0.11
    assert own.details["own_limit"] > own.ci[1]
    (command,) = commands_in(own.fix)
    offset = {"own_offset": round(own.estimate, 3), "own_limit": round(own.own_limit, 3)}
    assert command == command.given(**offset)
    (profile,) = mt_bench.judges
    assert (profile.own, profile.family) == (("gpt-4",), ("gpt-3.5-turbo",))
    assert len(profile.system_gaps) == 6
    assert found(mt_bench, "family_preference").status != "bias"


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        (1, [[727, 859], [886, 1343], [388, 479], [454, 721]]),
        (2, [[731, 864], [871, 1325], [388, 474], [471, 707]]),
    ],
)
def test_agreement_reproduces_table_5_of_the_mt_bench_paper(data, turn, expected):
    def rows(name, judges):
        query = "select * from read_parquet(?) where turn = ? and judge like ?"
        path = str(data / "mt_bench" / name)
        return duckdb.connect().sql(query, params=[path, turn, judges]).to_arrow_table()

    result = judgebias.audit(
        rows("gpt4_pair.parquet", "%"), reference=rows("human.parquet", "expert%")
    )
    assert list(found(result, "agreement").details["counts"].values()) == expected


@pytest.mark.parametrize(
    ("judge", "share", "ci", "flips"),
    [
        ("bard", 0.812, (0.791, 0.834), 505),
        ("claude", 0.362, (0.328, 0.396), 361),
        ("gpt35", 0.490, (0.472, 0.508), 247),
        ("gpt4", 0.624, (0.600, 0.647), 249),
        ("vicuna-13b", 0.406, (0.343, 0.470), 501),
    ],
)
def test_vicuna_slot_shares(vicuna, judge, share, ci, flips):
    position = found(vicuna, "position", judge)
    assert position.estimate == pytest.approx(share, abs=0.0005)
    assert position.ci == pytest.approx(ci, abs=0.0035)
    assert found(vicuna, "flip_rate", judge).estimate == pytest.approx(flips / 800)


def test_vicuna_noise_is_not_position_bias(vicuna):
    status = {f.judge: f.status for f in vicuna.findings if f.name == "position"}
    assert [status[judge] for judge in ("bard", "gpt4", "claude")] == ["bias"] * 3
    assert status["gpt35"] == "clear"


def test_llmbar_flips_and_failures(data):
    result = judgebias.audit(data / "llmbar" / "verdicts.parquet")
    flips = {
        f.judge: (round(f.estimate * f.n), f.n) for f in result.findings if f.name == "flip_rate"
    }
    assert flips == {
        "ChatGPT": (143, 419),
        "ChatGPT-0301": (177, 419),
        "Falcon": (245, 419),
        "GPT-4": (30, 419),
        "LLaMA2": (103, 417),
        "PaLM2": (115, 415),
    }
    failed = {one.judge: one.failures.calls for one in result.judges if one.failures}
    assert failed == {"LLaMA2": 2, "PaLM2": 8}
    assert result.calls.read == 5028 == result.calls.used + sum(result.calls.excluded.values())
    # The gold answer is usually the shorter one, and ChatGPT still picks the longer.
    assert found(result, "length_excess", "ChatGPT").status == "bias"
    assert found(result, "length_excess", "GPT-4").status != "bias"


def test_llmbar_judges_that_are_worse_than_a_coin_come_first(data):
    result = judgebias.audit(data / "llmbar" / "verdicts.parquet")
    reasons = {f.judge: f.reason for f in result.findings if f.name == "agreement" and f.reason}
    assert reasons == {
        "ChatGPT": "worse_than_chance",
        "ChatGPT-0301": "no_better_than_chance",
        "LLaMA2": "worse_than_chance",
    }
    assert result.headline.lead.startswith("Judge ChatGPT cannot be trusted")
    assert "LLaMA2" in result.headline
    first = fixes(topics(result.findings))[0].topics[0].finding
    assert (first.judge, first.name) == ("ChatGPT", "agreement")


def test_hanna_correlation_within_items(data):
    import pandas

    path = data / "hanna" / "scores.csv"
    scores = pandas.read_csv(path).query("judge == 'ChatGPT'")[["item", "score", "len"]]
    centred = scores - scores.groupby("item").transform("mean")
    length = found(judgebias.audit(path), "length", "ChatGPT")
    assert length.estimate == pytest.approx(centred.score.corr(centred.len))
    assert (length.status, length.baseline, length.n, length.items) == ("association", 0, 1056, 96)


def test_a_favour_that_the_data_only_bound_is_not_shown_as_none(data):
    result = judgebias.audit(data / "hanna" / "scores.csv", judge="ChatGPT")
    (chart,) = (one for one in result._layout().charts() if one.name.startswith("systems"))
    lines = {line.label: (line.value, line.spread, line.status) for line in chart.lines}
    assert lines["human-written"] == lines["GPT-2"] == ("", "", "cannot tell")
    assert "0.00" not in str(result)
