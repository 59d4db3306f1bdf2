from functools import partial

import pytest
import tifffile
from results.plates import Threshold, write_images

from wormsight.results.batch import segment
from wormsight.simulate.field import simulate_field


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


@pytest.fixture(scope="session")
def simulated_pixels():
    return [simulate_field(seed, shape=(260, 340), count=3, width=14)[0].image for seed in range(8)]


@pytest.fixture
def simulated(simulated_pixels, tmp_path):
    """A folder of eight images for the shipped model."""
    (tmp_path / "simulated").mkdir()
    for number, pixels in enumerate(simulated_pixels):
        tifffile.imwrite(tmp_path / "simulated" / f"{number}.tif", pixels)
    return tmp_path / "simulated"
