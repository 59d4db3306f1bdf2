"""The arithmetic in a network's passes, and how fast one core does the plainest kind."""

import json
import math
import time
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

SIDE = 1024


def operations(weights: bytes, passes: Counter, profile: Path) -> float:
    """Multiplications and additions in convolutions and matrix products, over passes by input shapes."""
    total = 0
    for shapes, count in passes.items():
        options = _one_core()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_profiling, options.profile_file_prefix = True, str(profile)
        session = onnxruntime.InferenceSession(weights, options)
        feed = {
            node.name: np.zeros((1,) * (len(node.shape) - len(shape)) + shape, np.float32)
            for node, shape in zip(session.get_inputs(), shapes, strict=True)
        }
        session.run(None, feed)
        events = json.loads(Path(session.end_profiling()).read_text())
        total += count * sum(
            _of_node(event["args"]) for event in events if event["name"].endswith("_kernel_time")
        )
    return total


def _of_node(node: dict) -> int:
    kind = node["op_name"]
    if kind not in ("Conv", "ConvTranspose", "MatMul", "Gemm"):
        return 0
    (first, second, *_), (result, *_) = (
        [shape for typed in node[f"{side}_type_shape"] for shape in typed.values()]
        for side in ("input", "output")
    )
    if kind in ("MatMul", "Gemm"):
        return 2 * math.prod(result) * first[-1]
    return 2 * math.prod(result if kind == "Conv" else first) * math.prod(second[1:])


def matrix_products() -> dict[str, float]:
    """The least processor seconds for one product of square matrices in ONNX Runtime, by number type."""
    return {
        "float32": _product("MatMul", np.float32, np.float32, np.float32),
        "int8": _product("MatMulInteger", np.uint8, np.int8, np.int32),
    }


def _product(operator: str, left: type, right: type, result: type) -> float:
    a, b = np.random.default_rng(0).integers(0, 100, (2, SIDE, SIDE))
    ends = [
        [helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), a.shape)]
        for name, kind in (("a", left), ("c", result))
    ]
    nodes, constants = (
        [helper.make_node(operator, ["a", "b"], ["c"])],
        [numpy_helper.from_array(b.astype(right), "b")],
    )
    model = helper.make_model_gen_version(
        helper.make_graph(nodes, "product", *ends, constants), opset_imports=[helper.make_opsetid("", 17)]
    )
    session, feed = (
        onnxruntime.InferenceSession(model.SerializeToString(), _one_core()),
        {"a": a.astype(left)},
    )

    def seconds() -> float:
        start = time.thread_time()
        session.run(None, feed)
        return time.thread_time() - start

    return min(seconds() for _ in range(20))


def _one_core() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return options
