"""`label --serve` in a thread or a process of a test's own, and simulated raters over HTTP."""

import http.client
import json
import re
import threading
import time
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

import judgebias
from tests.forked import forked

ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/\w+/")
SYSTEMS = {"system": "zephyr-x", "baseline": "quokka-y"}


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def request(url, body=None, **headers):
    """The status, the headers and the text."""
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", parts.path, data, headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


class Rater:
    """Prefers, or passes, what is marked GOOD."""

    def __init__(self, url, name="Ann"):
        self.url = url
        self.me = {"rater": name, "edition": re.search(r'"edition": "(\w+)"', request(url)[2])[1]}
        self.send()

    def send(self, **cast):
        status, _, text = request(self.url + "vote", self.me | cast)
        assert status == 200, status
        self.view = json.loads(text)

    @property
    def place(self):
        return self.view["steps"][0]["place"]

    @property
    def step(self):
        return {"keys": self.view["unit"]["keys"], "number": self.view["number"]}

    def vote(self, vote=None):
        sides = self.view["unit"]["sides"]
        words = ("right", "left") if len(sides) == 2 else ("fail", "pass")
        self.send(**self.step, vote=vote or words["GOOD" in sides[0][-1]["text"]])

    def undo(self):
        self.send(keys=self.view["last"]["keys"], number=self.view["last"]["number"], vote="undone")

    def finish(self, pause=0.0):
        with suppress(ConnectionError):  # It may have ended between two votes.
            while not self.view.get("finished"):
                self.vote()
                time.sleep(pause)


class Served:
    """`label` in a thread, which someone has to vote to its end."""

    def __init__(self, source, call=lambda steps: steps(), **options):
        self.said, self.outcome = [], Future()

        def steps():
            return judgebias.label(source, serve=True, progress=self.said.append, **options)

        def run():
            try:
                self.outcome.set_result(call(steps))
            except BaseException as error:
                self.outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()

    @property
    def url(self):
        def printed():
            assert not self.outcome.done(), self.outcome.result()
            return ADDRESS.search("\n".join(self.said))

        return until(printed)[0]

    def result(self):
        return self.outcome.result(60)


@contextmanager
def process(folder, *arguments):
    """The command, with its `url` and the files `out` and `err` that it prints to."""
    out, err = (folder / f"{name}-{time.monotonic_ns()}.txt" for name in ("out", "err"))
    with (
        out.open("w") as stdout,
        err.open("w") as stderr,
        forked(["label", "--serve", *arguments], None, stdout, stderr, BROWSER="true") as running,
    ):
        until(lambda: not running.is_alive() or ADDRESS.search(err.read_text()))
        found = ADDRESS.search(err.read_text())
        assert found, err.read_text()
        running.url, running.out, running.err = found[0], out, err
        yield running
