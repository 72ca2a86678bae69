import os
import re
import shlex
import shutil

import pytest

import judgebias
from judgebias.cli import main
from judgebias.model.text import written
from judgebias.workflow.loading import load
from tests.browser import tabs
from tests.labelled import ODD, agent, conversations, read_csv, rows, scores, sheet_of, write_csv
from tests.released.runs import STORED

pytestmark = pytest.mark.slow
SYSTEMS = {"system": "zephyr-x", "baseline": "quokka-y"}
CODE = (
    "```python\ndef total(prices):\n    return sum(price * units for price, units in prices)\n```"
)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def shared_tab(request, tmp_path_factory):
    """One serves all tests, since a new one costs more than most of them."""
    if request.param == "chromium":
        context = request.getfixturevalue("browser").new_context(offline=True, has_touch=True)
        yield tabs.ChromiumTab(context, None, [])
        return
    if tabs.find_firefox() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Firefox on PATH")
    with tabs.launch_firefox(tmp_path_factory.mktemp("profile")) as firefox:
        yield tabs.FirefoxTab(firefox, None)


@pytest.fixture
def tab(shared_tab, tmp_path):
    """It remembers nothing and saves to the current folder. The test fails if its page errs."""
    shared_tab.downloads = tmp_path
    shared_tab.faults.clear()
    shared_tab.resize(1280, 720)
    yield shared_tab
    shared_tab.js("localStorage.clear()")
    assert shared_tab.faults == []


def start(tab, source, rater="Ann", **options):
    judgebias.label(source, **options)
    enter(tab, rater)


def enter(tab, rater, page="labelling.html"):
    tab.open(tab.downloads / page)
    tab.type(rater + "\n")


def done(tab):
    return int(tab.text("#count").split()[0])


def vote_well(tab, times):
    for _ in range(times):
        tab.press("ArrowLeft" if "GOOD" in tab.text("#left") else "2")


def calibrated(table, reference):
    result = judgebias.compare(table, reference=reference, **SYSTEMS)
    return next(step for step in result.steps if step.name == "human_calibrated")


def test_votes_survive_a_reload_and_an_undone_vote_leaves_an_earlier_file(tab):
    records = rows(60)
    start(tab, records)
    vote_well(tab, 20)
    tab.reload()
    assert tab.text("#count") == "20 of 60 done"
    vote_well(tab, 15)
    assert len(read_csv(tab.save())) == 35
    tab.type("uuuuu")
    tab.save()

    units = sheet_of(tab.downloads / "labelling.html")["units"]
    asked = {unit["shared"][0]["text"] for unit in units[:30]}
    typed_in = [
        row | {"human": ("a" if "GOOD" in row["response_a"] else "b") * (row["prompt"] in asked)}
        for row in records
    ]
    expected, saved = calibrated(typed_in, None), calibrated(records, "votes-*.csv")
    assert saved.details["labels"] == 30
    assert (saved.estimate, *saved.ci) == pytest.approx((expected.estimate, *expected.ci))


def test_single_responses_are_graded_saved_and_correct_the_pass_rate(tab):
    records = scores(400)
    start(tab, records, sample=40, labels_chosen="by_verdict", show="context")
    assert "Facts on" in tab.text("#shared")
    for _ in range(40):
        tab.press("p" if "GOOD" in tab.text("#left") else "f")
    assert tab.box("#done")["height"] > 0
    (system,) = judgebias.estimate(records, reference=tab.save()).systems
    judged, corrected = system.steps
    # Half of the votes are on the judge's rare fails, so their plain mean is near 0.4.
    assert (judged.estimate, corrected.name) == (0.9, "human_calibrated")
    assert corrected.ci[0] < 0.75 < corrected.ci[1] and corrected.ci[0] > 0.45
    passes = sum(row["grade"] == "pass" for row in read_csv(tab.downloads / "votes-ann.csv"))
    assert corrected.estimate == pytest.approx(0.9 * passes / 20, abs=0.02)


def test_each_criterion_is_graded_in_turn(tab):
    records = [
        row | {"metric": metric, "score": 1 + number % top}
        for metric, top in [("clarity", 5), ("=safe", 10)]
        for number, row in enumerate(scores(12))
    ]
    start(tab, records)
    tab.type("0")
    assert (done(tab), tab.text("[aria-current]")) == (0, "clarity")
    tab.type("9")  # not on this criterion's scale
    tab.click("[data-vote='2']")
    tab.type("74u5")
    assert done(tab) == 2
    references = load(records, reference=tab.save()).references
    given = {one.reading.metric: sorted(one.call.value) for one in references}
    assert given == {"=safe": [7, 10], "clarity": [2, 5]}


def test_a_second_turn_shows_the_whole_conversation_on_each_side(tab):
    start(tab, conversations())
    for side in ("#left", "#right"):
        texts = tab.on(side, "[...it.querySelectorAll('p')].map(p => p.textContent)")
        assert [text.split()[0] for text in texts] == ["Ask", "First", "Again", "Second"]
        assert tab.text(f"{side} .judged p").startswith("Second")
    assert tab.box("#left .judged")["top"] == tab.box("#right .judged")["top"]


def test_the_command_that_compare_prints_carries_on_with_the_same_rubric(tab):
    table = write_csv(tab.downloads / "verdicts.csv", rows(3000))
    start(tab, table, sample=40, rubric="Prefer <short> answers.", seed=7)
    vote_well(tab, 40)
    result = judgebias.compare(table, reference=tab.save(), require=0.735, **SYSTEMS)
    command = re.search("`judgebias (label .*?)`", written(result.next_step, "shell"))[1]
    assert main(shlex.split(command)) == 0
    tab.reload()
    assert (done(tab), tab.text("#reminder p")) == (40, "Prefer <short> answers.")
    assert tab.box("#unit")["height"] > 0


def test_votes_that_a_browser_holds_from_the_released_page_carry_over(tab):
    judgebias.label(STORED / "run.csv", sample=40, **SYSTEMS)
    tab.open(tab.downloads / "labelling.html")
    held = (STORED / "browser-storage.json").read_text()
    tab.js(f"Object.entries({held}).forEach(entry => localStorage.setItem(...entry))")
    tab.reload()
    tab.click("#known button")
    assert (tab.text("#switch"), done(tab)) == ("Rater 1", 36)
    released = read_csv(STORED / "votes.csv")
    names = released[0].keys() - {"judgebias_votes"}
    saved = [{name: row[name] for name in names} for row in read_csv(tab.save())]
    assert saved == [{name: row[name] for name in names} for row in released]


def test_a_released_page_hands_on_its_rubric_seed_and_votes(tab):
    shutil.copy(STORED / "page.html", "labelling.html")
    enter(tab, "Ann")
    tab.type("121")
    judgebias.label(STORED / "run.csv", sample=20)
    tab.reload()
    tab.click("#known button")
    assert (tab.text("#count"), tab.text("#reminder p")) == ("3 of 20 done", "Short & <true>.")


def test_saved_votes_carry_on_in_another_browser(tab):
    judgebias.label(STORED / "run.csv", sample=40)
    tab.open(tab.downloads / "labelling.html")
    tab.choose("#file", STORED / "pairs.csv")
    tabs.until(lambda: "no saved votes" in tab.text("#misfit"))
    assert tab.box("#misfit")["height"] > 0
    tab.choose("#file", STORED / "votes.csv")
    tabs.until(lambda: tab.text("#switch") == "Rater 1")
    assert done(tab) == 36


def test_nothing_changes_unseen_and_an_undo_can_be_redone(tab):
    start(tab, rows(9))
    tab.type("1t2")
    tab.click("#undo")
    tab.press(" ")
    tab.press("Shift", "ArrowRight")
    tab.js("getSelection().selectAllChildren(document.querySelector('#left'))")
    tab.press("ArrowLeft")
    tab.js("dispatchEvent(new KeyboardEvent('keydown', {key: '1', repeat: true}))")
    assert (done(tab), tab.box("#undone")["height"] > 0) == (2, True)
    tab.click("#undo", times=2, touch=True)
    tabs.until(lambda: done(tab) < 2)
    assert done(tab) == 1
    tab.press("r")
    tab.click("#redo")
    tab.click("[data-vote=left]", times=2)
    tab.press(" ")
    assert [row["better"] for row in read_csv(tab.save())] == ["left", "tie", "right", "left"]


def test_a_held_key_is_one_vote_and_a_click_in_code_leaves_the_arrows_to_vote(tab):
    wide = CODE.replace("prices)\n", "prices)" + " # and so on" * 30 + "\n")
    start(tab, [row | {"response_a": wide, "response_b": wide + "."} for row in rows(20)])
    tab.on("[data-vote=left]", "it.focus()")
    tab.hold("Enter", 12)
    assert done(tab) == 1
    tab.press("Enter")
    assert done(tab) == 2
    tab.click("pre")
    tab.press("ArrowRight")
    assert done(tab) == 3


@pytest.mark.parametrize(
    "again", [{}, {"system": "zephyr-x", "baseline": "old"}], ids=["bare", "as compare prints it"]
)
def test_a_larger_page_carries_on_without_the_first_ones_options(tab, again):
    records = scores(60) + scores(60, system="old")
    start(tab, records, sample=8, system="zephyr-x", rubric="Be fair.", seed=3)
    tab.type("pppfp")
    judgebias.label(records, sample=120 if again else 30, **again)
    tab.reload()
    assert (done(tab), tab.text("#reminder p"), tab.text("h1")[:8]) == (5, "Be fair.", "How good")


@pytest.mark.parametrize("make", [rows, scores])
def test_votes_stay_with_their_responses_when_the_table_grows_or_changes(tab, make):
    start(tab, make(6), out="labelling.html")
    first = tab.text("#shared p")
    tab.type("1pp1p1p1p1p1")
    assert done(tab) == 6
    saved = tab.save()
    text = "response" if make is scores else "response_a"
    later = [row | {text: "Changed."} if row["prompt"] == first else row for row in make(9)]
    judgebias.label(later, out="tuesday.html")
    enter(tab, "Ann", "tuesday.html")
    assert tab.text("#count") == "5 of 9 done"

    tab.js("localStorage.clear()")
    tab.click("#switch")
    tab.choose("#file", saved)
    tabs.until(lambda: tab.box("#desk")["height"])
    assert done(tab) == 5
    asked = tab.text("#shared p")
    tab.type("1pu")
    assert (done(tab), tab.text("#shared p")) == (5, asked)
    tab.type("1p" * 4)
    assert len(load(later, reference=tab.save()).reference) == 9


def test_an_agent_that_did_something_else_is_asked_afresh(tab):
    start(tab, agent(lambda item: "read", 4), scale="pass/fail")
    tab.type("pppp")
    saved = tab.save()
    judgebias.label(agent(lambda item: "erase" if item == 2 else "read", 4))
    tab.reload()
    assert done(tab) == 3
    tab.js("localStorage.clear()")
    tab.click("#switch")
    tab.choose("#file", saved)
    tabs.until(lambda: tab.box("#desk")["height"])
    assert done(tab) == 3


def test_the_same_answer_to_another_question_is_asked_afresh(tab):
    start(tab, scores(3))
    tab.type("ppp")
    judgebias.label([row | {"prompt": "Other?"} for row in scores(4)], out="other.html")
    enter(tab, "Ann", "other.html")
    assert done(tab) == 0


def test_saved_votes_that_do_not_fit_say_why(tab):
    start(tab, scores(30), seed=7)
    tab.type("ppp")
    saved = tab.save()
    pages = {
        "seed 7, and this page with the seed 8": (scores(30), {"seed": 8}),
        "another criterion or scale": (scores(30), {"seed": 7, "scale": "1-5"}),
        "another table or sample": (scores(30, system="old"), {"seed": 7}),
        "no votes on pairs": (rows(30), {"seed": 7}),
    }
    for number, (why, (records, options)) in enumerate(pages.items()):
        judgebias.label(records, out=f"{number}.html", **options)
        tab.open(tab.downloads / f"{number}.html")
        tab.choose("#file", saved)
        assert why in tabs.until(lambda: tab.text("#misfit"))


def test_of_two_saved_votes_the_later_stands_however_their_times_are_written(tab):
    start(tab, rows(3))
    tab.type("1")
    (vote,) = read_csv(tab.save())
    times = {"tie": "2026-01-01T09:30:00.000Z", "right": "2026-01-01T11:00:00+02:00"}
    both = [vote | {"rater": "Bo", "better": said, "time": time} for said, time in times.items()]
    tab.click("#switch")
    tab.choose("#file", write_csv(tab.downloads / "both.csv", both))
    tabs.until(lambda: tab.text("#switch") == "Bo")
    assert [row["better"] for row in read_csv(tab.save())] == ["tie"]


def test_a_visit_asks_who_is_there_and_a_tab_keeps_its_rater(tab):
    start(tab, rows(9), rater="Ann Marie")
    tab.type("111")
    other = tab.another()
    other.open(tab.downloads / "labelling.html")
    assert other.box("#desk")["height"] == 0
    other.type("Ann-Marie\n")
    other.js("dispatchEvent(new KeyboardEvent('keydown', {key: '\u0435', code: 'KeyT'}))")
    hers = other.save()
    other.close()
    tab.reload()
    assert (tab.text("#switch"), done(tab)) == ("Ann Marie", 3)
    assert [(row["rater"], row["better"]) for row in read_csv(hers)] == [("Ann-Marie", "tie")]
    assert tab.save().name == "votes-ann-marie.csv" != hers.name
    tab.click("#switch")
    tab.type("ann-marie\n")
    assert done(tab) == 1


@pytest.mark.parametrize("width", [320, 390])
def test_the_page_is_usable_on_a_phone(tab, width):
    long = CODE + "\n\nA line that goes on. " * 60
    tab.resize(width, 640)
    records = [row | {"response_a": long, "response_b": long + "."} for row in rows(200)]
    start(tab, records, rater="Ann Marie")
    tab.type("1")
    assert tab.js("document.documentElement.scrollWidth") <= width
    lines = tab.on("pre", "it.clientHeight / parseFloat(getComputedStyle(it).lineHeight)")
    assert lines < 6  # four lines and the padding
    tab.js("scrollBy(0, document.querySelector('#right').getBoundingClientRect().top + 300)")
    for part in ("#switch", "progress", "#undo", ".save", "section + section h2", "[data-vote]"):
        box = tab.box(part)
        assert box["width"] > 60 and box["right"] <= width and tab.centre(part), part
    assert tab.on("#switch", "it.scrollWidth <= it.clientWidth")


def test_markup_shows_as_text_and_a_formula_is_saved_as_text(tab):
    records = [row | dict.fromkeys(["prompt", "response_a", "response_b"], ODD) for row in rows(3)]
    start(tab, records, rater='=1,"x"<b>', rubric=ODD)
    for part in ("#shared p", "#left", "#right", "#reminder p"):
        assert tab.text(part) == ODD
    tab.click("[data-vote=tie]")
    (vote,) = read_csv(tab.save())
    assert (vote["rater"], vote["better"]) == ('\'=1,"x"<b>', "tie")


def test_without_storage_the_page_warns_and_still_works(tab):
    start(tab, rows(5))
    tab.js("void (Storage.prototype.setItem = () => { throw new Error('full'); })")
    vote_well(tab, 2)
    assert tab.box("#no-storage")["height"] > 0
    assert len(read_csv(tab.save())) == 2
