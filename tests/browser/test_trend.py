import pytest

import judgebias
from tests.browser.test_reports import assert_fits
from tests.commands.trend.histories import GOOD, LENIENT, SEEN_FALL, day, history
from tests.labelled import ODD

pytestmark = pytest.mark.slow

ON_EACH_OTHER = """() => {
  const boxes = [...document.querySelectorAll(".periods span, .flag")]
    .map((it) => it.getBoundingClientRect())
    .filter((it) => it.width);
  return boxes.filter((a) => boxes.some((b) => a !== b
    && Math.min(a.right, b.right) > Math.max(a.left, b.left)
    && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top))).length;
}"""
DOTS = """() => {
  const path = document.querySelector(".main-dots");
  return [...path.getAttribute("d").matchAll(/M(\\S+) ([\\d.]+)/g)]
    .map(([, x, y]) => new DOMPoint(x, y).matrixTransform(path.getScreenCTM()))
    .map((it) => [it.x, it.y]);
}"""


@pytest.mark.parametrize(
    ("size", "name"), [(2, lambda n: f"{n}{ODD}{n}"), (10, "v{}".format), (52, day)]
)
def test_a_timeline_fits_every_width_and_keeps_names_as_text(tab, size, name):
    worlds = [GOOD] * (size // 2) + [SEEN_FALL] + [LENIENT] * (size // 2 - 1)
    rows = history(worlds, 150, 300, name=name, metric=ODD)
    tab.set_content(judgebias.trend(rows, over="release", require=0.8).to_html())
    assert ODD in tab.inner_text(".timeline h3")
    assert tab.locator("script, #x").count() == 0
    assert_fits(tab)
    for width in (1280, 930, 600, 360):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(ON_EACH_OTHER) == 0


def test_points_and_flags_stand_where_the_axes_say(tab):
    result = judgebias.trend(history([GOOD] * 3 + [SEEN_FALL] * 2), over="release")
    tab.set_content(result.to_html())

    def middle(selector):
        box = tab.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    sixty, eighty = (middle(f".level span:text-is('{tick}%')")[1] for tick in (60, 80))
    for one, (x, y) in zip(result.periods, tab.evaluate(DOTS), strict=True):
        rate = 0.6 + 0.2 * (y - sixty) / (eighty - sixty)
        assert rate == pytest.approx(one.steps[-1].estimate, abs=0.005)
        assert x == pytest.approx(middle(f".wide span:text-is('{one.period}')")[0], abs=1)
    assert middle(".frame u")[0] == pytest.approx(middle(".wide span:text-is('v4')")[0], abs=1)
