"""A trained network in 8-bit integers, which processors run two to four times as fast."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from onnxscript.optimizer import optimize
from torch import nn

from wormsight.train.weights import to_onnx

_LEAST_CHANNELS = 16  # thinner layers read pixels or give answers, and 256 levels are too few for those
_OPERATIONS = ["Conv", "Add", "Relu", "MaxPool", "Resize", "Reshape"]


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, feeds: Iterable[dict[str, np.ndarray]]) -> None:
        self.feeds = iter(feeds)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def to_eight_bit_onnx(network: nn.Module, inputs: Sequence[np.ndarray], any_size: bool = False) -> bytes:
    """`inputs` holds a batch for each argument. The values that they give each layer set its range."""
    samples = [[x[None].astype(np.float32) for x in sample] for sample in zip(*inputs, strict=True)]
    exported = to_onnx(network, *map(torch.from_numpy, samples[0]), any_size=any_size)
    model = optimize(onnx.load_from_string(exported))  # folds each normalisation into its convolution
    names = [value.name for value in model.graph.input]
    with TemporaryDirectory() as folder:
        path = Path(folder, "network.onnx")
        logging.disable(logging.WARNING)  # it advises the folding that was done above
        try:
            quantization.quantize_static(
                model,
                path,
                _Samples(dict(zip(names, sample, strict=True)) for sample in samples),
                nodes_to_quantize=_inner_nodes(model.graph),
                op_types_to_quantize=_OPERATIONS,
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # or sums overflow on processors without VNNI instructions
            )
        finally:
            logging.disable(logging.NOTSET)
        return _pooling_in_float(onnx.load(path)).SerializeToString()


def _pooling_in_float(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same values. After a float layer, ONNX Runtime would pool 8-bit planes ten times as slowly."""
    inputs = {node.output[0]: node.input[0] for node in model.graph.node if "uantizeLinear" in node.op_type}
    for node in model.graph.node:
        if node.op_type == "MaxPool":
            node.input[0] = inputs[inputs[node.input[0]]]
    return model


def _inner_nodes(graph: onnx.GraphProto) -> list[str]:
    """The broad convolutions, and all that lies between them."""
    sizes = {tensor.name: tensor.dims for tensor in graph.initializer}
    inner, made = [], set[str]()
    for node in graph.node:
        if node.op_type == "Conv":
            is_inner = min(sizes[node.input[1]][:2]) >= _LEAST_CHANNELS
        else:
            is_inner = node.op_type == "MaxPool" or (node.op_type in _OPERATIONS and node.input[0] in made)
        if is_inner:
            inner.append(node.name)
            made.update(node.output)
    return inner
