import os
import socket

import pytest

from tests.recipes.quiz import save


@pytest.fixture(params=["model", "score", "harm"])
def saved(request, server):
    """A model that passes or fails, a score, and a score of harm with a pass mark."""
    return save(request.param, server)


@pytest.fixture
def offline(tmp_path):
    """An environment without keys, whose proxy refuses whatever a tool sends in spite of its
    switches. promptfoo does send one event to say that its telemetry is off."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path),
            "http_proxy": proxy,
            "https_proxy": proxy,
            "no_proxy": "127.0.0.1",
        }
