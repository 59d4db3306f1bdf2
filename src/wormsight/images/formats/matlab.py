"""The image of a SegBio training folder: the variable `in` of a MATLAB file."""

from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import matfile_version

from wormsight.errors import WormsightError
from wormsight.images import limits
from wormsight.images.formats.base import Channel, SceneHeader


def variable_shape(path: Path, name: str) -> tuple[int, ...]:
    """From the header, with the limits checked."""
    limits.check_file(path, limits.MAX_LABEL_BYTES)
    if matfile_version(str(path))[0] == 2:
        raise WormsightError("it is a MATLAB 7.3 file; save it again with the option '-v7'")
    shapes = {variable: shape for variable, shape, _ in whosmat(path)}
    if name not in shapes:
        raise WormsightError(f"it has no variable called {name!r}")
    limits.check_limit("values", int(np.prod(shapes[name], dtype=float)), limits.MAX_PIXELS)
    return shapes[name]


def read_variable(path: Path, name: str) -> np.ndarray:
    variable_shape(path, name)
    return loadmat(path, variable_names=[name])[name]


class MatlabImage:
    def __init__(self, path: Path, as_labels: bool) -> None:
        self._path = path
        height, width, count = (*variable_shape(path, "in"), 1)[:3]
        limits.check_limit("channels", count, limits.MAX_CHANNELS)
        self.scenes = [SceneHeader((height, width), (Channel(),) * count)]

    @cached_property
    def _pixels(self) -> np.ndarray:
        return read_variable(self._path, "in").reshape(*self.scenes[0].shape, len(self.scenes[0].channels))

    def plane(self, scene: int, channel: int, z: int, time: int, page: int) -> np.ndarray:
        return self._pixels[..., channel]

    def close(self) -> None:
        pass
