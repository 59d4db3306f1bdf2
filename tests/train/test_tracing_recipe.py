import numpy as np
import pytest
import torch
from train.labelled import labelled_folder, settings

from wormsight.segment.model import load_model
from wormsight.segment.network import sigmoid
from wormsight.train.examples import reviewed_examples
from wormsight.train.run import train
from wormsight.train.settings import TracingSettings
from wormsight.train.tracing.recipe import TracingRecipe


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
    (batch,) = next(recipe.lessons.steps(np.random.default_rng(1)))
    for name, inputs, output in (
        ("finder", ["image"], lambda outputs: outputs[0][:3]),
        ("tracer", ["pixels", "course"], lambda outputs: outputs[1]),
        ("outliner", ["band"], lambda outputs: outputs[0]),
    ):
        samples = [batch[key][:1].astype(np.float32) for key in inputs]
        with torch.no_grad():
            exact = recipe.all[name].eval()(*map(torch.from_numpy, samples))
        exact = [x[0].numpy() for x in (exact if isinstance(exact, tuple) else [exact])]
        quick = getattr(model, name)(*(sample[0] for sample in samples))
        assert np.abs(sigmoid(output(quick)) - sigmoid(output(exact))).mean() < 0.01
