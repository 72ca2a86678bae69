"""`label --serve` from the command line to its exit status, with raters in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.labelled import read_csv, rows, scores, write_csv
from tests.served import process

pytestmark = pytest.mark.slow
VOTES = Path("votes.csv")


@pytest.fixture
def rater(browser):
    """A tab in a browser of its own. The test fails if its page errs or asks another server."""
    contexts, faults = [], []

    def enter(url, name):
        contexts.append(browser.new_context())
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda it: it.url.startswith(url) or faults.append(it.url))
        page.goto(url)
        page.keyboard.type(name + "\n")
        page.wait_for_selector("#left .passage")
        return page

    yield enter
    for context in contexts:
        context.close()
    assert faults == []


def vote_well(page):
    """False once the page says that the work is done."""
    if page.is_visible("#done"):
        return False
    shown = page.text_content("#left")
    page.keyboard.press("ArrowLeft" if "GOOD" in shown else "ArrowRight")
    page.wait_for_function(
        "shown => !byId('done').hidden || byId('left').textContent !== shown", arg=shown
    )
    return True


def test_one_command_passes_the_gate_across_a_kill_and_with_two_raters(rater, tmp_path):
    table = write_csv(tmp_path / "verdicts.csv", rows(600))
    command = (tmp_path, table, "--require", "0.5", "--system", "zephyr-x")
    with process(*command) as server:
        ann, bo = rater(server.url, "Ann"), rater(server.url, "Bo")
        for page in [ann, bo] * 6:
            vote_well(page)
        server.kill()
        server.wait()
    assert len(read_csv(VOTES)) == 12

    reading = ann.text_content("#left")
    ann.keyboard.press("t")
    expect(ann.locator("#trouble")).to_contain_text("Your last vote was not saved")
    expect(bo.locator("#trouble")).to_contain_text("does not answer")
    assert ann.text_content("#left") == reading

    with process(*command) as again:
        assert again.url == server.url
        expect(bo.locator("#trouble")).to_be_hidden()
        idle = rater(again.url, "Cy")
        while vote_well(ann) and vote_well(bo):
            assert "%" not in ann.inner_text("body")
        assert again.wait() == 0
    for page in (ann, bo, idle):
        expect(page.locator("#done")).to_be_visible()
    assert "Gate passed" in again.out.read_text()
    votes = read_csv(VOTES)
    assert {row["rater"] for row in votes} == {"Ann", "Bo"}
    assert 30 <= len(votes) < 200 and "tie" not in {row["better"] for row in votes}


def test_undo_a_reload_and_a_new_rubric(rater, tmp_path):
    table = write_csv(tmp_path / "grades.csv", scores())
    with process(tmp_path, table, "--sample", "3") as server:
        page = rater(server.url, "Ann")
        first = page.text_content("#left")
        for key, count in [("p", 1), ("u", 0), ("r", 1)]:
            page.keyboard.press(key)
            expect(page.locator("#count")).to_have_text(f"{count} of 3 done")
        page.reload()
        page.click("#undo")
        expect(page.locator("#undone")).to_contain_text("Pass")
        assert page.text_content("#left") == first
    with process(tmp_path, table, "--sample", "1", "--rubric", "Be hard.") as server:
        expect(page.locator("#reminder p")).to_have_text("Be hard.")
        page.click("[data-vote=fail]")
        assert server.wait() == 0
        expect(page.locator("#done")).to_be_visible()
    assert [row["grade"] for row in read_csv(VOTES)] == ["pass", "undone", "pass", "undone", "fail"]
