import io
from dataclasses import replace

import pytest
from pypdf import PdfReader

import judgebias
from judgebias.workflow.pages import page
from tests.labelled import ODD
from tests.report import records

# Elements that stick out of the page, and words of a chart that lie on each other.
MISPLACED = """() => {
  const box = (element) => element.getBoundingClientRect();
  const shown = (what, root) => [...root.querySelectorAll(what)].filter((it) => box(it).width);
  const faults = shown("article *", document)
    .filter((it) => box(it).left < 0 || box(it).right > innerWidth + 0.5);
  for (const line of document.querySelectorAll(".line")) {
    const words = shown(".label, .value, .chip, .ticks span", line);
    for (const one of words) for (const other of words) {
      const [a, b] = [box(one), box(other)];
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (one !== other && across > 0 && down > 1) faults.push(one);
    }
  }
  return faults.map((it) => it.outerHTML.slice(0, 120));
}"""


def probing(text):
    def judge(first, second):
        return "first" if len(first) > len(second) else "second"

    rows = [{"prompt": f"{text} {n}", "response_a": text, "response_b": text} for n in range(20)]
    return replace(judgebias.probe(rows, judge, probes="verbosity"), headline=text, judge=text)


def assert_fits(tab):
    tab.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    for width in (1280, 700, 360):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(MISPLACED) == []


@pytest.mark.slow
@pytest.mark.parametrize("make", [records.audit, records.comparison, records.ranking, probing])
def test_a_users_markup_shows_as_text(tab, tmp_path, make):
    (tmp_path / "report.html").write_bytes(page(make(ODD), command=f"judgebias {ODD}").encode())
    tab.goto((tmp_path / "report.html").as_uri())
    assert ODD in tab.inner_text("h1")
    assert ODD in tab.inner_text(".methods")
    assert tab.locator("script, #x").count() == 0
    assert_fits(tab)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "file", "options"),
    [
        ("audit", "vicuna80/verdicts.parquet", {}),
        ("audit", "hanna/scores.csv", {}),
        ("compare", "vicuna80/verdicts.parquet", {"system": "claude", "baseline": "gpt4"}),
        ("rank", "vicuna80/verdicts.parquet", {}),
    ],
)
def test_reports_on_real_data_fit_every_width(tab, tmp_path, data, command, file, options):
    result = getattr(judgebias, command)(data / file, html=tmp_path / "report.html", **options)
    tab.goto((tmp_path / "report.html").as_uri())
    assert tab.text_content("h1") == result.headline.replace("`", "")
    assert_fits(tab)


@pytest.mark.slow
def test_a_table_of_many_judges_with_long_names_fits_the_screen_and_the_paper(tab):
    judges = [f"vendor/a-model-with-a-very-long-name-{n}-20250219" for n in range(6)]
    rows = [
        {"item": n, "judge": judge, "topic": "ab"[n % 2], "human": n % 3 > 0, "score": n % 5 > 0}
        for judge in judges
        for n in range(60)
    ]
    tab.set_content(judgebias.validate(rows, by="topic").to_html())
    assert set(judges) <= set(tab.locator("th").all_text_contents())
    assert_fits(tab)  # A4 is about 700 wide.


@pytest.mark.slow
def test_marks_stand_where_the_axis_says(tab):
    tab.set_content(page(records.comparison()))

    def middle(selector):
        box = tab.locator(f"header {selector}").first.bounding_box()
        return box["x"] + box["width"] / 2

    fifty, seventy = (middle(f".ticks span:text-is('{tick}%')") for tick in (50, 70))
    assert 50 + 20 * (middle(".dot") - fifty) / (seventy - fifty) == pytest.approx(71, abs=0.1)
    assert middle(".ticks b") == pytest.approx(fifty, abs=1)


@pytest.mark.slow
def test_a_report_styles_nothing_of_the_notebook_around_it(tab):
    tab.set_content("<h1>Notes</h1><p class='quiet line dot'><code>x</code></p><div id=out></div>")
    styles = """() => [...document.querySelectorAll("html, body, body > :is(h1, p), body > p *")]
        .map(getComputedStyle)
        .map((it) => [it.font, it.color, it.margin, it.padding, it.background, it.boxSizing])"""
    before = tab.evaluate(styles)
    tab.evaluate("(html) => (out.innerHTML = html)", page(records.audit()))
    assert tab.is_visible("#out .dot")
    assert tab.evaluate(styles) == before


LEFT_OF = """([selector, words]) => {
  const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return words.map((word) => {
    const node = nodes.find((it) => it.data.includes(word));
    const range = new Range();
    range.setStart(node, node.data.indexOf(word));
    range.setEnd(node, node.data.indexOf(word) + word.length);
    return range.getBoundingClientRect().left;
  });
}"""


@pytest.mark.slow
@pytest.mark.parametrize("where", ["h1", ".example:not([open]) summary", ".example .verbatim"])
def test_arabic_with_a_latin_word_reads_from_right_to_left(tab, where):
    words = ["نموذج", "Python", "جديد"]
    text = " ".join(words)
    row = {"prompt": text, "response_a": "x", "response_b": "y", "system_a": text, "system_b": "o"}
    rows = [row | {"item": n, "verdict": "a", "verdict_swapped": "ab"[n < 3]} for n in range(20)]
    tab.set_viewport_size({"width": 1280, "height": 800})
    result = judgebias.compare(rows, system=text, baseline="o", swapped_labels="column")
    tab.set_content(page(result._of(replace(result, headline=f"{text} wins."), result._loaded)))
    first, second, third = tab.evaluate(LEFT_OF, [where, words])
    assert first > second > third


@pytest.mark.slow
def test_a_chart_that_runs_over_a_printed_page_repeats_its_axis(tab):
    ranking = records.ranking()
    tab.set_content(page(replace(ranking, systems=ranking.systems[:1] * 20)))
    tab.evaluate("document.querySelector('header .ticks b').textContent = 'AXIS'")
    pages = PdfReader(io.BytesIO(tab.pdf(format="A6"))).pages
    assert all("AXIS" in one.extract_text() for one in pages[:2])
