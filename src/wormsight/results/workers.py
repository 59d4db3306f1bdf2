"""Running jobs on this computer's cores, in bounded memory."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from itertools import islice
from queue import SimpleQueue
from typing import NamedTuple

from wormsight.images.field import Field
from wormsight.results.job import Done, Failed, Job, process, read
from wormsight.results.processes import ProcessEnded, WorkerProcess
from wormsight.segment.model import Model, model_of
from wormsight.segment.model_file import ModelFile

PIXELS_AT_ONCE = 25_000_000
_MOST_THREADS = 4  # more would queue for Python's lock
_MOST_PROCESSES = 8  # each takes about 200 MB; further cores serve the networks
_JOBS_FOR_A_PROCESS = 3  # starting one takes about as long as an image
_SOFTWARE = version("wormsight")


class Workers(NamedTuple):
    submit: Callable[[Job], Future[Done | Failed]]
    capacity: Callable[[], int]  # jobs at once

    def outcomes(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Done | Failed]]:
        """As they finish. Jobs are drawn only as needed, so memory does not grow with their number."""
        jobs = iter(jobs)
        running: dict[Future[Done | Failed], Job] = {}
        while True:
            room = max(2 * self.capacity() - len(running), 0)
            running |= {self.submit(job): job for job in islice(jobs, room)}
            if not running:
                return
            # The timeout lets Ctrl-C through on Windows, and notices a cluster that has grown.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()


def cores() -> int:
    """Those that this process may use, which under SLURM are not all of the machine's."""
    return os.process_cpu_count() or 1


@contextmanager
def local_workers(model: ModelFile | Model, jobs: int, count: int | None) -> Iterator[Workers]:
    """`count` limits them to as many cores.

    A batch is shared with other processes, which join in once they have started. A few images, and a
    model that is loaded already, have threads.
    """
    usable = count or cores()
    size = min(count or min(usable, _MOST_PROCESSES), jobs // _JOBS_FOR_A_PROCESS)
    if isinstance(model, ModelFile) and size > 1:
        pool, threads, shared_threads = _Pool(size), 1, usable // size
        for _ in range(size - 1):
            pool.start_process(model, shared_threads, usable)
    else:
        threads = min(count or min(usable, _MOST_THREADS), jobs)
        # Each caller works on its own pass, and all share the network's remaining threads.
        pool, shared_threads = _Pool(max(threads, 1)), usable - threads + 1
    try:
        model_for = _loader(model, shared_threads, usable)
        for _ in range(threads):
            pool.idle.put(_Worker(model_for))
        yield Workers(pool.submit, lambda: pool.size)
    finally:
        pool.close()


def _loader(model: ModelFile | Model, threads: int, threads_alone: int) -> Callable[[bool], Model]:
    """The model for an image that is worked on beside others, or alone."""
    load = cache(lambda threads: model_of(model, threads) if isinstance(model, ModelFile) else model)
    return lambda is_alone: load(threads_alone if is_alone else threads)


class _Worker:
    """It takes a job in two steps, since an image's size is known only once it is read."""

    def __init__(self, model_for: Callable[[bool], Model]) -> None:
        self._model_for = model_for
        self._in_hand: list[tuple[Job, Field | Failed]] = []
        model_for(False)

    def read(self, job: Job) -> int:
        """Returns the number of pixels."""
        self._in_hand.append((job, field := read(job)))
        return 0 if isinstance(field, Failed) else field.image.size

    def finish(self) -> Done | Failed:
        job, field = self._in_hand.pop()
        if isinstance(field, Failed):
            return field
        return process(job, field, self._model_for(2 * field.image.size > PIXELS_AT_ONCE))


def _worker_of(software: str, model: ModelFile, threads: int, threads_alone: int) -> _Worker:
    if software != _SOFTWARE:  # upgraded while the app was open
        raise SystemExit
    return _Worker(_loader(model, threads, threads_alone))


class _RemoteWorker(NamedTuple):
    process: WorkerProcess
    arguments: tuple[ModelFile, int, int]

    def read(self, job: Job) -> int:
        return self.process.call("read", job)

    def finish(self) -> Done | Failed:
        return self.process.call("finish")


class _Pool:
    """Each job has a thread, which takes the next idle worker and waits for it."""

    def __init__(self, size: int) -> None:
        self.size, self._threads, self._budget = size, ThreadPoolExecutor(size, "wormsight"), _PixelBudget()
        self.idle: SimpleQueue[_Worker | _RemoteWorker] = SimpleQueue()
        self._processes: list[WorkerProcess] = []
        self._mutex, self._is_closed = threading.Lock(), False

    def submit(self, job: Job) -> Future[Done | Failed]:
        return self._threads.submit(self._work, job)

    def start_process(self, *arguments: *tuple[ModelFile, int, int]) -> None:
        """One that cannot start leaves the jobs to the others."""

        def start() -> None:
            with suppress(OSError, ProcessEnded):
                with self._mutex:
                    if self._is_closed:
                        return
                    self._processes.append(started := WorkerProcess())
                started.create(_worker_of, _SOFTWARE, *arguments)
                self.idle.put(_RemoteWorker(started, arguments))

        threading.Thread(target=start, daemon=True).start()

    def close(self) -> None:
        with self._mutex:
            self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for started in self._processes:
            started.kill()

    def _work(self, job: Job) -> Done | Failed:
        worker, is_alive = self.idle.get(), True
        try:
            if self._is_closed:
                return Failed(f"{job.source.path}: the run was stopped.")
            with self._budget.holding(lambda: worker.read(job)):
                return worker.finish()
        except ProcessEnded:
            assert isinstance(worker, _RemoteWorker)
            is_alive = False
            self.start_process(*worker.arguments)
            return Failed(
                f"{job.source.path}: the process that worked on this image ended, perhaps for lack of memory."
                " Run this again."
            )
        finally:
            if is_alive:
                self.idle.put(worker)


class _PixelBudget:
    """An image that is larger than the whole budget is worked on alone."""

    def __init__(self) -> None:
        self._door, self._room, self._inside = threading.Lock(), threading.Condition(), 0

    @contextmanager
    def holding(self, read: Callable[[], int]) -> Iterator[None]:
        """`read` tells an image's pixels, so they come in one at a time."""
        with self._door:
            with self._room:
                self._room.wait_for(lambda: self._inside <= PIXELS_AT_ONCE)
            pixels = read()
            with self._room:
                self._room.wait_for(lambda: not self._inside or self._inside + pixels <= PIXELS_AT_ONCE)
                self._inside += pixels
        try:
            yield
        finally:
            with self._room:
                self._inside -= pixels
                self._room.notify_all()
