from dataclasses import replace

import pytest

import judgebias
from judgebias.model.text import Headed, commands_in
from judgebias.report.document import Chart, Grid
from tests.report import records
from tests.report.reading import layout_of, line, sections, shown
from tests.report.records import finding, profile


@pytest.fixture(scope="module")
def llmbar(data):
    return judgebias.audit(data / "llmbar" / "verdicts.parquet")


def test_an_audit_goes_from_conclusion_to_findings_to_fixes_to_columns():
    text = shown(records.audit())
    assert text.startswith("The conclusion on gpt-4.")
    landmarks = ["Position (first) 62.4% 59.4 to 65.4", "Judge gpt-4 in both orders."]
    landmarks += ["Say that length is no merit.", "gpt-4 looks odd.", "gpt-4 as verdict", "810"]
    places = [text.index(landmark) for landmark in landmarks]
    assert places == sorted(places)


def test_a_feature_is_one_line_with_its_excess_status_and_the_peoples_lean():
    row = line(records.audit(), "Length (longer)")
    assert row.startswith("Length (longer) 75.5% 72.5 to 78.5")
    assert row.endswith("69.4%")
    assert line(records.audit(), "beyond people").endswith("bias")


def test_five_judges_share_one_fix_and_each_figure_is_its_owners():
    judges = dict(zip("vwxyz", range(60, 65), strict=True))
    findings = [
        finding("position", n / 100, "bias", judge, fix=Headed(f"First wins {n}%.", "Swap."))
        for judge, n in judges.items()
    ]
    result = records.audit(findings=findings, judges=[*map(profile, judges)], slices=())
    ((fix,),) = (block.items for block in sections(result)["What to do"])
    assert (fix.label, fix.text) == ("Position (all judges)", "Swap.")
    assert all(line(result, f"{judge} ") == f"{judge} {n}.0%*" for judge, n in judges.items())


def test_a_feature_that_two_pairs_have_gets_no_figure():
    rare = replace(finding("headers", 1.0, "inconclusive", evidence="observed"), ci=(0.2, 1.0))
    result = records.audit(findings=[rare, finding("length", 0.6, "association")], slices=())
    (chart,) = (block for block in layout_of(result).lead if isinstance(block, Chart))
    assert [one.label for one in chart.lines] == ["Length (longer)"]


def test_six_judges_are_a_table_in_the_first_screen(llmbar):
    lines = str(llmbar).splitlines()
    assert len(lines) < 60
    assert max(len(one) for one in lines if "judgebias." not in one) <= 80
    table = layout_of(llmbar).lead[0]
    assert isinstance(table, Grid)
    rows = {row.cells[0]: [cell.strip() for cell in row.cells[1:]] for row in table.rows}
    assert rows["ChatGPT"][:4] == ["34.8%", "34.1%", "64.7%*", "74.6%*"]
    assert rows["(people)"][3] == "27.1%"
    assert any(one.strip().startswith("ChatGPT  ") for one in lines[:10])


def test_no_advice_is_given_twice(llmbar, data):
    several_metrics = judgebias.audit(data / "graded" / "summeval.parquet")
    for result, fixes in [(llmbar, 4), (several_metrics, 2)]:
        assert len(sections(result)["What to do"][0].items) == fixes
    assert len(commands_in(sections(several_metrics)["What to do"][0].items[1].text)) == 4


@pytest.mark.parametrize(
    ("row", "level", "command"),
    [
        (lambda n: {"item": n, "response": "x" * n, "score": int(n % 5 > 0)}, "80.0%", "label"),
        (lambda n: {"verdict": "ab"[n % 4 == 0]}, "75.0%", "run"),
    ],
)
def test_a_table_that_shows_little_gets_its_level_and_one_next_step(row, level, command):
    result = judgebias.audit([row(n) for n in range(1, 201)])
    assert level in result.headline.lead
    found = sections(result)
    assert list(found) == ["Next step", "What was judged"]
    (step,) = found["Next step"][0].items
    assert [one.name for one in commands_in(step.text)] == [command]
    assert len(str(result).splitlines()) < 20


def test_an_excess_is_drawn_where_no_item_has_two_responses():
    rows = [
        {"item": n, "len": n % 50, "human": 1 + n % 3, "score": 1 + n % 3 + 2 * (n % 50 > 25)}
        for n in range(300)
    ]
    (chart,) = layout_of(judgebias.audit(rows)).charts()
    assert (chart.measure, chart.lines[0].status) == ("score", "bias")


def test_scores_are_reported_in_the_scales_units(data):
    result = judgebias.audit(data / "hanna" / "scores.csv")
    assert {chart.measure for chart in layout_of(result).charts()} == {"correl.", "score"}
    text = result.to_html().split("<body")[1].split("<footer")[0]
    assert "-1.68" in text
    assert not [word for word in (" pts", " wins", " pairs", "win rate") if word in text]


def test_a_slice_that_misses_the_line_says_why_it_is_inconclusive(data):
    result = judgebias.audit(data / "vicuna80" / "verdicts.parquet", by="category")
    (part,) = (part for part in result.slices if part.slice == "common-sense")
    (found,) = (one for one in part.findings if (one.judge, one.name) == ("bard", "position"))
    assert (round(found.estimate, 2), found.status, found.items) == (0.83, "inconclusive", 10)
    assert found.is_near_miss
    assert "10 items" in found.summary and f"{found.tests} tests" in found.summary
    chart = sections(result)["By category"][0]
    assert any(one.value == "83.0%" and one.beside[1] == "10" for one in chart.lines)
    assert f"{found.tests} tests" in chart.key[-1][2]


@pytest.mark.parametrize(
    ("judges", "names"),
    [("j", {"tone", "facts"}), ("jk", {"j (tone)", "j (facts)", "k (tone)", "k (facts)"})],
)
def test_one_judges_metrics_go_by_their_own_names(judges, names):
    result = judgebias.audit(
        [
            {"item": n, "judge": judge, "metric": metric, "score": n % 5}
            for n in range(40)
            for judge in judges
            for metric in ("tone", "facts")
        ]
    )
    table = next(one for one in layout_of(result).lead if isinstance(one, Grid))
    assert {row.cells[0] for row in table.rows} == names
    assert ("j (" in result.headline) == (len(judges) > 1)
    assert "j (tone)" in {one["judge"] for one in result.to_dict()["findings"]}
