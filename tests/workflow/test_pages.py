import io
import re
from dataclasses import replace
from html import unescape

import pytest

import judgebias
from judgebias.commands.audit.result import SliceFindings
from judgebias.workflow.pages import figures, page
from tests.labelled import ODD, rows, write_csv
from tests.report import records


def long_layout(row):
    """A wide row as two rows, the second with its columns exchanged."""
    wide = {name: value for name, value in row.items() if name != "verdict_swapped"}
    names = ("system", "response")
    back = {f"{name}_{a}": row[f"{name}_{b}"] for name in names for a, b in ("ab", "ba")}
    return [wide, wide | back | {"verdict": {"a": "b", "b": "a"}[row["verdict_swapped"]]}]


def one_flip():
    steady = [row | {"verdict_swapped": row["verdict"]} for row in rows(12)]
    steady[5] |= {"verdict": "a", "verdict_swapped": "b"}
    return steady


@pytest.mark.parametrize("table", [one_flip(), [r for row in one_flip() for r in long_layout(row)]])
def test_a_flipped_pair_is_shown_with_both_of_its_calls(table):
    html = judgebias.audit(table).to_html()
    assert all(text in html for text in ("Question 5?", "GOOD answer 5.", "Thinking about 5."))
    assert "Question 4?" not in html
    for system in ("zephyr-x", "quokka-y"):
        assert f"With {system} shown first</p><h4>Picked {system}</h4>" in html


def test_a_report_outlives_its_source(tmp_path):
    result = judgebias.audit(write_csv(tmp_path / "gone.csv", one_flip()))
    (tmp_path / "gone.csv").unlink()
    assert "What was found" in result.to_html()


def test_a_pooled_flip_claims_no_direction():
    pooled = [
        {name: row[name] for name in row if name != "verdict_swapped"}
        | {"verdict": "tie" if n == 5 else row["verdict"], "inconsistent": n == 5}
        for n, row in enumerate(rows(12))
    ]
    html = judgebias.audit(pooled, order="pooled").to_html()
    assert "GOOD answer 5." in html
    assert "shown first</p>" not in html


@pytest.mark.parametrize("command", ["audit", "compare"])
def test_without_examples_no_text_is_left_even_in_slices(command):
    result = getattr(judgebias, command)(rows(12), by="prompt")
    texts = ("Question ", "GOOD", "POOR", "Thinking about")
    assert all(text in result.to_html() for text in texts)
    assert not any(text in result.to_html(examples=False) for text in texts)


def test_a_huge_result_is_cut_to_a_megabyte_and_says_so():
    name = '"&<' * 2000
    audit = records.audit(name)
    findings = [replace(it, judge=f"{n}{name}") for n in range(150) for it in audit.findings]
    huge = replace(
        audit,
        findings=tuple(findings),
        judges=tuple(replace(audit.judges[0], judge=f"{n}{name}") for n in range(150)),
        slices=tuple(SliceFindings(slice=f"{n}", findings=audit.findings) for n in range(500)),
        warnings=(name,) * 500,
    )
    html = page(huge)
    assert len(html.encode()) < 1_000_000
    assert "to_dict()" in html


def test_the_first_screen_leads_from_the_judges_rate_to_the_one_that_decides():
    def figures_of(*decides):
        steps = zip(records.comparison().steps, decides, strict=True)
        html = page(records.comparison(steps=tuple(replace(s, decides=d) for s, d in steps)))
        return re.findall(r"<p><b>([\d.% to]+)</b>", html)

    assert figures_of(False, False, True) == ["62.0%", "52.0%"]
    assert figures_of(False, True, False) == []  # Nothing was corrected.
    assert figures_of(False, False, False) == []


def test_half_a_surrogate_pair_can_be_written():
    assert b"conclusion" in page(records.comparison("x\ud83d")).encode()


def test_a_result_without_a_report_shows_as_its_text():
    assert ODD in unescape(page(records.plan(ODD)).replace("\n", " "))


def test_the_steps_figure_draws_the_steps():
    result = records.comparison()
    (axes,) = figures(result)["steps"].axes
    drawn = [tuple(line.get_xdata()) for line in axes.lines]
    assert all(step.ci in drawn and (step.estimate,) in drawn for step in result.steps)
    assert (0.5, 0.5) in drawn


@pytest.mark.parametrize("make", [records.audit, records.comparison, records.ranking])
def test_figures_do_not_set_names_as_mathematics(make):
    from matplotlib import rc_context

    saved = io.StringIO()
    with rc_context({"svg.fonttype": "none"}):
        for figure in figures(make("$x^$ <b>")).values():
            figure.savefig(saved, format="svg")
    assert "$x^$ &lt;b&gt;</text>" in saved.getvalue()
