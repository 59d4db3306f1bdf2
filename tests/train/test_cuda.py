import csv

import pytest
import torch
from train.labelled import discs, labelled_folder, settings

from wormsight.train import loop
from wormsight.train.run import train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize(
    ("half_type", "compiled"),
    [(None, False), (torch.bfloat16, False), (torch.float16, False), (torch.bfloat16, True)],
)
def test_the_paper_recipe_learns_on_a_gpu(tmp_path, monkeypatch, half_type, compiled):
    monkeypatch.setattr(loop, "half_type_of", lambda device: half_type)
    torch._dynamo.utils.counters.clear()
    torch.cuda.reset_peak_memory_stats()
    idle = torch.cuda.max_memory_allocated()
    chosen = settings(device="cuda", steps=150, mixed_precision=True, compile=compiled, workers=2)
    assert train([labelled_folder(tmp_path)], tmp_path / "m.model", chosen).after["pq"] > 0.7
    assert torch.cuda.max_memory_allocated() > idle
    assert bool(torch._dynamo.utils.counters["stats"]["unique_graphs"]) >= compiled


def test_round_objects_are_learnt_with_default_hardware_settings(tmp_path):
    chosen = settings(recipe="auto", device="auto", mixed_precision=True, steps=120)
    outcome = train([labelled_folder(tmp_path, objects=discs)], tmp_path / "m.model", chosen)
    assert outcome.recipe == "round" and outcome.after["pq"] > 0.8


def test_a_gpu_run_resumes_on_a_cpu(tmp_path):
    folders, out = [labelled_folder(tmp_path)], tmp_path / "m.model"
    train(folders, out, settings(device="cuda", steps=40, mixed_precision=True, workers=2))
    outcome = train(folders, out, settings(steps=44), resume=True)
    with (outcome.journal / "log.csv").open() as file:
        losses = [float(row["loss"]) for row in csv.DictReader(file)]
    assert outcome.steps == 44 and losses[-1] < 0.7 * losses[0]


def test_the_shipped_model_is_fine_tuned_on_a_gpu(tmp_path):
    tracing = {"scenes": 2, "repeats": 4}
    chosen = settings(
        recipe="auto", device="cuda", steps=20, mixed_precision=True, workers=2, tracing=tracing
    )
    outcome = train([labelled_folder(tmp_path, 3)], tmp_path / "m.model", chosen)
    assert outcome.recipe == "tracing" and outcome.after["pq"] > 0.85
