"""Running jobs on this computer's cores, in bounded memory."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from wormsight.results.budget import PIXELS_AT_ONCE, PixelBudget
from wormsight.results.job import Done, Failed, Job, process, read
from wormsight.segment.model import Model, model_of
from wormsight.segment.model_file import ModelFile

_MOST_WORKERS = 4  # more would queue for Python's lock and add memory; the other cores serve the networks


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
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_workers(model: ModelFile | Model, jobs: int, count: int | None) -> Iterator[Workers]:
    """Threads that share one model. `count` limits them to as many cores."""
    usable, budget = count or cores(), PixelBudget()
    threads = max(min(count or min(usable, _MOST_WORKERS), jobs), 1)

    @cache
    def model_for(callers: int) -> Model:
        # Each caller works on its own pass, and all share the network's remaining threads.
        return model_of(model, max(usable - callers + 1, 1)) if isinstance(model, ModelFile) else model

    if jobs:
        model_for(threads)

    def work(job: Job) -> Done | Failed:
        with budget.holding(partial(read, job)) as field:
            if isinstance(field, Failed):
                return field
            is_alone = 2 * field.image.size > PIXELS_AT_ONCE
            return process(job, field, model_for(1 if is_alone else threads))

    pool = ThreadPoolExecutor(threads, "wormsight")
    try:
        yield Workers(lambda job: pool.submit(work, job), lambda: threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
