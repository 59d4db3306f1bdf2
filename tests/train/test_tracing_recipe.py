import pickle
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from train.labelled import labelled_folder, settings

from wormsight import find_worms
from wormsight.geometry.mask import Mask
from wormsight.segment.model import load_model
from wormsight.segment.network import sigmoid
from wormsight.train.examples import reviewed_examples
from wormsight.train.run import train
from wormsight.train.settings import TracingSettings
from wormsight.train.tracing.recipe import TracingRecipe
from wormsight.train.tracing.sources import source_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return labelled_folder(tmp_path_factory.mktemp("worms"), 3)


@pytest.fixture(scope="module")
def outcome(folder):
    chosen = settings(recipe="auto", steps=3, tracing={"scenes": 2, "strips_per_scene": 4})
    return train([folder], folder.parent / "tuned.model", chosen)


def test_fine_tuning_starts_from_the_shipped_model_and_changes_every_network(outcome):
    assert outcome.recipe == "tracing" and outcome.before["pq"] > 0.85 and outcome.after["pq"] > 0.85
    tuned, shipped = load_model(outcome.model).file, load_model().file
    assert tuned.members.keys() == shipped.members.keys()
    assert all(tuned.members[name] != shipped.members[name] for name in shipped.members)


def test_the_eight_bit_networks_agree_with_the_stored_weights(outcome, folder):
    model = load_model(outcome.model)
    recipe = TracingRecipe(TracingSettings(), reviewed_examples([folder]), [], model.file)
    (batch,) = next(recipe.batches.steps(np.random.default_rng(1)))
    for name, inputs, output in (
        ("finder", ["image"], lambda outputs: outputs[0][:3]),
        ("tracer", ["pixels", "course"], lambda outputs: outputs[1]),
        ("judge", ["planes", "planes_course"], lambda outputs: outputs[0]),
        ("outliner", ["band"], lambda outputs: outputs[0]),
    ):
        samples = [batch[key][:1].astype(np.float32) for key in inputs]
        with torch.no_grad():
            exact = recipe.all[name].eval()(*map(torch.from_numpy, samples))
        exact = [x[0].numpy() for x in (exact if isinstance(exact, tuple) else [exact])]
        quick = getattr(model.networks, name)(*(sample[0] for sample in samples))
        assert np.abs(sigmoid(output(quick)) - sigmoid(output(exact))).mean() < (
            0.03 if name == "judge" else 0.01
        )


def test_batches_can_be_sent_to_a_spawned_worker(folder):
    batches = TracingRecipe(TracingSettings(scenes=1), reviewed_examples([folder]), [], None).batches
    (batch,) = next(pickle.loads(pickle.dumps(batches)).steps(np.random.default_rng(0)))
    assert {"image", "pixels", "planes", "band"} <= batch.keys()


def test_an_ignored_region_is_not_taught_as_background(folder):
    example = reviewed_examples([folder])[0]
    record = replace(example.record, worms=(), ignored=(Mask(0, 0, np.ones((40, 40), bool)),))
    known = source_of(replace(example, record=record), 16, None, rough=False).known
    assert not known[:40, :40].any() and known[41:].all()


def test_the_first_releases_model_runs_and_can_be_fine_tuned(folder, tmp_path):
    """At 10 MB it is read from the repository's history, and not stored twice."""
    command = ["git", "show", "b25e141:src/wormsight/segment/worms.model"]
    shown = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True)
    if shown.returncode:
        pytest.skip("the repository's history is absent")
    (tmp_path / "first.model").write_bytes(shown.stdout)
    model, examples = load_model(tmp_path / "first.model"), reviewed_examples([folder])
    found = [worm for worm in find_worms(examples[0].read(), model) if worm.included]
    assert all(max(worm.mask.iou(x.mask) for x in found) > 0.8 for worm in examples[0].record.worms)
    recipe = TracingRecipe(TracingSettings(scenes=1), examples, [], model.file)
    (batch,) = next(recipe.batches.steps(np.random.default_rng(0)))
    losses = recipe.measures({name: torch.as_tensor(x) for name, x in batch.items()})
    assert "verdict" in losses and losses["loss"].isfinite()
