import os

import pytest

from tests.browser import chromium


# Not for the whole session: Playwright holds the thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    if chromium.find() is None:
        reason = "no browser: install Chromium and put `chromium` on PATH to run these tests"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    with chromium.launch() as started:
        yield started


@pytest.fixture(scope="module")
def shared_tab(browser):
    """A tab and its faults. One serves a module, since a new one costs more than most tests."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: it.url.startswith(("file:", "blob:")) or faults.append(it.url))
    return page, faults


@pytest.fixture
def tab(shared_tab):
    """An empty tab. The test fails if its page errs, opens a dialog or asks for anything remote."""
    page, faults = shared_tab
    faults.clear()
    page.set_viewport_size({"width": 1280, "height": 720})
    yield page
    if page.url.startswith("file:"):
        page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    assert faults == []
