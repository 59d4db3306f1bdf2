from functools import partial

import pytest
from results.plates import Threshold, write_images

from wormsight.results.batch import segment


@pytest.fixture
def images(tmp_path):
    return write_images(tmp_path / "experiment" / "images", 3)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "experiment" / "results"


@pytest.fixture
def run(images, out):
    return partial(segment, inputs=images, out=out, model=Threshold())


@pytest.fixture
def folder(run):
    return run().folder
