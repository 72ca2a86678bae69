"""Reading on other processes, and on a loopback Dask cluster, gives the local result."""

import multiprocessing
import os
import pickle
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from dask.utils import parse_bytes
from distributed import LocalCluster

from judgebias import InputError, RunError
from judgebias.model.reading import ReadSettings
from judgebias.read.open.files import SourceFile
from judgebias.read.open.scan import workspace
from judgebias.read.reduce.file import reduce_file
from judgebias.table.columns import is_constant
from judgebias.workflow.cluster import cluster
from judgebias.workflow.loading import load
from tests.read.tables import ROWS, as_jsonl, content, save


@pytest.fixture
def logs(tmp_path):
    """Four files, with every item in three of them."""
    for start in range(0, 12, 3):
        save(tmp_path / f"logs/{start}.jsonl", as_jsonl(ROWS[start : start + 3]))
    return tmp_path / "logs"


def spawning():
    return ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor, spawning])
def test_any_executor(pool, logs):
    with pool() as executor:
        table = load(logs, executor=executor).single()
        assert content(table) == content(load(logs).single())
        assert len(set(table.item.tolist())) == 4
        save(logs / "bad.csv", "verdict\nmaybe\n")
        with pytest.raises(InputError, match=r"bad\.csv, row 1"):
            load(logs, executor=executor)


def test_neither_texts_nor_absent_columns_travel(logs):
    sent = pickle.dumps(reduce_file(SourceFile("f", logs / "0.jsonl"), 0, ReadSettings()))
    assert b"Title" not in sent
    assert b"Caf" not in sent
    assert is_constant(pickle.loads(sent).parts[0].table.repeat)


@pytest.mark.slow
def test_a_loopback_cluster_with_a_killed_worker(logs, tmp_path):
    mark = tmp_path / "killed"

    def dying_once(function, *arguments):
        """The first worker to take the second file ends itself in the middle of the job."""
        if arguments[1] == 1 and not mark.exists():
            mark.write_text(str(os.getpid()))
            os._exit(1)
        return function(*arguments)

    class Unlucky:
        def submit(self, *arguments):
            return executor.submit(dying_once, *arguments)

    local = content(load(logs).single())
    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=50,
        ) as workers,
        cluster(workers.scheduler_address) as executor,
    ):
        assert content(load(logs, executor=executor).single()) == local
        assert content(load(logs, executor=Unlucky()).single()) == local
    assert not psutil.pid_exists(int(mark.read_text()))


@contextmanager
def one_worker(**limits):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(
            n_workers=1, scheduler_kwargs={"dashboard": False}, **options, **limits
        ) as ours,
        cluster(ours.scheduler_address) as executor,
    ):
        yield executor


def test_duckdb_keeps_to_a_threads_part_of_the_workers_memory(logs):
    def rows(query):
        with workspace("t.csv") as space:
            return space.rows(query)

    with one_worker(threads_per_worker=4, memory_limit="1GB") as executor:
        [(limit,)] = executor.submit(rows, "SELECT current_setting('memory_limit')").result()
        assert 100e6 < parse_bytes(limit) < 1e9 / 4
        assert content(load(logs, executor=executor).single()) == content(load(logs).single())
        with pytest.raises(RunError, match="more memory or fewer threads"):
            executor.submit(rows, "SELECT len(list(range)) FROM range(100_000_000)").result()


@pytest.mark.slow
def test_a_tasks_own_timeout_is_its_error():
    def late(seconds):
        time.sleep(seconds)
        raise TimeoutError("The share did not answer.")

    with one_worker(threads_per_worker=1, memory_limit=0) as executor:
        for seconds in (0, 1.2):
            with pytest.raises(TimeoutError, match="The share did not answer"):
                executor.submit(late, seconds).result()


def test_an_address_where_no_scheduler_answers(monkeypatch):
    monkeypatch.setattr("judgebias.workflow.cluster._PATIENCE_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), cluster(address):
            pass


SERVER = """
import asyncio, sys
from distributed import Scheduler, Worker

async def serve(*scheduler):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    async with (Worker if scheduler else Scheduler)(*scheduler, **options) as server:
        print(server.address, flush=True)
        await server.finished()

asyncio.run(serve(*sys.argv[1:]))
"""


@pytest.mark.slow
def test_losing_every_worker_and_then_the_scheduler(monkeypatch, tmp_path):
    monkeypatch.setattr("judgebias.workflow.cluster._PATIENCE_SECONDS", 1)

    def serve(*scheduler):
        command = [sys.executable, "-c", SERVER, *scheduler]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process, process.stdout.readline().strip()

    with ExitStack() as stack:
        scheduler, address = serve()
        worker, _ = serve(address)
        executor = stack.enter_context(cluster(address))
        for process, cause in (worker, "has no worker"), (scheduler, "was lost"):
            job = executor.submit(time.sleep, 60)
            threading.Timer(0.2, process.kill).start()
            with pytest.raises(RunError, match=cause):
                job.result()
        with pytest.raises(RunError, match="was lost"):
            executor.submit(time.sleep, 60)
