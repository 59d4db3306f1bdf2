from functools import cache
from pathlib import Path

import numpy as np
import pytest
import tifffile

from wormsight.simulate.field import simulate_field


@cache
def _channels(seed):
    field, _ = simulate_field(seed, shape=(160, 200), count=3, width=8.0)
    return field.channels


@pytest.fixture(scope="session")
def picture():
    """`picture("bright", seed)` or `picture("gfp", seed)`; equal seeds show the same worms."""
    return lambda channel="bright", seed=0: _channels(seed)[channel]


@pytest.fixture(scope="session")
def eight_bit(picture):
    def scaled(channel="bright", seed=0):
        pixels = picture(channel, seed)
        return (pixels * (250 / pixels.max())).astype(np.uint8)

    return scaled


@pytest.fixture(scope="session")
def czi_files():
    return Path(__file__).parent / "czi"


@pytest.fixture
def save(tmp_path):
    def write(name, pixels, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(path, pixels, **options)
        return path

    return write
