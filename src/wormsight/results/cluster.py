"""Running jobs on Dask distributed. Workers read the images; only the client writes the results."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from wormsight.errors import WormsightError
from wormsight.extras import require_extra
from wormsight.results.job import Done, Failed, Job, process, read
from wormsight.results.workers import Workers
from wormsight.segment.model import Model, model_of
from wormsight.segment.model_file import MAX_BYTES, ModelFile

CONNECT_SECONDS = 15
_loading = threading.Lock()
_loaded: dict[str, Model] = {}  # on a worker: the last model used, by digest


@contextmanager
def cluster_workers(model: ModelFile, scheduler: str) -> Iterator[Workers]:
    require_extra("cluster", "--scheduler")
    import dask
    from distributed import Client, KilledWorker

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError) as error:
        raise WormsightError(f"No Dask scheduler answers at {scheduler} ({error}).") from error
    with (
        _without_client_log(),
        client,
        dask.config.set({"distributed.admin.large-graph-warning-threshold": MAX_BYTES}),
    ):
        # As a task and not as scattered data, which would be lost with the worker that holds it.
        shared = client.submit(
            ModelFile, model.kind, model.settings, model.members, key=f"model-{model.digest}"
        )
        in_flight = set()  # Dask cancels a task when its future is dropped

        def submit(job: Job) -> Future[Done | Failed]:
            outcome: Future[Done | Failed] = Future()

            def settle(task: Any) -> None:
                try:
                    outcome.set_result(task.result())
                except KilledWorker:
                    cause = "every worker that tried this image died; give them more memory"
                    outcome.set_result(Failed(f"{job.source.path}: {cause}."))
                except BaseException as error:  # also a cancellation, which nobody would otherwise hear of
                    outcome.set_exception(_cluster_failed(error))
                in_flight.discard(task)

            try:
                # In a closure, since Dask would take the dataclass apart in search of futures.
                task = client.submit(lambda file: _work(job, file), shared, pure=False)
            except Exception as error:
                raise _cluster_failed(error) from error
            in_flight.add(task)
            task.add_done_callback(settle)
            return outcome

        def capacity() -> int:
            """At least one job waits for workers that are still in the cluster's queue."""
            try:
                return max(client.scheduler_info(n_workers=0).get("total_threads", 0), 1)
            except Exception as error:
                raise _cluster_failed(error) from error

        yield Workers(submit, capacity)


@contextmanager
def _without_client_log() -> Iterator[None]:
    """It prints tracebacks for the same failures that are reported here in plain words."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _cluster_failed(error: BaseException) -> WormsightError:
    return WormsightError(
        f"The cluster failed ({type(error).__name__}: {error}). The finished images are safe: run this again."
    )


def _work(job: Job, file: ModelFile) -> Done | Failed:
    if version("wormsight") != job.batch.software:
        raise WormsightError(f"a worker has wormsight {version('wormsight')}, not {job.batch.software}")
    with _loading:
        if job.batch.model not in _loaded:
            _loaded.clear()
            _loaded[job.batch.model] = model_of(file, threads=1)
        model = _loaded[job.batch.model]
    field = read(job)
    return field if isinstance(field, Failed) else process(job, field, model)
