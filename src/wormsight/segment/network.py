"""Running a stored network with ONNX Runtime."""

import threading
from contextlib import nullcontext
from itertools import product

import numpy as np
import onnxruntime

from wormsight.errors import WormsightError

# For a program that loaded ONNX Runtime before wormsight, and for Windows builds that ignore the variable.
onnxruntime.disable_telemetry_events()
if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
    onnxruntime.preload_dlls()  # pip puts NVIDIA's libraries where the system does not look

_TILE = 1216  # the most pixels a side that the network is given at once
_CONTEXT = 96  # pixels around a tile that the network sees and that are then cut off
_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "CPUExecutionProvider")
_DIRECTML_LOCK = threading.Lock()  # it takes one thread at a time, even among different networks


class Network:
    def __init__(self, weights: bytes, threads: int = 0) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Idle threads that spin take the core from the NumPy work between passes.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Image sizes vary, and a memory plan would be kept for each.
        options.enable_mem_pattern = False
        providers = [name for name in _PROVIDERS if name in onnxruntime.get_available_providers()]
        self._lock = _DIRECTML_LOCK if "DmlExecutionProvider" in providers else nullcontext()
        try:
            with self._lock:
                self._session = onnxruntime.InferenceSession(weights, options, providers)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise WormsightError(f"The model's network cannot be loaded: {error}") from error
        self._input_names = [node.name for node in self._session.get_inputs()]
        self.output_count = len(self._session.get_outputs())

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        """One example in and out, without a batch axis."""
        feed = {
            name: x[None].astype(np.float32, copy=False)
            for name, x in zip(self._input_names, inputs, strict=True)
        }
        with self._lock:
            return [output[0] for output in self._session.run(None, feed)]

    def tiled(self, image: np.ndarray, multiple: int, stride: int = 1) -> np.ndarray:
        """Maps for a (channels, height, width) image of any size, in bounded memory.

        The network takes sizes that are a `multiple` and returns one cell for every `stride` pixels.
        """
        _, height, width = image.shape
        padded = np.pad(image, ((0, 0), (0, -height % multiple), (0, -width % multiple)), mode="edge")
        maps = None
        for rows, columns in product(*(_tiles(size, multiple) for size in padded.shape[1:])):
            top, left = max(rows.start - _CONTEXT, 0), max(columns.start - _CONTEXT, 0)
            tile = self(padded[:, top : rows.stop + _CONTEXT, left : columns.stop + _CONTEXT])[0]
            if maps is None:
                maps = np.empty((len(tile), padded.shape[1] // stride, padded.shape[2] // stride), np.float32)
            target = maps[
                :,
                rows.start // stride : rows.stop // stride,
                columns.start // stride : columns.stop // stride,
            ]
            inner = tile[:, (rows.start - top) // stride :, (columns.start - left) // stride :]
            target[:] = inner[:, : target.shape[1], : target.shape[2]]
        assert maps is not None
        return maps[:, : -(-height // stride), : -(-width // stride)]


def _tiles(size: int, multiple: int) -> list[slice]:
    count = max(-(-(size - 2 * _CONTEXT) // (_TILE - 2 * _CONTEXT)), 1)
    step = -(-size // (count * multiple)) * multiple
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
