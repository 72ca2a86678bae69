"""A Dask cluster as an executor that ends with a message when the cluster is lost."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any

import duckdb

from judgebias.model.errors import InputError, RunError
from judgebias.model.text import Option, fill
from judgebias.read.open.scan import memory_allowed
from judgebias.read.quoting import quoted

_PATIENCE_SECONDS = 20
"""For a scheduler to answer, and for a worker to join or be restarted."""
_LOOK_SECONDS = 1
_ENGINE_SHARE = 0.6
"""Of a worker's memory. Python needs the rest, and Dask pauses a worker at 80%."""


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """An executor on the Dask scheduler at the address; None without one."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ImportError as error:
        remedy = fill('{} needs Dask: `pip install "dask[distributed]"`', Option("scheduler"))
        raise InputError(remedy) from error
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            fill(
                "No Dask scheduler answers at {}. Give the address that `dask scheduler` printed, "
                "such as tcp://HOST:8786.",
                quoted(address),
            )
        ) from error
    with client:
        workers = _Workers(client, quoted(address))
        try:
            workers.require()
            yield workers
        except distributed.KilledWorker as error:
            raise RunError(
                "Several workers in turn died while reading one file, probably for lack of "
                "memory. Give them more, or split the largest files."
            ) from error


class _Workers(Executor):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        self._require_scheduler()
        # Not pure: a file may have changed since the cluster last read it.
        task = self._client.submit(_within_memory, fn, *args, pure=False, **kwargs)
        return _Job(task, self)

    def require(self) -> None:
        """Dask itself would wait for a worker without end."""
        self._require_scheduler()
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except (OSError, RuntimeError, CancelledError) as error:
            self._require_scheduler()
            raise RunError(
                fill(
                    "The scheduler at {} has no worker: none was started, or all have ended. "
                    "Start one with `dask worker`.",
                    self._address,
                )
            ) from error

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self.lost()

    def lost(self) -> RunError:
        return RunError(
            f"The connection to the Dask scheduler at {self._address} was lost before all files "
            "were read. Check that it is running, and try again."
        )


def _within_memory(fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """On a worker: DuckDB sees the machine's memory, and not this thread's part of the limit."""
    from distributed import get_worker

    worker = get_worker()
    share = _ENGINE_SHARE * (worker.memory_manager.memory_limit or 0) / worker.state.nthreads
    token = memory_allowed.set(int(share))
    try:
        return fn(*args, **kwargs)
    except InputError as error:
        if not isinstance(error.__cause__, duckdb.OutOfMemoryException):
            raise
        raise RunError(
            "A worker has too little memory to read a file. Give the workers more memory or "
            "fewer threads, or split the largest files."
        ) from None
    finally:
        memory_allowed.reset(token)


class _Job(Future[Any]):
    def __init__(self, task: Any, workers: _Workers) -> None:
        super().__init__()
        self._task, self._workers = task, workers

    def result(self, timeout: float | None = None) -> Any:
        from distributed.client import ClosedClientError

        while True:
            try:
                return self._task.result(_LOOK_SECONDS)
            except TimeoutError:
                if self._task.status == "error":  # the task's own, and not the end of this look
                    raise self._task.exception() from None
            except (CancelledError, ClosedClientError) as error:
                raise self._workers.lost() from error
            self._workers.require()
