"""The arithmetic behind the benchmark's table. Nothing here is timed."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper


@pytest.fixture(autouse=True)
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")


def test_operations_of_a_convolution_with_int8_weights(tmp_path):
    from timings.operations import operations

    constants = {"stored": np.ones((8, 2, 3, 3), np.int8), "step": np.float32(0.1)}
    graph = helper.make_graph(
        [
            helper.make_node("DequantizeLinear", ["stored", "step"], ["weights"]),
            helper.make_node("Conv", ["image", "weights"], ["maps"], strides=[2, 2], pads=[1] * 4),
        ],
        "one layer",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 2, None, None])],
        [helper.make_tensor_value_info("maps", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    passes = Counter({((2, 10, 20),): 3, ((2, 4, 4),): 1})
    cells = 3 * 5 * 10 + 2 * 2
    assert operations(model.SerializeToString(), passes, tmp_path / "profile") == 2 * cells * 8 * 2 * 9


def test_each_goal_is_met_or_missed():
    from timings.clock import Cost
    from timings.table import Goal, Peer, Row

    goal = Goal(yardsticks=0.2, megabytes=100, speedup=20)
    row = Row("segment", "a raft", "API", Cost(0.09, 0.15, 120), goal, Peer("another", 1.9))
    assert row.verdict(unit=0.5) == "0.2 yardsticks: met, 100 MB: MISSED, 20 x the peer: met"
    assert row.verdict(unit=0.4).startswith("0.2 yardsticks: MISSED")
