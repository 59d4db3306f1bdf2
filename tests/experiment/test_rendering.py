from contextlib import closing

import numpy as np
import pytest

from wormsight.experiment.figures.rendering import RenderQueue, rendered
from wormsight.experiment.figures.style import journal_style, panel


def plot(seed):
    figure, axes = panel(2)
    axes.plot(*np.random.default_rng(seed).random((2, 30)), "o")
    axes.set_ylabel("Length (µm)")
    return figure


@pytest.mark.parametrize("process", ["finishes", "is behind", "is killed"])
def test_the_files_are_the_same_whichever_process_renders_them(monkeypatch, process):
    monkeypatch.setattr("os.process_cpu_count", lambda: 2)
    with journal_style(), closing(RenderQueue()) as queue:
        if process == "is killed":
            queue._process.kill()
        for seed in range(3):
            queue.add(plot(seed), png=seed == 1)
        if process == "finishes":
            assert all(future.result() for *_, future in queue._queue)
        assert list(queue.last_first()) == [rendered(plot(seed), seed == 1) for seed in (2, 1, 0)]
