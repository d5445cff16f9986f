"""Running rounds on a Dask cluster, through joblib."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

from auditor.errors import refusal
from auditor.replay.workers import Progress, Workers

T = TypeVar("T")
PATIENCE = 10
"""Seconds to wait for the scheduler, or for a cluster without workers to get one."""


@dataclass
class ClusterWorkers(Workers):
    def _results(self, work: Callable[[range], T], blocks: Sequence[range]) -> Iterator[T]:
        from distributed import KilledWorker

        try:
            with joblib.parallel_config(backend="dask"):
                parallel = joblib.Parallel(-1, return_as="generator", batch_size=1)
                yield from parallel(joblib.delayed(partial(_on_one_thread, work))(block) for block in blocks)
        except (KilledWorker, CancelledError, OSError):
            raise refusal("worker_died") from None


def _on_one_thread(work: Callable[[range], T], block: range) -> T:
    with threadpool_limits(1):
        return work(block)


@contextmanager
def cluster_workers(address: str, progress: Progress | None) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError:
        raise refusal("cluster_extra_missing") from None
    try:
        client = distributed.Client(address, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise refusal("scheduler_unreachable", address=address, reason=str(error)) from None
    with client:
        yield ClusterWorkers(progress=progress)
