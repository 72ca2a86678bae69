"""The command line in a real process that starts at once, as a fork of one that has loaded it."""

import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager
from multiprocessing.connection import Connection

_COMMANDS = ("audit", "compare", "estimate", "improve", "label", "overview", "run", "validate")
_LOADED = [
    *(f"judgebias.commands.{name}.command" for name in _COMMANDS),
    "judgebias.cli.analysis",
    "openai",
    "pandas",
    "pytest",  # Each child imports the parent's script.
    "scipy.special",
]


class Forked(multiprocessing.context.ForkServerProcess):
    """Its streams are file descriptors, and a terminal becomes its own, so that Ctrl-C works."""

    def __init__(self, words, streams, environment):
        super().__init__()
        self._words, self._environment = words, environment
        self._streams = [Connection(os.dup(stream)) for stream in streams]  # These can be sent.

    def start(self):
        super().start()
        for stream in self._streams:
            stream.close()

    def run(self):
        from judgebias.cli import main

        os.environ.clear()
        os.environ.update(self._environment)
        # A suite that runs in the background hands down a Ctrl-C that is ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for number, name in enumerate(["stdin", "stdout", "stderr"]):
            os.dup2(self._streams[number].fileno(), number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r", 1, "utf-8"))
        if os.isatty(0):
            os.login_tty(os.dup(0))
        sys.exit(main(self._words))

    def press_ctrl_c(self):
        os.kill(self.pid, signal.SIGINT)

    def wait(self):
        """The exit status."""
        self.join(60)
        assert not self.is_alive(), "waited in vain"
        return self.exitcode


@contextmanager
def forked(words, stdin=None, stdout=None, stderr=None, **environment):
    """`judgebias WORDS`, which is killed if it is still running at the end."""
    multiprocessing.set_forkserver_preload(_LOADED)
    with open(os.devnull, "r+") as nothing:  # noqa: PTH123
        streams = [(stream or nothing).fileno() for stream in (stdin, stdout, stderr)]
        process = Forked([*map(str, words)], streams, os.environ | environment)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()
