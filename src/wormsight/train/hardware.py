"""Where training runs: the device, its number format, and the processes that feed it."""

import sys
from collections.abc import Generator, Iterator

import cv2
import numpy as np
import torch
from joblib import cpu_count
from threadpoolctl import threadpool_limits
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from wormsight.errors import Option, WormsightError
from wormsight.train.recipe import Arrays, Batch, Batches

_MOST_WORKERS = 15


def device_named(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise WormsightError(
            "PyTorch finds no CUDA device. Use ",
            Option("device", "cpu"),
            ", or install a CUDA build of PyTorch.",
        )
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    torch.backends.cudnn.benchmark = True
    return torch.device("cuda")


def half_type_of(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this hardware computes faster than 32 bits, if there is one."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None


def layout_for(network: torch.nn.Module) -> torch.memory_format:
    """Convolutions are faster with the channels last, but group normalisation is far slower."""
    grouped = any(isinstance(layer, torch.nn.GroupNorm) for layer in network.modules())
    return torch.contiguous_format if grouped else torch.channels_last


def stream_of(
    batches: Batches, seed: tuple[int, ...], device: torch.device, workers: int | None
) -> Generator[list[Batch]]:
    """The batches of each step. On a CPU the network needs every core, so by default no worker is started."""
    on_gpu = device.type == "cuda"
    if workers is None:
        workers = min(cpu_count() - 1, _MOST_WORKERS) if on_gpu else 0
    # Python's default would run the caller's script again in each worker, unless it has a `__main__` guard.
    start = "fork" if workers and sys.platform == "linux" else None
    loader = DataLoader(
        _Stream(batches, seed),
        batch_size=None,
        num_workers=workers,
        pin_memory=on_gpu,
        multiprocessing_context=start,
    )
    # A forked process would wait for ever on OpenCV's threads, which it does not inherit.
    threads = cv2.getNumThreads()
    cv2.setNumThreads(0)
    try:
        steps = iter(loader)
    finally:
        cv2.setNumThreads(threads)
    yield from steps


class _Stream(IterableDataset):
    def __init__(self, batches: Batches, seed: tuple[int, ...]) -> None:
        self.batches, self.seed = batches, seed

    def __iter__(self) -> Iterator[list[Arrays]]:
        worker = get_worker_info()
        if worker:
            cv2.setNumThreads(0)
            threadpool_limits(1)
        return self.batches.steps(np.random.default_rng([*self.seed, worker.id if worker else 0]))
