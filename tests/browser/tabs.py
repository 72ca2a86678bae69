"""One way to work a tab in Chromium, through Playwright, and in Firefox, over WebDriver BiDi.

Playwright drives only a Firefox of its own build, which a system's packages do not hold.
"""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.served import until


class Tab:
    def on(self, selector, expression):
        return self.js(f"(it => {expression})(document.querySelector({json.dumps(selector)}))")

    def text(self, selector):
        return self.on(selector, "it.textContent")

    def box(self, selector):
        return self.on(selector, "it.getBoundingClientRect().toJSON()")

    def centre(self, selector):
        """Where a person would press it. Nothing else may lie over it there."""
        box = self.box(selector)
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        assert self.on(selector, f"it.contains(document.elementFromPoint({x}, {y}))"), selector
        return x, y

    def type(self, text):
        for key in text:
            self.press("Enter" if key == "\n" else key)


class ChromiumTab(Tab):
    def __init__(self, context, downloads, faults):
        self.context, self.downloads, self.faults = context, downloads, faults
        self.page = page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda it: it.url.startswith(("file:", "blob:")) or faults.append(it))

    def another(self):
        return ChromiumTab(self.context, self.downloads, self.faults)

    def close(self):
        self.page.close()

    def open(self, path):
        self.page.goto(path.as_uri())

    def reload(self):
        self.page.reload()

    def hold(self, key, times):
        for _ in range(times):
            self.page.keyboard.down(key)
        self.page.keyboard.up(key)

    def js(self, expression):
        return self.page.evaluate(expression)

    def press(self, *keys):
        self.page.keyboard.press("+".join(keys))

    def click(self, selector, times=1, touch=False):
        x, y = self.centre(selector)
        if not touch:
            return self.page.mouse.click(x, y, click_count=times)
        session, now = self.context.new_cdp_session(self.page), time.time()
        for number, points in enumerate([[{"x": x, "y": y}], []] * times):
            # With their times stated, a busy machine cannot pull the taps apart.
            touch = {"touchPoints": points, "timestamp": now + number * 0.05}
            kind = "touchStart" if points else "touchEnd"
            session.send("Input.dispatchTouchEvent", touch | {"type": kind})

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def choose(self, selector, path):
        self.page.set_input_files(selector, path)

    def save(self):
        with self.page.expect_download() as download:
            self.press("s")
        name = download.value.suggested_filename
        path = self.downloads / name
        path = path.with_stem(f"{path.stem} (1)") if path.exists() else path
        download.value.save_as(path)
        return path


_KEYS = {"Enter": "\ue007", "Shift": "\ue008", "ArrowLeft": "\ue012", "ArrowRight": "\ue014"}


class FirefoxTab(Tab):
    def __init__(self, firefox, downloads):
        self.firefox, self.downloads, self.faults = firefox, downloads, firefox.faults
        self.context = firefox.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        return self.firefox.send(method, context=self.context, **params)

    def another(self):
        return FirefoxTab(self.firefox, self.downloads)

    def close(self):
        self.send("browsingContext.close")

    def open(self, path):
        self.send("browsingContext.navigate", url=path.as_uri(), wait="complete")

    def reload(self):
        self.send("browsingContext.activate")
        self.send("browsingContext.reload", wait="complete")

    def _evaluate(self, expression):
        target = {"context": self.context}
        reply = self.firefox.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return reply["result"]

    def js(self, expression):
        return json.loads(self._evaluate(f"JSON.stringify(({expression}) ?? null)")["value"])

    def press(self, *keys):
        strokes = [("keyDown", key) for key in keys] + [("keyUp", key) for key in keys[::-1]]
        actions = [{"type": kind, "value": _KEYS.get(key, key)} for kind, key in strokes]
        self.send("input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}])

    def hold(self, key, times):
        kinds = ["keyDown"] * times + ["keyUp"]
        actions = [{"type": kind, "value": _KEYS.get(key, key)} for kind in kinds]
        self.send("input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}])

    def click(self, selector, times=1, touch=False):
        x, y = self.centre(selector)
        move = {"type": "pointerMove", "x": x, "y": y, "duration": 0}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        kind = "touch" if touch else "mouse"
        pointer = {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}}
        self.send("input.performActions", actions=[pointer | {"actions": [move, *press * times]}])
        self.send("input.releaseActions")

    def resize(self, width, height):
        self.send("browsingContext.setViewport", viewport={"width": width, "height": height})

    def choose(self, selector, path):
        element = self._evaluate(f"document.querySelector({json.dumps(selector)})")
        self.send("input.setFiles", element={"sharedId": element["sharedId"]}, files=[str(path)])

    def save(self):
        # Not every Firefox can be told where to save, so the file is moved from its own folder.
        self.press("s")
        arrived = lambda: self.firefox.downloads.glob("votes-*.csv")  # noqa: E731
        saved = until(lambda: next((path for path in arrived() if path.stat().st_size), None))
        names = (f"{saved.stem}({again}).csv" if again else saved.name for again in count())
        return saved.rename(next(p for name in names if not (p := self.downloads / name).exists()))


class Firefox:
    def __init__(self, socket, downloads):
        self.downloads = downloads
        self.socket, self.ids, self.faults = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=60)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


_PREFERENCES = {
    "network.dns.disabled": True,  # so that it cannot call home
    "network.proxy.type": 0,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.folderList": 2,  # the folder in browser.download.dir
}


@contextmanager
def launch_firefox(profile):
    (downloads := profile / "downloads").mkdir()
    preferences = _PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [find_firefox(), "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "output.txt"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            address = until(lambda: re.search(r"ws://127\.0\.0\.1:\d+", log.read_text()))[0]
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket, downloads)
        finally:
            process.terminate()
