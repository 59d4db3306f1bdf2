"""The processes that prepare batches: forked on Linux, and spawned elsewhere."""

import torch
from train.labelled import labelled_folder

from wormsight.segment.model import load_model
from wormsight.train.examples import reviewed_examples
from wormsight.train.hardware import stream_of
from wormsight.train.settings import TracingSettings
from wormsight.train.tracing.recipe import TracingRecipe


def test_a_worker_process_makes_the_same_batches(tmp_path):
    examples = reviewed_examples([labelled_folder(tmp_path, 1)])
    recipe = TracingRecipe(TracingSettings(scenes=1, strips_per_scene=2), examples, [], load_model().file)
    (here,), (there,) = (next(stream_of(recipe.batches, (0,), torch.device("cpu"), n)) for n in (0, 1))
    assert here.keys() == there.keys() and torch.equal(here["image"], there["image"])
