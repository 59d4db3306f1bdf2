"""Fine-tuning for a fixed number of steps, from the labels to the model file and its scores."""

from timings.bench import Bench
from timings.labels import SETS
from wormsight import TrainSettings, train_model


def train(bench: Bench) -> None:
    if not (labelled := bench.pick(*SETS)):
        return
    labels, steps = labelled.imported(bench), bench.pick(3, 20)
    what = f"{steps} steps on {labelled.what}"
    if bench.size == "small":
        start = ("--from", bench.model) if bench.model else ()
        bench.command(
            what, lambda out: ["train", labels, "--out", out, "--steps", steps, "--device", "cpu", *start]
        )
    else:
        settings = TrainSettings(steps=steps, device="cpu")
        bench.call(what, lambda out: train_model([labels], out, settings, start=bench.model))
