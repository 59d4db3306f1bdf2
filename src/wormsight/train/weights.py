"""Networks to bytes and back. In ONNX the weights keep their names, so one file can run and be trained."""

import logging
import warnings
from copy import deepcopy

import onnx
import torch
from safetensors.torch import save
from torch import nn

from wormsight.errors import WormsightError

PACKED = "weights.safetensors"  # the member that training starts from, where the networks have only 8 bits


def to_onnx(network: nn.Module, *examples: torch.Tensor, any_size: bool = False) -> bytes:
    """With `any_size`, the last two axes of the one input may change."""
    network = deepcopy(network).cpu().eval().to(memory_format=torch.contiguous_format)
    shapes = ({2: torch.export.Dim.DYNAMIC, 3: torch.export.Dim.DYNAMIC},) if any_size else None
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        # Optimising would fold the normalisations into the convolutions; ONNX Runtime does that on loading.
        program = torch.onnx.export(network, examples, dynamic_shapes=shapes, optimize=False, verbose=False)
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the computer that trained.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]
    return model.SerializeToString()


def stored_weights(weights: bytes) -> dict[str, torch.Tensor]:
    return {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(weights).graph.initializer
    }


def load_onnx(network: nn.Module, weights: bytes) -> None:
    load_weights(network, stored_weights(weights))


def packed(network: nn.Module) -> bytes:
    """The weights alone. Those of convolutions, which are nearly all, need only 16 bits."""
    state = {name: x.cpu().contiguous() for name, x in network.state_dict().items()}
    return save({name: x.half() if x.ndim == 4 else x for name, x in state.items()})


def load_weights(network: nn.Module, state: dict[str, torch.Tensor]) -> None:
    missing = network.load_state_dict(state, strict=False).missing_keys
    if any(not name.endswith("num_batches_tracked") for name in missing):
        raise WormsightError("The starting model's network does not fit this recipe.")
