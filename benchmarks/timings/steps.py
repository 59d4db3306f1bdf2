"""Where the processor time of a batch goes, on one core, and how near the networks come to its limit."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

from threadpoolctl import threadpool_limits

from timings import inputs
from timings.bench import Bench
from timings.clock import Cost, of_call
from timings.operations import SIDE, matrix_products, operations
from wormsight import load_model, segment_images
from wormsight.segment.model import Model
from wormsight.segment.network import Network

_STEPS = {
    "reading": "wormsight.results.job.read_field",
    "the model, with its networks": "wormsight.results.job.find_worms",
    "measuring": "wormsight.results.derived.measure_field",
    "the overlay": "wormsight.results.derived.overlay_jpeg",
    "storing": "wormsight.results.folder.ResultsFolder.commit",
}


def steps(bench: Bench) -> None:
    if not bench.is_first_size:
        return
    limits = {}
    for name, seconds in matrix_products().items():
        limits[name] = 2 * SIDE**3 / seconds
        what = f"a {SIDE} x {SIDE} matrix product, {name}"
        bench.add(what, "one core", Cost(seconds, seconds), note=f"{limits[name] / 1e9:.0f} G operations/s")
    model = load_model(bench.model, threads=1)
    segment_images(inputs.RAFTS[0], bench.fresh(), model=model)  # loads what is imported on first use
    with threadpool_limits(1):
        _batch(bench, "a raft", inputs.rafts(bench, 10), model, limits)
        _batch(bench, "a well", inputs.wells(bench, 10), model, limits)


def _batch(bench: Bench, kind: str, images: Path, model: Model, limits: dict[str, float]) -> None:
    networks = {network: name for name, network in model.networks._asdict().items()}
    spent: dict[str, float] = defaultdict(float)
    passes: dict[str, Counter] = defaultdict(Counter)  # by network, how many had each shape of input

    def network_of(network: Network, *arrays) -> str:
        passes[networks[network]][tuple(array.shape for array in arrays)] += 1
        return networks[network]

    def timed(target: str, name_of: Callable[..., str]):
        function = resolve_name(target)

        def wrapper(*arguments):
            name, start = name_of(*arguments), time.thread_time()
            result = function(*arguments)
            spent[name] += time.thread_time() - start
            return result

        return patch(target, wrapper)

    with ExitStack() as stack:
        stack.enter_context(timed("wormsight.segment.network.Network.__call__", network_of))
        for step, target in _STEPS.items():
            stack.enter_context(timed(target, lambda *_, step=step: step))
        runs = []
        total = of_call(
            lambda: runs.append(segment_images(images, bench.fresh(), model=model, workers=1))
        ).cpu
    if runs[0].problems:
        raise RuntimeError(runs[0].problems[0])
    count = runs[0].segmented

    def add(what: str, seconds: float, *notes: str) -> None:
        note = ", ".join([f"{seconds / total:.0%} of the time", *notes])
        bench.add(f"{kind}: {what}", "one core", Cost(seconds, seconds).each(count), note=note)

    def rate(work: float, seconds: float) -> list[str]:
        shares = [f"{work / seconds / limit:.0%} of {name}" for name, limit in limits.items()]
        return [f"{work / count / 1e9:.1f} G operations at {work / seconds / 1e9:.0f} G/s", *shares]

    add("all", total)
    for step in _STEPS:
        add(step, spent[step])
    add("the rest (pairing, checksums, tables)", total - sum(spent[step] for step in _STEPS))
    work = {
        name: operations(model.file.members[f"{name}.onnx"], passes[name], bench.fresh()) for name in passes
    }
    in_networks = sum(spent[name] for name in passes)
    add("all networks", in_networks, *rate(sum(work.values()), in_networks))
    for name in passes:
        add(
            f"the {name}",
            spent[name],
            f"{passes[name].total() / count:.1f} passes",
            *rate(work[name], spent[name]),
        )
