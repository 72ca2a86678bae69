import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

from judgebias import demo

COMMIT = "c" * 40


def votes(*winners):
    def conversation(answer):
        return [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": answer}]

    return pd.DataFrame(
        {
            "question_id": question,
            "turn": 1,
            "model_a": "gpt-4",
            "model_b": "other",
            "winner": winner,
            "conversation_a": conversation("At length."),
            "conversation_b": conversation("No."),
        }
        for question, winner in enumerate(winners)
    ).to_parquet()


FILES = {
    "README.md": b"A card.",
    "data/gpt4_pair-00000-of-00001-0a.parquet": votes(*["model_a"] * 3, "tie (inconsistent)"),
    "data/human-00000-of-00001-1b.parquet": votes("model_a", "model_b", "tie", "model_a"),
}


class Hub(BaseHTTPRequestHandler):
    """The three requests that a snapshot takes: the revision, its tree, and each file."""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        path, body = self.path.partition("?")[0], None
        if path.startswith(f"/api/datasets/{demo.DATASET}/tree/"):
            tree = [
                {"type": "file", "path": name, "size": len(data), "oid": digest(data)}
                for name, data in FILES.items()
            ]
            body = json.dumps(tree).encode()
        elif path.startswith(f"/api/datasets/{demo.DATASET}"):
            siblings = [{"rfilename": name} for name in FILES]
            body = json.dumps({"id": demo.DATASET, "sha": COMMIT, "siblings": siblings}).encode()
        elif path.startswith(f"/datasets/{demo.DATASET}/resolve/"):
            body = FILES.get(path.partition(f"{COMMIT}/")[2])
        self.send_response(404 if body is None else 200)
        body = body or b""
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{digest(body)}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *arguments):
        pass


def digest(data):
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


@pytest.fixture
def run_against_hub(tmp_path):
    """A child process, since huggingface_hub reads HF_ENDPOINT when it is imported."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def run(*command, prefix=""):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}{prefix}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "NO_PROXY": "127.0.0.1",
        }
        return subprocess.run(
            [sys.executable, *command], env=environment, capture_output=True, text=True
        )

    yield run
    server.shutdown()
    server.server_close()


def test_downloads_through_the_hubs_client(run_against_hub):
    done = run_against_hub("-m", "judgebias.demo")
    assert done.returncode == 0, done.stderr
    for figure in "effect = +0.250", "effect = +1.000", "effect = +0.500", "response at 0.667":
        assert figure in done.stdout


def test_the_example_explains_a_failed_download(run_against_hub):
    example = Path(__file__).parents[2] / "examples" / "mtbench_judge_bias.py"
    done = run_against_hub(example, prefix="/nothing")
    assert done.returncode == 2
    assert "--data DIR" in done.stderr
    assert "Traceback" not in done.stderr


def test_names_the_missing_package(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert demo.main([]) == 2
    assert "pip install huggingface-hub" in capsys.readouterr().err


def test_a_wrong_folder_is_explained(tmp_path, capsys):
    assert demo.main(["--data", str(tmp_path)]) == 2
    assert "must hold one gpt4_pair*.parquet" in capsys.readouterr().err
    for name in "gpt4_pair", "human":
        pd.DataFrame({"x": [1]}).to_parquet(tmp_path / f"{name}.parquet")
    assert demo.main(["--data", str(tmp_path)]) == 2
    assert "gpt4_pair.parquet is not a file of" in capsys.readouterr().err


def test_the_published_figures(data, capsys):
    assert demo.main(["--data", str(data / "mt_bench")]) == 0
    lines = capsys.readouterr().out.splitlines()
    for effect, n in ("+0.158", 2400), ("+0.735", 1792), ("+0.119", 430), ("0.681", 2562):
        assert any(effect in line and f"n = {n})" in line for line in lines)
    assert any(line.startswith("summary: 3/3") for line in lines)
