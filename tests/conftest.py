import contextlib
import gc
import os
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from judgebias.judge import caller
from tests.judge.loopback import Loopback

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# At the usual 700, the collector takes a twentieth of the run, looking through what was imported.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, tmp_path_factory):
    """No key of the developer's, no cache or stopped run of another test's, and no long waits."""
    for vendor in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "AUTH_TOKEN", "BASE_URL"):
            monkeypatch.delenv(f"{vendor}_{name}", raising=False)
    # Every server is on loopback, and each new client would take 30 ms to load the certificates.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / uuid.uuid4().hex))
    monkeypatch.setattr(caller, "FIRST_WAIT", 0.001)


@pytest.fixture
def server():
    with Loopback() as running:
        yield running


@pytest.fixture(scope="session")
def data():
    """The folder of real data. CI must have it; anyone else may not."""
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("JUDGEBIAS_DATA", default)).resolve()
    if not folder.is_dir():
        reason = f"no real data in {folder}; set JUDGEBIAS_DATA"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder


@pytest.fixture(scope="session")
def after_demo(tmp_path_factory):
    """A folder in which `judgebias demo` was run. Copy it before writing there."""
    from judgebias.cli import main

    folder = tmp_path_factory.mktemp("demo")
    with contextlib.chdir(folder):
        assert main(["demo"]) == 0
    return folder
