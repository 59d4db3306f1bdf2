import numpy as np
import pytest
import torch

from wormsight.segment.tracing.strip import CELL_OFFSETS, COLUMNS, ROW_OFFSETS
from wormsight.train.settings import TracingSettings
from wormsight.train.tracing.replay import Replay


def strip_of_a_worm(offset):
    """A bright line in the strip's first half, `offset` widths from the guide, which bends towards it."""
    pixels, course = torch.zeros(1, 1, len(ROW_OFFSETS), COLUMNS), torch.ones(1, 2, 1, COLUMNS)
    pixels[..., np.abs(ROW_OFFSETS - offset).argmin(), : COLUMNS // 2] = 5
    columns = torch.zeros(1, 3, COLUMNS // 2)
    columns[:, 0, : COLUMNS // 4], columns[:, 1], columns[:, 2] = 1, offset, 1
    numbers = {"missed": torch.zeros(1), "head": torch.ones(1), "rough": torch.zeros(1)}
    return {"pixels": pixels, "course": course, "columns": columns, **numbers}


@pytest.mark.parametrize("seed", range(8))
def test_a_mirrored_strip_keeps_its_answers(seed):
    torch.manual_seed(seed)
    batch = Replay(TracingSettings(repeats=3)).mixed_with(strip_of_a_worm(0.7))
    assert len(batch["pixels"]) == 3
    line, (reached, offset, _) = batch["pixels"][0, 0] > 1, batch["columns"][0]
    shown = ROW_OFFSETS[int(line.sum(dim=1).argmax())]
    assert abs(shown - offset[0]) < CELL_OFFSETS[1] - CELL_OFFSETS[0]
    assert batch["course"][0, 1, 0, 0] == np.sign(shown)
    assert (line.any(dim=0)[::2] == reached).all() and batch["head"][0] == reached[0]


@pytest.mark.parametrize("seed", range(8))
def test_a_turned_image_keeps_its_maps(seed):
    torch.manual_seed(seed)
    maps = (torch.rand(1, 5, 8, 8) > 0.5).float()
    image = maps[:, :1].repeat_interleave(2, -1).repeat_interleave(2, -2)
    batch = Replay(TracingSettings(repeats=2)).mixed_with({"image": image, "maps": maps})
    assert ((batch["image"][:, 0, ::2, ::2] > 0.5) == batch["maps"][:, 0]).all()


def test_a_step_without_a_new_verdict_repeats_earlier_ones():
    replay = Replay(TracingSettings(scenes=1))
    verdict = torch.eye(5)[3:4]
    replay.mixed_with(
        {"planes": torch.ones(1, 5, 4, 4), "planes_course": torch.ones(1, 2, 1, 4), "verdict": verdict}
    )
    assert (replay.mixed_with({})["verdict"] == verdict).all()
